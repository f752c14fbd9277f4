#ifndef SRC_DENOISE_NOISE_NOISE_TABLE_H
#define SRC_DENOISE_NOISE_NOISE_TABLE_H

#include "src/denoise/noise/noise_model.h"

/* Fills all but the units, which are the gain's. */
void noise_table(NoiseTable *out, const NoiseModel *model, int length, float strength);

#endif
