/* Describing the launch of a pass. */
#ifndef BACKENDS_GPU_PASSES_H
#define BACKENDS_GPU_PASSES_H

#include <string.h>

#include "backends/gpu/engine.h"

/* Fills in all of a launch but its kernel. `index` is the plane or level that the pass writes. */
typedef void Describe(GpuLaunch *launch, const GpuEngine *engine, const StageJob *job, int index);

#define SET_PARAMS(launch, value)                                                                  \
    do {                                                                                           \
        _Static_assert(sizeof(value) <= sizeof((launch)->params), "too many parameters");          \
        memcpy((launch)->params, &(value), sizeof(value));                                         \
    } while (0)

static inline Handle surface_of(const StageJob *job, int picture, int plane)
{
    return ((const GpuPicture *)job->pictures[picture])->surfaces[plane];
}

static inline Ring ring_of_plane(const GpuEngine *engine, const StageJob *job, int plane)
{
    const PlaneShape *shape = &engine->plan->shapes[plane];
    const int slots = engine->plan->pictures;
    return (Ring){shape->width, shape->height, shape->depth,
                  (int)(job->pictures[0]->sequence % slots), slots};
}

static inline LumaCells luma_cells(const Plan *plan, int plane)
{
    const PlaneShape *shape = &plan->shapes[plane];
    return (LumaCells){shape->shift_x, shape->shift_y, plan->pyramid[0].columns,
                       plan->pyramid[0].rows};
}

static inline int sums_slot(const GpuEngine *engine, const StageJob *job)
{
    return (int)(job->pictures[0]->sequence % engine->plan->rounds[job->round].length);
}

/* The smallest that can filter this plane. */
Kernel tubes_kernel(const Round *round, int plane);

Describe describe_pack, describe_cells, describe_reduce, describe_resolve;
Describe describe_trace, describe_tubes, describe_patch;
Describe describe_follow, describe_warp, describe_nlmeans;

Describe describe_pyramid, describe_motion, describe_spread, describe_match;

#endif
