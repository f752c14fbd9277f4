/* Describing the launch of a pass. */
#ifndef BACKENDS_GPU_PASSES_H
#define BACKENDS_GPU_PASSES_H

#include <string.h>

#include "backends/gpu/engine.h"

/* Fills in all of a launch but its kernel. `index` is the plane or level that the pass writes. */
typedef void Describe(GpuLaunch *launch, const GpuEngine *engine, const Job *job, int index);

#define SET_PARAMS(launch, value)                                                                  \
    do {                                                                                           \
        _Static_assert(sizeof(value) <= sizeof((launch)->params), "too many parameters");          \
        memcpy((launch)->params, &(value), sizeof(value));                                         \
    } while (0)

static inline Handle surface_of(const Job *job, int picture, int plane)
{
    return ((const GpuPicture *)job->pictures[picture])->surfaces[plane];
}

Describe describe_pyramid, describe_motion, describe_spread, describe_match;

#endif
