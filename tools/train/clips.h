/* Training material: clean clips, with noise added and motion found as the denoiser finds it. */
#ifndef TRAIN_CLIPS_H
#define TRAIN_CLIPS_H

#include "backends/cpu/engine.h"
#include "src/denoise/noise_model.h"

#define CLIP_FRAMES 24

/* 8-bit 4:2:0. */
typedef struct Clip {
    int width, height, frames;
    uint8_t *planes[CLIP_FRAMES][MAX_PLANES];
} Clip;

typedef struct NoisyClip {
    const Clip *clean;
    Plan plan;
    CpuEngine *engine;
    NoiseModel noise[TUBE_KINDS][MAX_PLANES]; /* as it truly is */
} NoisyClip;

/* These exit on failure. */
void clip_read(Clip *clip, const char *y4m_path);
void clip_degrade(NoisyClip *out, const Clip *clip, Processor *processor);
void *allocate(size_t size);

/* One seeded sequence for the whole program, so that training is repeatable. */
float random_between(float low, float high);
int random_below(int count);

#endif
