#include "backends/gpu/passes.h"

/* Of a thread whose work does not grow with the settings. */
#define USUAL_EFFORT 1000

int gpu_slot_of(ResourceKind kind)
{
#define SLOT(name, label, border, slot) slot,
    static const int slots[] = {RESOURCE_LIST(SLOT)};
    return slots[kind];
}

/* A kernel may read one picture and write another of the same slot. */
static int written_slot(ResourceKind kind)
{
    const bool picture =
        kind == RESOURCE_PLANE || kind == RESOURCE_PACKED || kind == RESOURCE_PYRAMID;
    return picture ? BUFFER_OUTPUT : gpu_slot_of(kind);
}

static void bind_resources(GpuLaunch *launch, const GpuEngine *engine, const Pass *pass)
{
    launch->buffers[BUFFER_CONSTANTS] = engine->constants; /* or else a pyramid */
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++)
        if (pass->reads[kind])
            launch->buffers[gpu_slot_of(kind)] = engine->placements[pass->reads[kind]].buffer;
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++)
        if (pass->writes[kind])
            launch->buffers[written_slot(kind)] = engine->placements[pass->writes[kind]].buffer;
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
#define DESCRIBER(name, on_cpu, describe, entry) describe,
    static Describe *const describers[GPU_KERNELS] = {GPU_KERNEL_LIST(DESCRIBER)};

    GpuLaunch launch = {.kernel = pass->kernel, .effort = USUAL_EFFORT};
    bind_resources(&launch, engine, pass);
    describers[pass->kernel](&launch, engine, job, pass);
    if (!launch.groups)
        return OK;
    launch.independent = join_traffic(engine, pass);
    return gpu_launch(engine->gpu, &launch);
}
