#include "backends/gpu/passes.h"
#include "base/common.h"

static PackedLevel level_of(const GpuEngine *engine, const Job *job, int picture, int level)
{
    return engine->levels[job->pictures[picture]->sequence & 1][level];
}

void describe_pyramid(GpuLaunch *launch, const GpuEngine *engine, const Job *job, int index)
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

void describe_motion(GpuLaunch *launch, const GpuEngine *engine, const Job *job, int index)
{
    const Plan *plan = engine->plan;
    MotionParams params = {
        .first = level_of(engine, job, 0, index),
        .second = level_of(engine, job, 1, index),
        .found = engine->found[index],
        .vectors = engine->medians[index],
        .level = index,
    };
    if (index + 1 < plan->levels)
        params.parents = engine->medians[index + 1];
    if (index == 0) {
        params.vectors.forward = gpu_field(plan, job->pictures[0], FORWARD);
        params.vectors.backward = gpu_field(plan, job->pictures[1], BACKWARD);
    }
    SET_PARAMS(launch, params);
    launch->groups_x = ceil_div((int)gpu_cells(plan, index), GROUP_SIZE);
    launch->groups_y = DIRECTIONS;
    launch->buffers[BUFFER_VECTORS] = engine->vectors;
    launch->buffers[BUFFER_PYRAMIDS] = engine->pyramids;
}

void describe_match(GpuLaunch *launch, const GpuEngine *engine, const Job *job, int index)
{
    describe_motion(launch, engine, job, index);
    launch->groups_y = 1;
    launch->buffers[BUFFER_MATCHES] = engine->matches;
}
