/* Demuxes a file and decodes its main video stream. */
#ifndef SRC_MEDIA_INPUT_H
#define SRC_MEDIA_INPUT_H

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/fifo.h>

#include "src/media/image_reader.h"
#include "src/media/report.h"
#include "src/media/y4m.h"

typedef struct Input {
    const char *name;
    AVFormatContext *demuxer;
    AVStream *video;
    AVRational frame_rate;
    int64_t first_number; /* of the first image of a sequence; otherwise 1 */
    AVFrame *first_frame; /* decoded ahead to describe the video; empty once it has been read */
    Complaint damage;     /* the first sign of it */

    AVIOContext *io;
    MediaFile spool; /* has a name once it is in use */
    Y4mReader y4m;
    ImageReader images;
    enum AVFieldOrder declared_fields; /* by the container */
    bool may_start_anywhere;
    int lead_in; /* packets passed over in wait for a key frame; negative once that is over */
    struct {
        int64_t position, dts;
        int size;
    } last_packet; /* of the video */

    AVCodecContext *decoder;
    AVFifo *early_packets; /* AVPacket pointers: what came before the first frame */
    int64_t frames_decoded;
    int64_t last_pts, last_duration;
    bool retimed;
} Input;

enum {
    INPUT_FRAME,
    INPUT_PACKET,
};

/* `input` starts zeroed, and needs closing even if opening fails. */
int input_open(Input *input, const MediaJob *job);
void input_close(Input *input);

/* 0 if the file gives no hint. */
int64_t input_estimate_frames(const Input *input);

/*
 * Fills in either the next video frame or the next packet of another stream, and returns which.
 * Frames have a duration and rising timestamps, in the video stream's time base. Damage is noted
 * and passed over where possible. AVERROR_EOF follows the last of both.
 */
int input_read(Input *input, AVFrame *frame, AVPacket *packet);

#endif
