#include "backends/gpu/engine.h"

#include <stdlib.h>

#include "base/common.h"

#define WORD            4
#define PICTURE_OBJECTS (1 + STAGES)
#define ENGINE_OBJECTS  (MAX_RESOURCES + GPU_LAG + 6) /* and a picture has PICTURE_OBJECTS more */

/* Takes objects for an engine. After the first failure it does nothing. */
typedef struct Builder {
    GpuEngine *engine;
    Error error;
} Builder;

typedef struct Owned {
    Gpu *gpu;
    Handle handle;
} Owned;

static void release_owned(void *object)
{
    Owned *owned = object;
    (void)gpu_release(owned->gpu, &owned->handle); /* or else it goes with the device */
}

static Handle own(Builder *builder, Handle handle)
{
    GpuEngine *engine = builder->engine;
    Owned *owned = arena_alloc(&engine->arena, sizeof(*owned));
    if (owned) {
        *owned = (Owned){engine->gpu, handle};
        builder->error = arena_defer(&engine->arena, release_owned, owned);
    } else {
        release_owned(&(Owned){engine->gpu, handle});
        builder->error = ERROR_MEMORY;
    }
    return handle;
}

static Handle take(Builder *builder, const ObjectSpec *spec, void **mapped)
{
    Handle handle = {0};
    if (!builder->error)
        builder->error = gpu_create(builder->engine->gpu, spec, &handle, mapped);
    return builder->error ? handle : own(builder, handle);
}

static Handle take_buffer(Builder *builder, size_t size)
{
    return take(builder, &(ObjectSpec){.kind = OBJECT_BUFFER, .size = size}, NULL);
}

static Handle take_fence(Builder *builder, bool timed)
{
    return take(builder, &(ObjectSpec){.kind = OBJECT_FENCE, .timed = timed}, NULL);
}

static Pinned take_pinned(Builder *builder, size_t size)
{
    void *memory = NULL;
    const Handle handle =
        take(builder, &(ObjectSpec){.kind = OBJECT_PINNED, .size = size}, &memory);
    return (Pinned){handle, memory};
}

static size_t matches_size(const Plan *plan)
{
    return gpu_cells(plan, plan->match_level) * sizeof(CellMatch);
}

static void take_picture(Builder *builder, GpuPicture *picture)
{
    const Plan *plan = builder->engine->plan;
    size_t offsets[MAX_PLANES + 1] = {0};
    for (int p = 0; p < plan->planes; p++) {
        const Resource *plane = &plan->graph.resources[graph_find(&plan->graph, RESOURCE_PLANE, p)];
        picture->base.planes[p] = (Surface){NULL, (ptrdiff_t)gpu_pitch(plane) * WORD, plane->width,
                                            plane->height, plane->element};
        offsets[p + 1] = align_up(offsets[p] + gpu_layer_words(plane) * WORD, PINNED_LINE);
    }
    picture->done[STAGE_MOTION] = take_fence(builder, false);
    picture->done[STAGE_MEASURE] = take_fence(builder, false);
    picture->done[STAGE_RESOLVE] = take_fence(builder, false);

    const size_t noise_at = offsets[plan->planes];
    const size_t matches_at =
        align_up(noise_at + sizeof(NoiseTable) * 2 * plan->round_count * MAX_PLANES, PINNED_LINE);
    picture->pinned = take_pinned(builder, matches_at + matches_size(plan));
    if (builder->error)
        return;
    for (int p = 0; p < plan->planes; p++)
        picture->base.planes[p].data = picture->pinned.memory + offsets[p];
    picture->noise = (NoiseTable *)(picture->pinned.memory + noise_at);
    picture->base.matches = (const CellMatch *)(picture->pinned.memory + matches_at);
}

/* Several resources in one slot have to be in one buffer. */
static ResourceId owner_of(const Graph *graph, ResourceId id)
{
    const bool pooled = gpu_slot_of(graph->resources[id].kind) == BUFFER_VECTORS;
    FOR_EACH_RESOURCE (first, graph)
        if (pooled && gpu_slot_of(graph->resources[first].kind) == BUFFER_VECTORS)
            return first;
    return id;
}

