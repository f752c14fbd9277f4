/* Training material: a clean clip and a noisy one, made ready by the denoiser itself. */
#ifndef TRAIN_EXAMPLE_H
#define TRAIN_EXAMPLE_H

#include "backends/cpu/engine.h"
#include "src/denoise/noise/noise_table.h"
#include "src/denoise/plan/settings.h"

#define CLIP_FRAMES 24
#define ERROR_CELLS 16 /* across a plane, and down it */

/* 8-bit 4:2:0. */
typedef struct Clip {
    int width, height, frames;
    avd_planes planes[CLIP_FRAMES];
} Clip;

typedef struct Example {
    Clip clean;
    Plan plan;
    CpuEngine *engine;            /* holds the noisy frames, their motion, and the round's pilots */
    int length;                   /* of the tubes that the clip has room for */
    NoiseModel noise[MAX_PLANES]; /* as measured, so that the gain learns the estimate's faults */
    /* Squared errors of a sample, after the rounds before or a quick one: in all, and by place. */
    float usual_error[AVD_MAX_PLANES];
    float errors[AVD_MAX_PLANES][CLIP_FRAMES][ERROR_CELLS][ERROR_CELLS];
} Example;

/* These exit on failure. */
void clip_read(Clip *clip, const char *y4m_path);
void example_prepare(Example *out, const Clip *clean, const Clip *noisy, avd_preset preset,
                     int round, bool with_noise, Processor *processor);
Settings clip_settings(const Clip *clean, const Clip *noisy, const avd_settings *wanted);
void *allocate(size_t size);
void check(Error error);

void clip_free(Clip *clip);
void example_free(Example *example); /* but not its clip */
const Pass *example_pass(const Example *example, Stage stage, int round, int plane);

#endif
