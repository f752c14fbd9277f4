/* The stages, once for all GPUs: engine.c has the memory, passes.c the launches, stages.c the
 * copies and fences around them. */
#ifndef BACKENDS_GPU_ENGINE_H
#define BACKENDS_GPU_ENGINE_H

#include "backends/gpu/constants.h"
#include "backends/gpu/gpu.h"
#include "base/arena.h"
#include "base/common.h"
#include "kernels/gpu/params.h"

/* Enough to keep the device busy while the host copies a frame in and another out. */
#define GPU_LAG 2

typedef struct GpuProcessor {
    Processor base;
    Gpu gpu;
} GpuProcessor;

typedef struct Pinned {
    Handle handle;
    uint8_t *memory;
} Pinned;

typedef struct GpuPicture {
    Picture base;
    Pinned pinned;       /* holds the planes, the matches and the noise */
    NoiseTable *noise;   /* by set and plane, for the jobs whose anchor it is */
    Handle done[STAGES]; /* fences, for the stages that have a result */
} GpuPicture;

/* Where a resource is. Those of the motion search share a buffer, for want of slots. */
typedef struct Placement {
    Handle buffer;
    int start;        /* in words */
    ResourceId owner; /* the first resource of that buffer */
} Placement;

/* What the launches since the last barrier have done, by the owner of a buffer. */
typedef struct Traffic {
    bool known; /* not after a copy, nor at the start */
    bool read[MAX_RESOURCES], written[MAX_RESOURCES];
} Traffic;

typedef struct GpuEngine {
    Engine base;
    const Plan *plan;
    Gpu *gpu;
    Region region;
    Arena arena; /* releases every handle below */

    GpuPicture *pictures;
    Placement placements[MAX_RESOURCES];
    Traffic traffic;
    Handle constants;
    Pinned staging;                  /* for the constants, and for read_vectors() */
    Pinned sample_ring[GPU_LAG + 1]; /* each with room for all planes */
    Handle handover;                 /* from one queue to the next */
    Handle stopwatch[2];

    NoiseTable noise[NOISE_SETS][MAX_PLANES]; /* as they are in `constants` */
} GpuEngine;

Error gpu_engine_compile(Engine **result, Processor *processor, const Plan *plan);
void gpu_engine_release(Engine *base);
Error gpu_engine_restart(Engine *base);
Picture *gpu_engine_picture(Engine *base, int index);

Error gpu_engine_run(Engine *base, const StageJob *job);
Error gpu_engine_wait(Engine *base, Picture *picture, Stage stage);
Error gpu_engine_read_vectors(Engine *base, Picture *picture, int direction, Vector *vectors);

#define NO_BUFFER (-1)
int gpu_slot_of(ResourceKind kind);

Error gpu_pass_launch(GpuEngine *engine, const Pass *pass, const StageJob *job);

static inline size_t gpu_cells(const Plan *plan, int level)
{
    return (size_t)plan->pyramid[level].columns * plan->pyramid[level].rows;
}

/* The words of a row, and of a layer. Only a pyramid has a border. */
static inline int gpu_pitch(const Resource *resource)
{
    const int words = ceil_div(resource->width, (int)sizeof(uint32_t) >> resource->element);
    return resource->kind == RESOURCE_PYRAMID ? BORDER_LEFT + words + BORDER_RIGHT
           : resource->element <= ELEMENT_U16 ? (int)align_up(words, ROW_UNIT)
                                              : words;
}

/* Luma is needed even if it is not filtered, since motion and brightness come from it. */
static inline bool gpu_has_plane(const Plan *plan, int plane)
{
    return plane == 0 || plan->filtered[plane];
}

static inline size_t gpu_layer_words(const Resource *resource)
{
    return (size_t)gpu_pitch(resource) *
           (resource->height + (resource->kind == RESOURCE_PYRAMID ? 2 * BORDER_ROWS : 0));
}

/* The word of its buffer at which a layer of a picture's copy starts. */
static inline int gpu_word_of(const GpuEngine *engine, ResourceId id, const Picture *picture,
                              int layer)
{
    const Resource *resource = &engine->plan->graph.resources[id];
    return engine->placements[id].start +
           (resource_copy_of(resource, picture->sequence) * resource->layers + layer) *
               (int)gpu_layer_words(resource);
}

#endif
