#include "backends/gpu/passes.h"

#include "base/common.h"

typedef struct Step {
    Kernel kernel;
    Describe *describe;
} Step;

/* The launch that some passes need before their own. */
static const Step preliminaries[PASS_KINDS] = {
    [PASS_CELLS] = {KERNEL_pack, describe_pack},
    [PASS_MEASURE] = {KERNEL_trace, describe_trace},
    [PASS_TUBES] = {KERNEL_trace, describe_trace},
    [PASS_WARP] = {KERNEL_follow, describe_follow},
};

static const Step passes[PASS_KINDS] = {
    [PASS_BLUR] = {KERNEL_blur, describe_pyramid},
    [PASS_HALVE] = {KERNEL_halve, describe_pyramid},
    [PASS_SEARCH] = {KERNEL_search, describe_motion},
    [PASS_SPREAD] = {KERNEL_search, describe_spread},
    [PASS_SOLVE] = {KERNEL_solve, describe_motion},
    [PASS_MEDIAN] = {KERNEL_median, describe_motion},
    [PASS_INVERT] = {KERNEL_invert, describe_motion},
    [PASS_MATCH] = {KERNEL_match, describe_match},
    [PASS_CELLS] = {KERNEL_cells, describe_cells},
    [PASS_BACKDROP] = {KERNEL_backdrop, describe_cells},
    [PASS_REDUCE] = {KERNEL_reduce, describe_reduce},
    [PASS_MEASURE] = {KERNEL_measure, describe_tubes},
    [PASS_TUBES] = {KERNEL_tubes, describe_tubes},
    [PASS_PATCH] = {KERNEL_patch, describe_patch},
    [PASS_RESOLVE] = {KERNEL_resolve, describe_resolve},
    [PASS_WARP] = {KERNEL_warp, describe_warp},
    [PASS_NLMEANS] = {KERNEL_nlmeans, describe_nlmeans},
};

#define USES_SURFACES(name, uses_surfaces) uses_surfaces,
static const bool uses_surfaces[KERNELS] = {KERNEL_LIST(USES_SURFACES)};

static Step step_of(const Plan *plan, const Pass *pass)
{
    Step step = passes[pass->kind];
    if (pass->kind == PASS_TUBES)
        step.kernel = tubes_kernel(&plan->rounds[pass->round], pass->output.index);
    return step;
}

static Error prepare_step(GpuEngine *engine, Step step)
{
    if (!step.describe)
        return OK;
    const Element element = sample_element(engine->plan->shapes[0].depth);
    return gpu_prepare(engine->gpu, step.kernel, uses_surfaces[step.kernel] ? element : ELEMENT_U8);
}

static Error launch_step(GpuEngine *engine, Step step, const StageJob *job, int index)
{
    if (!step.describe)
        return OK;
    GpuLaunch launch = {.kernel = step.kernel};
    step.describe(&launch, engine, job, index);
    return gpu_launch(engine->gpu, &launch);
}

Error gpu_pass_prepare(GpuEngine *engine, const Pass *pass)
{
    if (pass->kind >= PASS_KINDS || !passes[pass->kind].describe)
        return error_because(ERROR_UNSUPPORTED, engine->gpu->device->host->reason,
                             "no kernel for the pass %s", pass->name);
    const Error error = prepare_step(engine, preliminaries[pass->kind]);
    return error ? error : prepare_step(engine, step_of(engine->plan, pass));
}

Error gpu_pass_launch(GpuEngine *engine, const Pass *pass, const StageJob *job)
{
    const int index = pass->output.index;
    const Error error = launch_step(engine, preliminaries[pass->kind], job, index);
    return error ? error : launch_step(engine, step_of(engine->plan, pass), job, index);
}
