/* The contents of BUFFER_CONSTANTS, as kernels/gpu/tube_params.h lays them out. */
#ifndef BACKENDS_GPU_CONSTANTS_H
#define BACKENDS_GPU_CONSTANTS_H

#include "backends/backend.h"
#include "kernels/gpu/params.h"

/* The noise tables follow what never changes. Each round has a set to filter and one to resolve. */
#define NOISE_SETS     (2 * MAX_ROUNDS)
#define CONSTANT_WORDS (AT_NOISE + NOISE_SETS * MAX_PLANES * NOISE_WORDS)

/* Writes the words before AT_NOISE. */
void gpu_constants_fill(int32_t *words);

static inline int gpu_noise_set(const StageJob *job)
{
    return 2 * job->round + (job->stage == STAGE_RESOLVE);
}

static inline int gpu_noise_at(const StageJob *job, int plane)
{
    return job->noise ? AT_NOISE + (gpu_noise_set(job) * MAX_PLANES + plane) * NOISE_WORDS
                      : NO_NOISE;
}

#endif
