/* Limits on what the survey's network finds, where a mistake would wipe out the picture. */
#ifndef SRC_DENOISE_NOISE_SAFEGUARDS_H
#define SRC_DENOISE_NOISE_SAFEGUARDS_H

#include "src/denoise/noise/noise_survey.h"

/* In a still, coarse noise looks just like texture. `spectrum` has logarithms, by class. */
void limit_still_spectrum(float spectrum[CLASSES]);

/* Fades and flicker move the means of blocks, whose noise has to fit that of the next classes. */
void limit_block_means(float spectrum[CLASSES]);

/* Fine noise lingers along the motion no more than coarse noise does. The rest is texture. */
void limit_fine_stills(float spectrum[POWERS]);

/* Print and drawings that change look like noise, but have constant areas between their strokes. */
void limit_drawn_cells(NoiseModel *model, const NoiseSurvey *survey);

#endif
