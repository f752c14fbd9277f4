/* The noise of one plane: a spectrum times a curve over brightness. Figures are in 8-bit steps. */
#ifndef SRC_DENOISE_NOISE_NOISE_MODEL_H
#define SRC_DENOISE_NOISE_NOISE_MODEL_H

#include <stdbool.h>

#include "src/avdenoise.h"
#include "src/denoise/noise/noise_survey.h"

typedef struct NoiseModel {
    float variance[BLOCK_AREA]; /* of a block's coefficients, at a level of 1 */
    float correlation[RINGS];   /* from frame to frame; along motion, coarse noise lingers longer */
    float level[BRIGHTNESS_BINS];
    bool scarce[BRIGHTNESS_BINS]; /* its level is only that of its neighbours */
    float sigma;                  /* of a sample, over the whole picture */
} NoiseModel;

void noise_model(NoiseModel *out, const NoiseSummary *pool, int tube_length);
void noise_white(NoiseModel *out, float sigma);

void noise_describe(avd_noise *out, const NoiseModel *model);

/* The variance in each temporal plane of unit noise with this correlation from frame to frame. */
void noise_lingering(float out[TUBE_MAX], float correlation, int tube_length);

#endif
