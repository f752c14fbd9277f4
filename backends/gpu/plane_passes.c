/* The passes over one picture that come before its tubes and after them. */
#include "backends/gpu/passes.h"
#include "base/common.h"

/* A thread for each word of a plane. */
void describe_words(GpuLaunch *launch, const GpuEngine *engine, const StageJob *job,
                    const Pass *pass)
{
    const PlaneParams params = {ring_of_plane(engine, job, pass->index)};
    const Resource *packed = resource_of(engine, pass->writes[RESOURCE_PACKED]);
    SET_PARAMS(launch, params);
    launch->groups_x = ceil_div(gpu_pitch(packed), GROUP_SIZE);
    launch->groups_y = packed->height;
}

void describe_cells(GpuLaunch *launch, const GpuEngine *engine, const StageJob *job,
                    const Pass *pass)
{
    const PlaneParams params = {ring_of_plane(engine, job, pass->index)};
    SET_PARAMS(launch, params);
    launch->groups_x = ceil_div(params.ring.width, BLOCK * GROUP_SIZE);
    launch->groups_y = ceil_div(params.ring.height, BLOCK);
}

void describe_reduce(GpuLaunch *launch, const GpuEngine *engine, const StageJob *job,
                     const Pass *pass)
{
    const PlaneShape *chroma = &engine->plan->shapes[1];
    const ReduceParams params = {
        ring_of_plane(engine, job, pass->index),
        ring_of_plane(engine, job, 1),
        chroma->shift_x,
        chroma->shift_y,
    };
    SET_PARAMS(launch, params);
    launch->groups_x =
        ceil_div(gpu_pitch(resource_of(engine, pass->writes[RESOURCE_REDUCED])), GROUP_SIZE);
    launch->groups_y = chroma->height;
}

void describe_resolve(GpuLaunch *launch, const GpuEngine *engine, const StageJob *job,
                      const Pass *pass)
{
    const bool last = pass->writes[RESOURCE_PLANE];
    const ResolveParams params = {
        .ring = ring_of_plane(engine, job, pass->index),
        .sums_slot = sums_slot(engine, job),
        .to_pilot = !last,
        .amount = last ? engine->plan->amounts[pass->index] : AMOUNT_ALL,
    };
    SET_PARAMS(launch, params);
    launch->groups_x = ceil_div(params.ring.width, GROUP_SIZE);
    launch->groups_y = params.ring.height;
    if (last) /* what stands in for the pilot has to count as written */
        launch->buffers[BUFFER_GUIDES] = launch->buffers[BUFFER_RESULT];
}
