/* The passes of non-local means. */
#include "backends/gpu/passes.h"
#include "base/common.h"

static void bind_buffers(GpuLaunch *launch, const GpuEngine *engine, int plane)
{
    launch->buffers[BUFFER_VECTORS] = engine->vectors;
    launch->buffers[BUFFER_CONSTANTS] = engine->constants;
    launch->buffers[BUFFER_SAMPLES] = engine->rings[plane].samples;
    launch->buffers[BUFFER_CELLS] = engine->rings[0].cells;
    launch->buffers[BUFFER_PATHS] = engine->paths;
    launch->buffers[BUFFER_RESULT] = engine->layers;
}

void describe_follow(GpuLaunch *launch, const GpuEngine *engine, const StageJob *job, int index)
{
    const PlaneShape *shape = &engine->plan->shapes[index];
    const TraceParams params = {
        .ring = ring_of_plane(engine, job, index),
        .luma = luma_cells(engine->plan, index),
        .blocks = job->count,
        .noise = gpu_noise_at(job, index),
        .tracking = round_recipe(engine->plan->rounds, index)->track ? TRACK_NOISY : TRACK_NOTHING,
        .columns = ceil_div(shape->width, BLOCK),
        .rows = ceil_div(shape->height, BLOCK),
        .grids = {job->anchor},
    };
    SET_PARAMS(launch, params);
    launch->groups_x = ceil_div(params.columns * params.rows, GROUP_SIZE);
    launch->groups_y = DIRECTIONS;
    bind_buffers(launch, engine, index);
}

void describe_warp(GpuLaunch *launch, const GpuEngine *engine, const StageJob *job, int index)
{
    const WarpParams params = {
        .ring = ring_of_plane(engine, job, index),
        .luma = luma_cells(engine->plan, index),
        .count = job->count,
        .anchor = job->anchor,
        .noise = gpu_noise_at(job, index),
    };
    SET_PARAMS(launch, params);
    launch->groups_x = ceil_div(params.ring.width, BLOCK);
    launch->groups_y = ceil_div(params.ring.height, BLOCK);
    bind_buffers(launch, engine, index);
}

static FalloffParams falloff_params(const Falloff *falloff)
{
    return (FalloffParams){falloff->allowance, falloff->slope, falloff->peak};
}

void describe_nlmeans(GpuLaunch *launch, const GpuEngine *engine, const StageJob *job, int index)
{
    const NlmeansWeights *rule = &job->nlmeans_weights[index];
    const NlmeansParams params = {
        .ring = ring_of_plane(engine, job, index),
        .count = job->count,
        .anchor = job->anchor,
        .amount = engine->plan->amounts[index],
        .search_radius = rule->search_radius,
        .neighbour_radius = rule->neighbour_radius,
        .search_step = rule->search_step,
        .patch_radius = rule->patch_radius,
        .aligned = falloff_params(&rule->aligned),
        .displaced = falloff_params(&rule->displaced),
    };
    SET_PARAMS(launch, params);
    launch->groups_x = ceil_div(params.ring.width, NLMEANS_TILE);
    launch->groups_y = ceil_div(params.ring.height, NLMEANS_TILE);
    launch->surfaces[0] = surface_of(job, job->anchor, index);
    bind_buffers(launch, engine, index);
}
