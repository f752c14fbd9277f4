/* The passes of non-local means. */
#include "backends/gpu/passes.h"
#include "base/common.h"

void describe_follow(GpuLaunch *launch, const GpuEngine *engine, const StageJob *job,
                     const Pass *pass)
{
    const PlaneShape *shape = &engine->plan->shapes[pass->index];
    const TraceParams params = {
        .ring = ring_of_plane(engine, job, pass->index),
        .luma = luma_cells(engine->plan, pass->index),
        .blocks = job->count,
        .noise = gpu_noise_at(job, pass->index),
        .tracking =
            round_recipe(engine->plan->rounds, pass->index)->track ? TRACK_NOISY : TRACK_NOTHING,
        .steps = steps_from(job->anchor, job),
        .columns = ceil_div(shape->width, BLOCK),
        .rows = ceil_div(shape->height, BLOCK),
        .grids = {job->anchor},
    };
    SET_PARAMS(launch, params);
    launch->groups = ceil_div(params.columns * params.rows, GROUP_PATHS);
    launch->effort = trace_effort(&params);
}

void describe_warp(GpuLaunch *launch, const GpuEngine *engine, const StageJob *job,
                   const Pass *pass)
{
    const WarpParams params = {
        .ring = ring_of_plane(engine, job, pass->index),
        .luma = luma_cells(engine->plan, pass->index),
        .count = job->count,
        .anchor = job->anchor,
        .noise = gpu_noise_at(job, pass->index),
    };
    SET_PARAMS(launch, params);
    launch->groups = ceil_div(params.ring.width, BLOCK) * ceil_div(params.ring.height, BLOCK);
    launch->effort = 500 * job->count;
}

static FalloffParams falloff_params(const Falloff *falloff)
{
    return (FalloffParams){falloff->allowance, falloff->slope, falloff->peak};
}

void describe_nlmeans(GpuLaunch *launch, const GpuEngine *engine, const StageJob *job,
                      const Pass *pass)
{
    const NlmeansWeights *rule = &job->nlmeans_weights[pass->index];
    const NlmeansParams params = {
        .ring = ring_of_plane(engine, job, pass->index),
        .count = job->count,
        .anchor = job->anchor,
        .amount = job->amounts[pass->index],
        .search_radius = rule->search_radius,
        .neighbour_radius = rule->neighbour_radius,
        .search_step = rule->search_step,
        .patch_radius = rule->patch_radius,
        .aligned = falloff_params(&rule->aligned),
        .displaced = falloff_params(&rule->displaced),
    };
    SET_PARAMS(launch, params);
    launch->groups =
        ceil_div(params.ring.width, NLMEANS_TILE) * ceil_div(params.ring.height, NLMEANS_TILE);
    const int own = 2 * rule->search_radius + 1, other = 2 * rule->neighbour_radius + 1;
    launch->effort = 400 * (own * own + (job->count - 1) * other * other);
}
