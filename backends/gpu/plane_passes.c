/* The passes over one picture that come before its tubes and after them. */
#include "backends/gpu/passes.h"
#include "base/common.h"

void describe_pack(GpuLaunch *launch, const GpuEngine *engine, const StageJob *job, int index)
{
    const PlaneShape *shape = &engine->plan->shapes[index];
    const PlaneParams params = {ring_of_plane(engine, job, index)};
    SET_PARAMS(launch, params);
    launch->groups_x = ceil_div(gpu_row_words(shape), GROUP_SIZE);
    launch->groups_y = shape->height;
    launch->surfaces[0] = surface_of(job, 0, index);
    launch->buffers[BUFFER_SAMPLES] = engine->rings[index].samples;
}

void describe_cells(GpuLaunch *launch, const GpuEngine *engine, const StageJob *job, int index)
{
    const PlaneParams params = {ring_of_plane(engine, job, index)};
    SET_PARAMS(launch, params);
    launch->groups_x = ceil_div(params.ring.width, BLOCK * GROUP_SIZE);
    launch->groups_y = ceil_div(params.ring.height, BLOCK);
    launch->buffers[BUFFER_SAMPLES] = engine->rings[index].samples;
    launch->buffers[BUFFER_CELLS] = engine->rings[index].cells;
    launch->buffers[BUFFER_BACKDROPS] = engine->rings[index].backdrops;
}

void describe_reduce(GpuLaunch *launch, const GpuEngine *engine, const StageJob *job, int index)
{
    const PlaneShape *chroma = &engine->plan->shapes[1];
    const ReduceParams params = {
        ring_of_plane(engine, job, index),
        ring_of_plane(engine, job, 1),
        chroma->shift_x,
        chroma->shift_y,
    };
    SET_PARAMS(launch, params);
    launch->groups_x = ceil_div(gpu_row_words(chroma), GROUP_SIZE);
    launch->groups_y = chroma->height;
    launch->buffers[BUFFER_SAMPLES] = engine->rings[index].samples;
    launch->buffers[BUFFER_GUIDES] = engine->reduced;
}

void describe_resolve(GpuLaunch *launch, const GpuEngine *engine, const StageJob *job, int index)
{
    const bool last = gpu_is_last_round(engine->plan, job);
    const ResolveParams params = {
        .ring = ring_of_plane(engine, job, index),
        .sums_slot = sums_slot(engine, job),
        .to_pilot = !last,
        .amount = last ? engine->plan->amounts[index] : AMOUNT_ALL,
    };
    SET_PARAMS(launch, params);
    launch->groups_x = ceil_div(params.ring.width, GROUP_SIZE);
    launch->groups_y = params.ring.height;
    launch->surfaces[0] = surface_of(job, 0, index);
    launch->buffers[BUFFER_SAMPLES] = engine->rings[index].samples;
    launch->buffers[BUFFER_GUIDES] = engine->rings[index].pilots;
    launch->buffers[BUFFER_RESULT] = engine->rings[index].sums[job->round];
}
