#include "backends/gpu/passes.h"

#define DESCRIBER(name, uses_surface, on_cpu, describe) {describe, uses_surface},
static const struct {
    Describe *describe;
    bool uses_surface;
} kernels[KERNELS] = {KERNEL_LIST(DESCRIBER)};

int gpu_slot_of(ResourceKind kind)
{
#define SLOT(name, label, border, slot) slot,
    static const int slots[] = {RESOURCE_LIST(SLOT)};
    return slots[kind];
}

Error gpu_pass_prepare(GpuEngine *engine, const Pass *pass)
{
    const Element element = sample_element(engine->plan->shapes[0].depth);
    return gpu_prepare(engine->gpu, pass->kernel,
                       kernels[pass->kernel].uses_surface ? element : ELEMENT_U8);
}

static void bind_resources(GpuLaunch *launch, const GpuEngine *engine, const ResourceId *by_kind)
{
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++)
        if (by_kind[kind] && gpu_slot_of(kind) != NO_BUFFER)
            launch->buffers[gpu_slot_of(kind)] = engine->placements[by_kind[kind]].buffer;
}

/* Returns whether the pass can do without a barrier before it. */
static bool join_traffic(GpuEngine *engine, const Pass *pass)
{
    Traffic *traffic = &engine->traffic;
    const Placement *placements = engine->placements;
    bool independent = traffic->known;
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
        const ResourceId in = placements[pass->reads[kind]].owner,
                         out = placements[pass->writes[kind]].owner;
        independent &= !(in && traffic->written[in]) &&
                       !(out && (traffic->written[out] || traffic->read[out]));
    }
    if (!independent)
        *traffic = (Traffic){.known = true};
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
        traffic->read[placements[pass->reads[kind]].owner] = true;
        traffic->written[placements[pass->writes[kind]].owner] = true;
    }
    return independent;
}

Error gpu_pass_launch(GpuEngine *engine, const Pass *pass, const StageJob *job)
{
    GpuLaunch launch = {.kernel = pass->kernel, .independent = join_traffic(engine, pass)};
    launch.buffers[BUFFER_CONSTANTS] = engine->constants; /* or else a pyramid */
    bind_resources(&launch, engine, pass->reads);
    bind_resources(&launch, engine, pass->writes);
    if (kernels[pass->kernel].uses_surface)
        launch.surfaces[0] =
            ((const GpuPicture *)job->pictures[job->anchor])->surfaces[pass->index];
    kernels[pass->kernel].describe(&launch, engine, job, pass);
    return gpu_launch(engine->gpu, &launch);
}
