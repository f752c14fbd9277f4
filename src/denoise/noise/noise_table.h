#ifndef SRC_DENOISE_NOISE_NOISE_TABLE_H
#define SRC_DENOISE_NOISE_NOISE_TABLE_H

#include "src/denoise/noise/trained_gain.h"

void noise_table(NoiseTable *out, const NoiseModel *model, int length, float strength,
                 const TrainedGain *gain);

#endif
