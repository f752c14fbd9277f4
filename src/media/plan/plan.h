/*
 * How an output is to be made so that it keeps all that it can.
 *
 * No list could say what each muxer and encoder of each FFmpeg keeps. So the job is first rehearsed
 * on blank frames, in memory, and read back. A label that does not come back is applied to the
 * pixels, and a stream or codec that does not is replaced. What is still missing is then told, or
 * refused.
 */
#ifndef SRC_MEDIA_PLAN_PLAN_H
#define SRC_MEDIA_PLAN_PLAN_H

#include "src/media/demux/input.h"
#include "src/media/pixels/pixels.h"

/* What is done to the video besides denoising. Parts store these numbers. */
typedef enum Treatment {
    TREAT_TURN = 1 << 0,
    TREAT_CROP = 1 << 1,
    TREAT_LIMIT_RANGE = 1 << 2,
    TREAT_SQUARE_PIXELS = 1 << 3,
    TREAT_FIT_CANVAS = 1 << 4, /* frames of several shapes go into one that holds them all */
    TREAT_CARRY_DOLBY = 1 << 5,
    TREAT_CARRY_RIDERS = 1 << 6, /* the first frame has others, which parts of format 1 lack */
} Treatment;

#define TREAT_RESHAPING (TREAT_TURN | TREAT_CROP | TREAT_SQUARE_PIXELS | TREAT_FIT_CANVAS)

enum {
    MAX_UNFIT_CODECS = 16,
};

/* What a muxer has to know of video that was encoded earlier. */
typedef struct CodedVideo {
    AVCodecParameters *parameters;
    AVRational rate;
    int treatments;
    AVPacket *sample; /* its first packet; may be NULL */
} CodedVideo;

typedef struct OutputPlan {
    /* What the caller asks for. It gives either frames of a picture, or coded video. */
    const MediaJob *job;
    Input *input;
    PictureFormat picture;
    Shape shape; /* of the first frame */
    const CodedVideo *coded;
    unsigned done; /* the treatments that this video has had already */
    bool for_parts, from_parts;

    const AVOutputFormat *container;
    unsigned treatments;
    enum AVCodecID unfit_codecs[MAX_UNFIT_CODECS];
    int unfit_count;
    uint8_t *first_forms; /* by stream: how many of its forms have failed */
    bool readable;        /* libav can read such a file */
    bool rehearsing;
} OutputPlan;

#endif
