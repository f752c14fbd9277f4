/*
 * Grain that is as wide as a block looks like picture to a tube. So luma has a copy at half its
 * size, which is filtered too if the noise calls for that, and then corrects the result.
 */
#ifndef SRC_DENOISE_STREAM_COARSE_H
#define SRC_DENOISE_STREAM_COARSE_H

#include "base/pool.h"
#include "kernels/surface.h"
#include "src/denoise/noise/noise_model.h"

void coarse_make(const Surface *coarse, const Surface *luma, Pool *pool);

/* These take the coarse plane's noise. The first is true a little before the share leaves 0. */
bool coarse_is_near(const NoiseModel *noise);
float coarse_share(const NoiseModel *noise);

/* Moves what is broad in luma by this share towards the coarse plane, which is used up. */
void coarse_merge(const Surface *luma, const Surface *coarse, int depth, float share, Pool *pool);

#endif
