/* Describing the launch of a pass. */
#ifndef BACKENDS_GPU_PASSES_H
#define BACKENDS_GPU_PASSES_H

#include <string.h>

#include "backends/gpu/engine.h"

/* Fills in the parameters and the groups of a launch. Its resources have been bound. */
typedef void Describe(GpuLaunch *launch, const GpuEngine *engine, const StageJob *job,
                      const Pass *pass);
#define DECLARE_DESCRIBE(name, uses_surface, on_cpu, describe) Describe describe;
KERNEL_LIST(DECLARE_DESCRIBE) /* NOLINT(readability-redundant-declaration): some serve several */

#define SET_PARAMS(launch, value)                                                                  \
    do {                                                                                           \
        _Static_assert(sizeof(value) <= sizeof((launch)->params), "too many parameters");          \
        memcpy((launch)->params, &(value), sizeof(value));                                         \
    } while (0)

static inline const Resource *resource_of(const GpuEngine *engine, ResourceId id)
{
    return &engine->plan->graph.resources[id];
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

#endif