/* The largest picture keeps a pool far below 2^31 words. Tracking reads one word too many. */
static void take_resources(Builder *builder)
{
    const Graph *graph = &builder->engine->plan->graph;
    Placement *placements = builder->engine->placements;
    size_t words[MAX_RESOURCES] = {0};
    FOR_EACH_RESOURCE (id, graph) {
        const Resource *resource = &graph->resources[id];
        const ResourceId owner = owner_of(graph, id);
        placements[id] = (Placement){.start = (int)words[owner], .owner = owner};
        if (resource->kind != RESOURCE_PLANE ||
            gpu_has_plane(builder->engine->plan, resource->index))
            words[owner] += gpu_layer_words(resource) * resource->layers * resource->lifetime;
    }
    FOR_EACH_RESOURCE (id, graph)
        placements[id].buffer = words[id] ? take_buffer(builder, (words[id] + 1) * WORD)
                                          : placements[placements[id].owner].buffer;
}

static void take_constants(Builder *builder)
{
    GpuEngine *engine = builder->engine;
    const size_t size = (size_t)AT_NOISE * WORD;
    engine->constants = take_buffer(builder, (size_t)CONSTANT_WORDS * WORD);
    engine->staging = take_pinned(builder, size + gpu_cells(engine->plan, 0) * sizeof(Vector));
    if (builder->error)
        return;
    gpu_constants_fill((int32_t *)engine->staging.memory);
    const GpuCopy copy = {true, engine->staging.handle, engine->constants, .size = size};
    builder->error = gpu_copy(engine->gpu, QUEUE_COMPUTE, &copy);
}

static Error take_objects(GpuEngine *engine)
{
    const Plan *plan = engine->plan;
    Builder builder = {engine, OK};
    take_resources(&builder);
    for (int i = 0; plan->noise_samples && i < COUNT_OF(engine->sample_ring); i++)
        engine->sample_ring[i] =
            take_pinned(&builder, sizeof(NoiseSample) * plan->noise_samples * plan->planes);
    engine->handover = take_fence(&builder, false);
    for (int i = 0; i < COUNT_OF(engine->stopwatch); i++)
        engine->stopwatch[i] = take_fence(&builder, true);
    for (int i = 0; i < plan->pictures; i++)
        take_picture(&builder, &engine->pictures[i]);
    take_constants(&builder);
    return builder.error;
}

static void carve(GpuEngine *engine)
{
    const int objects = ENGINE_OBJECTS + engine->plan->pictures * PICTURE_OBJECTS;
    const size_t size = objects * (arena_cost(sizeof(Owned)) + arena_cost(1));
    arena_init(&engine->arena, region_take(&engine->region, size), size);
    engine->pictures = region_take(&engine->region, engine->plan->pictures * sizeof(GpuPicture));
}

static Error build(GpuEngine *engine)
{
    const Graph *graph = &engine->plan->graph;
    Error error = gpu_enter(engine->gpu);
    if (!error)
        error = graph_check(graph, GPU_KERNELS, engine->gpu->device->host->reason);
    for (int i = 0; !error && i < graph->pass_count; i++)
        error = gpu_prepare(engine->gpu, graph->passes[i].kernel);
    carve(engine);
    if (error || (error = region_commit(&engine->region)))
        return error;
    carve(engine);
    return take_objects(engine);
}

Error gpu_engine_compile(Engine **result, Processor *processor, const Plan *plan)
{
    GpuEngine *engine = malloc(sizeof(*engine));
    if (!engine)
        return ERROR_MEMORY;
    *engine = (GpuEngine){
        .base.backend = processor->backend,
        .plan = plan,
        .gpu = &((GpuProcessor *)processor)->gpu,
    };
    const Error error = build(engine);
    gpu_leave(engine->gpu);
    if (error)
        gpu_engine_release(&engine->base);
    else
        *result = &engine->base;
    return error;
}

void gpu_engine_release(Engine *base)
{
    GpuEngine *engine = (GpuEngine *)base;
    gpu_settle(engine->gpu);
    arena_reset(&engine->arena);
    gpu_leave(engine->gpu);
    region_free(&engine->region);
    free(engine);
}

Error gpu_engine_restart(Engine *base)
{
    GpuEngine *engine = (GpuEngine *)base;
    Error error = gpu_enter(engine->gpu);
    FOR_EACH_RESOURCE (id, &engine->plan->graph)
        if (!error && engine->plan->graph.resources[id].kind == RESOURCE_SUMS)
            error = gpu_clear(engine->gpu, engine->placements[id].buffer);
    if (!error)
        error = gpu_finish(engine->gpu);
    gpu_leave(engine->gpu);
    engine->traffic.known = false;
    return error;
}

Picture *gpu_engine_picture(Engine *base, int index)
{
    return &((GpuEngine *)base)->pictures[index].base;
}
