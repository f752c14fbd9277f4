#include "backends/gpu/passes.h"
#include "base/common.h"

static PackedLevel level_of(const GpuEngine *engine, const StageJob *job, int picture, int level)
{
    return engine->levels[job->pictures[picture]->sequence & 1][level];
}

void describe_pyramid(GpuLaunch *launch, const GpuEngine *engine, const StageJob *job, int index)
{
    const PyramidParams params = {
        .level = level_of(engine, job, 0, index),
        .below = level_of(engine, job, 0, imax(index - 1, 0)),
        .depth = engine->plan->shapes[0].depth,
    };
    SET_PARAMS(launch, params);
    launch->groups_x = ceil_div(params.level.pitch, GROUP_SIZE);
    launch->groups_y = params.level.height + 2 * BORDER_ROWS;
    launch->buffers[BUFFER_PYRAMIDS] = engine->pyramids;
    if (index == 0)
        launch->surfaces[0] = surface_of(job, 0, 0);
}

static MotionParams motion_params(const GpuEngine *engine, const StageJob *job, int index)
{
    const Plan *plan = engine->plan;
    const Level *level = &plan->pyramid[index];
    const bool top = index + 1 == plan->levels;
    MotionParams params = {
        .first = level_of(engine, job, 0, index),
        .second = level_of(engine, job, 1, index),
        .source = engine->medians[top ? index : index + 1],
        .found = engine->found[index],
        .vectors = engine->medians[index],
        .fits = engine->fits,
        .level = index,
        .scale = top ? 0 : 2,
        .candidates = level->candidates,
        .steps = level->steps,
    };
    if (index == 0) {
        params.vectors.forward = gpu_field(plan, job->pictures[0], FORWARD);
        params.vectors.backward = gpu_field(plan, job->pictures[1], BACKWARD);
    }
    return params;
}

void describe_motion(GpuLaunch *launch, const GpuEngine *engine, const StageJob *job, int index)
{
    const MotionParams params = motion_params(engine, job, index);
    SET_PARAMS(launch, params);
    launch->groups_x = ceil_div((int)gpu_cells(engine->plan, index), GROUP_SIZE);
    launch->groups_y = engine->plan->pyramid[index].directions;
    launch->buffers[BUFFER_VECTORS] = engine->vectors;
    launch->buffers[BUFFER_PYRAMIDS] = engine->pyramids;
}

void describe_spread(GpuLaunch *launch, const GpuEngine *engine, const StageJob *job, int index)
{
    describe_motion(launch, engine, job, index);
    MotionParams params = motion_params(engine, job, index);
    params.source = params.vectors;
    params.scale = 1;
    SET_PARAMS(launch, params);
}

void describe_match(GpuLaunch *launch, const GpuEngine *engine, const StageJob *job, int index)
{
    describe_motion(launch, engine, job, index);
    launch->groups_y = 1;
    launch->buffers[BUFFER_MATCHES] = engine->matches;
}
