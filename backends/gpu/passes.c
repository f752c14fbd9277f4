#include "backends/gpu/passes.h"

#include "base/common.h"
#include "kernels/tables.h"

static int sums_slot(const GpuEngine *engine, const Job *job)
{
    return (int)(job->pictures[0]->sequence % engine->plan->tube_length);
}

static void describe_span(GpuLaunch *launch, const GpuEngine *engine, const Job *job, int index)
{
    const Plan *plan = engine->plan;
    const PlaneShape *shape = &plan->shapes[index];
    const Grid *grid = &job->grids[index];
    const TubeParams params = {
        .width = shape->width,
        .height = shape->height,
        .shift_x = shape->shift_x,
        .shift_y = shape->shift_y,
        .depth = shape->depth,
        .luma_width = plan->shapes[0].width,
        .luma_height = plan->shapes[0].height,
        .blocks = job->count,
        .kind = tube_kind(job->count),
        .anchor = grid->anchor,
        .x = grid->x,
        .y = grid->y,
        .step = grid->step,
        .columns = grid->columns,
        .field_columns = plan->pyramid[0].columns,
        .field_rows = plan->pyramid[0].rows,
        .field_slot = (int)(job->pictures[0]->sequence % plan->pictures),
        .field_slots = plan->pictures,
        .sums_slot = sums_slot(engine, job),
        .sums_slots = plan->tube_length,
        .noise = index * NOISE_WORDS,
        .removed_scale = removed_scale(shape->depth),
    };
    SET_PARAMS(launch, params);
    launch->groups_x = grid->columns;
    launch->groups_y = grid->rows;
    for (int t = 0; t < job->count; t++)
        launch->surfaces[t] = surface_of(job, t, index);
    launch->surfaces[SURFACE_ANCHOR_LUMA] = surface_of(job, grid->anchor, 0);
    launch->buffers[BUFFER_VECTORS] = engine->vectors;
    launch->buffers[BUFFER_CONSTANTS] = engine->constants;
    launch->buffers[BUFFER_RESULT] =
        job->stage == STAGE_MEASURE ? engine->samples : engine->sums[index];
    launch->buffers[BUFFER_NOISE] = engine->noise;
}

static void describe_resolve(GpuLaunch *launch, const GpuEngine *engine, const Job *job, int index)
{
    const PlaneShape *shape = &engine->plan->shapes[index];
    const ResolveParams params = {
        shape->width,
        shape->height,
        shape->depth,
        sums_slot(engine, job),
        removed_scale(shape->depth),
    };
    SET_PARAMS(launch, params);
    launch->groups_x = ceil_div(shape->width, GROUP_SIZE);
    launch->groups_y = shape->height;
    launch->surfaces[0] = surface_of(job, 0, index);
    launch->buffers[BUFFER_RESULT] = engine->sums[index];
}

static const struct {
    Kernel kernel;
    Describe *describe;
} passes[PASS_KINDS] = {
    [PASS_BLUR] = {KERNEL_blur, describe_pyramid},
    [PASS_HALVE] = {KERNEL_halve, describe_pyramid},
    [PASS_SEARCH] = {KERNEL_search, describe_motion},
    [PASS_SPREAD] = {KERNEL_search, describe_spread},
    [PASS_SOLVE] = {KERNEL_solve, describe_motion},
    [PASS_MEDIAN] = {KERNEL_median, describe_motion},
    [PASS_INVERT] = {KERNEL_invert, describe_motion},
    [PASS_MATCH] = {KERNEL_match, describe_match},
    [PASS_MEASURE] = {KERNEL_measure, describe_span},
    [PASS_TUBES] = {KERNEL_tubes, describe_span},
    [PASS_RESOLVE] = {KERNEL_resolve, describe_resolve},
};

#define USES_SURFACES(name, uses_surfaces) uses_surfaces,
static const bool uses_surfaces[KERNELS] = {KERNEL_LIST(USES_SURFACES)};

Error gpu_pass_prepare(GpuEngine *engine, const Pass *pass)
{
    if (pass->kind >= PASS_KINDS || !passes[pass->kind].describe)
        return error_because(ERROR_UNSUPPORTED, engine->gpu->device->host->reason,
                             "no kernel for the pass %s", pass->name);
    const Kernel kernel = passes[pass->kind].kernel;
    const Element element = sample_element(engine->plan->shapes[0].depth);
    return gpu_prepare(engine->gpu, kernel, uses_surfaces[kernel] ? element : ELEMENT_U8);
}

Error gpu_pass_launch(GpuEngine *engine, const Pass *pass, const Job *job)
{
    GpuLaunch launch = {.kernel = passes[pass->kind].kernel};
    passes[pass->kind].describe(&launch, engine, job, pass->output.index);
    return gpu_launch(engine->gpu, &launch);
}
