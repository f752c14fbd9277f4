#ifndef SRC_DENOISE_NOISE_NLMEANS_WEIGHTS_H
#define SRC_DENOISE_NOISE_NLMEANS_WEIGHTS_H

#include "backends/plan.h"
#include "src/denoise/noise/noise_model.h"

/* How non-local means weighs the candidates in this many pictures, which have this noise. */
NlmeansWeights nlmeans_weights_for(const Nlmeans *nlmeans, int plane, int pictures,
                                   const NoiseModel *model);

#endif
