/* Describing the launch of a pass. */
#ifndef BACKENDS_GPU_PASSES_H
#define BACKENDS_GPU_PASSES_H

#include <string.h>

#include "backends/gpu/engine.h"

/* Fills in the parameters and the groups of a launch, which are none if it has nothing to do.
 * Its resources have been bound. */
typedef void Describe(GpuLaunch *launch, const GpuEngine *engine, const StageJob *job,
                      const Pass *pass);
#define DECLARE_DESCRIBE(name, on_cpu, describe, entry) Describe describe;
GPU_KERNEL_LIST(
    DECLARE_DESCRIBE) /* NOLINT(readability-redundant-declaration): some serve several */

#define SET_PARAMS(launch, value)                                                                  \
    do {                                                                                           \
        _Static_assert(sizeof(value) <= sizeof((launch)->params), "too many parameters");          \
        memcpy((launch)->params, &(value), sizeof(value));                                         \
    } while (0)

static inline const Resource *resource_of(const GpuEngine *engine, ResourceId id)
{
    return &engine->plan->graph.resources[id];
}

/* With a thread for each word of one copy. */
static inline int groups_for(const GpuEngine *engine, ResourceId id)
{
    return ceil_div((int)gpu_layer_words(resource_of(engine, id)), GROUP_SIZE);
}

static inline Ring ring_of_plane(const GpuEngine *engine, const StageJob *job, int plane)
{
    const PlaneShape *shape = &engine->plan->shapes[plane];
    const int slots = engine->plan->window;
    return (Ring){shape->width, shape->height, shape->depth,
                  (int)(job->pictures[0]->sequence % slots), slots};
}

static inline LumaCells luma_cells(const Plan *plan, int plane)
{
    const PlaneShape *shape = &plan->shapes[plane];
    return (LumaCells){shape->shift_x, shape->shift_y, plan->pyramid[0].columns,
                       plan->pyramid[0].rows};
}

static inline int steps_from(int anchor, const StageJob *job)
{
    return imax(anchor, job->count - 1 - anchor);
}

/* A step can take five turns, with a comparison for every thread. */
static inline int trace_effort(const TraceParams *params)
{
    return (params->steps + 1) * (params->tracking == TRACK_NOTHING ? 200 : 10000);
}

static inline int sums_slot(const GpuEngine *engine, const StageJob *job)
{
    return (int)(job->pictures[0]->sequence % engine->plan->rounds[job->round].length);
}

#endif
