/* Opens the video encoder that best suits the source, and feeds it. */
#ifndef SRC_MEDIA_ENCODER_H
#define SRC_MEDIA_ENCODER_H

#include "src/media/converter.h"
#include "src/media/frame_times.h"
#include "src/media/input.h"

typedef struct Encoder {
    const char *name;
    AVCodecContext *context;
    AVRational time_base; /* of the packets; the context's own only counts frames */
    bool fixed_rate;

    Converter converter;
    FrameTimes times;
    AVRational source_time_base;
    bool holds_gaps, retimed, dropped_captions;
    int64_t first_pts, next_slot; /* at a fixed rate */
} Encoder;

/* `encoder` starts zeroed, and needs closing even if opening fails. */
int encoder_open(Encoder *encoder, const MediaJob *job, const AVOutputFormat *container,
                 const Input *input, const Picture *picture);
void encoder_close(Encoder *encoder);

/* As avcodec_send_frame(), but the frame may be changed. */
int encoder_send(Encoder *encoder, AVFrame *frame);

/* As avcodec_receive_packet(). */
int encoder_receive(Encoder *encoder, AVPacket *packet);

#endif
