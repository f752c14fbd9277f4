/* The passes over one picture that come before its tubes and after them. */
#include "backends/gpu/passes.h"
#include "base/common.h"

void describe_words(GpuLaunch *launch, const GpuEngine *engine, const StageJob *job,
                    const Pass *pass)
{
    const PlaneParams params = {ring_of_plane(engine, job, pass->index)};
    SET_PARAMS(launch, params);
    launch->groups = groups_for(engine, pass->writes[RESOURCE_PACKED]);
}

void describe_cells(GpuLaunch *launch, const GpuEngine *engine, const StageJob *job,
                    const Pass *pass)
{
    const PlaneParams params = {ring_of_plane(engine, job, pass->index)};
    SET_PARAMS(launch, params);
    launch->groups =
        groups_for(engine, graph_find(&engine->plan->graph, RESOURCE_CELLS, pass->index));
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
    launch->groups = groups_for(engine, pass->writes[RESOURCE_REDUCED]);
}

void describe_resolve(GpuLaunch *launch, const GpuEngine *engine, const StageJob *job,
                      const Pass *pass)
{
    const bool last = pass->writes[RESOURCE_PLANE];
    const ResolveParams params = {
        .ring = ring_of_plane(engine, job, pass->index),
        .sums_slot = sums_slot(engine, job),
        .amount = last ? job->amounts[pass->index] : AMOUNT_ALL,
    };
    SET_PARAMS(launch, params);
    launch->groups = groups_for(engine, pass->reads[RESOURCE_PLANE]);
}
