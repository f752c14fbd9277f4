/*
 * The noise of one plane: a spectrum, times a curve over brightness, times a map of the picture.
 * Figures are in 8-bit steps.
 */
#ifndef SRC_DENOISE_NOISE_NOISE_MODEL_H
#define SRC_DENOISE_NOISE_NOISE_MODEL_H

#include <stdbool.h>

#include "kernels/types.h"
#include "src/avdenoise.h"
#include "src/denoise/noise/classes.h"

/* Below any noise that samples can hold; keeps ratios and logarithms finite. */
#define POWER_FLOOR 1e-8f

typedef struct NoiseModel {
    int length; /* of the tubes that it was measured in */
    bool chroma;
    float variance[BANDS][BLOCK_AREA]; /* of a tube's coefficients; their mean is 1 */
    float curve[BRIGHTNESS_BINS];      /* a factor of the level */
    Grid cells;                        /* of the map; each holds the blocks whose corners it has */
    float map[MAP_CELLS];              /* the level: the standard deviation of a sample */
    /* The share of its level that a tube keeps, however still it is. Noise that a codec has frozen
     * makes this high. */
    float frozen;
    /* The mean logarithm of a tube's power over its noise, less the usual: how much picture there
     * is. */
    float picture[BANDS][CLASSES];

    /* For people: the mean power where there is noise, and the share of the picture, by bin. */
    float power[BRIGHTNESS_BINS], share[BRIGHTNESS_BINS];
    float by_place[AVD_MAP_SIDE * AVD_MAP_SIDE]; /* as avd_frame_info.luma_map */
} NoiseModel;

void noise_white(NoiseModel *out, float sigma, bool chroma);

void noise_from_profile(NoiseModel *out, const avd_profile *profile, int plane);

/* The weighted mean of one or more models of the same plane. */
void noise_pool(NoiseModel *out, const NoiseModel *const *models, const float *weights, int count);

/* The variance in each temporal plane of a tube, at a level of 1. */
void noise_planes(float (*out)[BLOCK_AREA], const NoiseModel *model, int length);

/* Between the centres of the bins. */
float noise_curve_at(const float curve[BRIGHTNESS_BINS], float brightness);

void noise_describe(avd_noise *out, const NoiseModel *model);

#endif
