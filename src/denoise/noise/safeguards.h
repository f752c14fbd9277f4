/* Limits on what the survey's network finds, where a mistake would wipe out the picture. */
#ifndef SRC_DENOISE_NOISE_SAFEGUARDS_H
#define SRC_DENOISE_NOISE_SAFEGUARDS_H

#include "src/denoise/noise/survey_network.h"

/* `spectrum` has logarithms, as in an Estimate. */
void limit_spectrum(float spectrum[POWERS], int tube_length);

/* Print and drawings that change look like noise, but have constant areas between their strokes. */
void limit_drawn_cells(NoiseModel *model, const NoiseSurvey *survey);

/* Where no tube is flat and most are restless, even the quietest hold picture that passes for
 * noise. The two arrays have the logarithms of tubes' power over their noise, and are reordered. */
void limit_dense_texture(NoiseModel *model, float *still, float *slow, int count);

#endif
