#ifndef DENOISE_NOISE_TABLE_H
#define DENOISE_NOISE_TABLE_H

#include "src/denoise/noise_model.h"

void noise_table(NoiseTable *out, const NoiseModel *model, int length, float strength);

#endif
