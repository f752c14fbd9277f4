#ifndef SRC_DENOISE_NOISE_NOISE_TABLE_H
#define SRC_DENOISE_NOISE_NOISE_TABLE_H

#include "src/denoise/noise/noise_model.h"

/* Fills all but the units, which are the gain's. */
void noise_table(NoiseTable *out, const NoiseModel *model, int length, float strength);

/* Tells the table how bright each picture of its span is, against any one of them. */
void noise_table_flicker(NoiseTable *out, const float *exposures, int length);

#endif
