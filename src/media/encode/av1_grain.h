/*
 * Writes film grain into the packets of any AV1 encoder. libav can hand none a description that
 * changes from scene to scene, and only libaom could take one, from a file that it reads
 * beforehand.
 */
#ifndef SRC_MEDIA_ENCODE_AV1_GRAIN_H
#define SRC_MEDIA_ENCODE_AV1_GRAIN_H

#include <libavcodec/avcodec.h>
#include <libavutil/fifo.h>

#include "src/media/analysis/grain.h"
#include "src/media/analysis/grain_fit.h"
#include "src/media/encode/av1_headers.h"

/* Starts zeroed. */
typedef struct Av1Grain {
    GrainRun recent;  /* of this scene */
    GrainModel model; /* for the frames to come */

    AVFifo *models; /* of the frames from number `oldest` on */
    int64_t oldest;
    Av1Stream stream;
    int64_t shown_number; /* of the last frame that was shown, as is the next */
    int shown_hint;
} Av1Grain;

void av1_grain_close(Av1Grain *grain);

/* What was removed from the frame that comes next. */
void av1_grain_learn(Av1Grain *grain, const GrainRun *frame);

/* These report their failures, about `file`. Frames and packets have their numbers as times. */
int av1_grain_start(Av1Grain *grain, AVCodecContext *encoder, const char *file);
int av1_grain_add_frame(Av1Grain *grain, int64_t number);
int av1_grain_insert(Av1Grain *grain, AVPacket *packet, const char *file);

#endif
