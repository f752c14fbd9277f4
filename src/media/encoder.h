/* Chooses a video encoder that keeps the denoiser's work, and feeds it. */
#ifndef SRC_MEDIA_ENCODER_H
#define SRC_MEDIA_ENCODER_H

#include "src/media/converter.h"
#include "src/media/input.h"

typedef struct Encoder {
    const char *name;
    AVCodecContext *context;
    Converter converter;
    AVRational source_time_base;
    bool fixed_rate, retimed;
    int64_t frames_sent, first_pts, last_duration;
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
