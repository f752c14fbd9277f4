/* Generated frames, for testing and timing a device without a video. */
#ifndef SRC_DENOISE_API_CLIP_H
#define SRC_DENOISE_API_CLIP_H

#include <stdint.h>

#include "src/denoise/plan/settings.h"

typedef struct Clip {
    Settings settings; /* the defaults */
    int frames;
    size_t frame_bytes;
    uint8_t *data;
} Clip;

/* A clip is to be freed even after an error. */
Error clip_create(Clip *clip, const avd_format *format, int frames);
void clip_free(Clip *clip);

/* A noisy pan over a texture, the same on every machine. Another scene starts at frame `cut`. */
void clip_paint(Clip *clip, int cut);

avd_planes clip_planes(const Clip *clip, int frame);

/* Of the plane that differs most, in decibels; infinite for equal clips. */
double clip_psnr(const Clip *a, const Clip *b);

#endif
