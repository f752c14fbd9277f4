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
    Pinned pinned;               /* holds the planes, the matches and the noise */
    NoiseTable *noise;           /* by set and plane, for the jobs whose anchor it is */
    Handle surfaces[MAX_PLANES]; /* of the planes that a kernel reads */
    Handle done[STAGES];         /* fences, for the stages that have a result */
} GpuPicture;

/* What tubes read and write of one plane: buffers with a slot for each Picture.sequence in use. */
typedef struct Rings {
    Handle samples, pilots, cells, backdrops;
    Handle sums[MAX_ROUNDS];
} Rings;

typedef struct GpuEngine {
    Engine base;
    const Plan *plan;
    Gpu *gpu;
    Region region;
    Arena arena; /* releases every handle below */

    GpuPicture *pictures;
    Handle constants, pyramids, vectors, matches, samples, paths, reduced;
    Handle layers; /* of non-local means; the planes take turns at them */
    Rings rings[MAX_PLANES];
    Pinned staging;                  /* for the constants, and for read_vectors() */
    Pinned sample_ring[GPU_LAG + 1]; /* each with room for all planes */
    Handle handover;                 /* from one queue to the next */
    Handle stopwatch[2];

    /* Where things are in `pyramids` and `vectors`. The pictures' own vectors come first, in a
     * ring by Picture.sequence. */
    PackedLevel levels[2][MAX_LEVELS]; /* by the parity of Picture.sequence */
    FieldPair found[MAX_LEVELS], medians[MAX_LEVELS];
    int fits;

    int64_t measurements;
    NoiseTable noise[NOISE_SETS][MAX_PLANES]; /* as they are in `constants` */
} GpuEngine;

Error gpu_engine_compile(Engine **result, Processor *processor, const Plan *plan);
void gpu_engine_release(Engine *base);
Picture *gpu_engine_picture(Engine *base, int index);

Error gpu_engine_run(Engine *base, const StageJob *job);
Error gpu_engine_wait(Engine *base, Picture *picture, Stage stage);
Error gpu_engine_read_vectors(Engine *base, Picture *picture, int direction, Vector *vectors);

/* An error that names the pass if there is no kernel for it. */
Error gpu_pass_prepare(GpuEngine *engine, const Pass *pass);
Error gpu_pass_launch(GpuEngine *engine, const Pass *pass, const StageJob *job);

static inline size_t gpu_cells(const Plan *plan, int level)
{
    return (size_t)plan->pyramid[level].columns * plan->pyramid[level].rows;
}

static inline int gpu_row_words(const PlaneShape *shape)
{
    return ceil_div(shape->width * element_size(sample_element(shape->depth)), sizeof(uint32_t));
}

static inline bool gpu_is_last_round(const Plan *plan, const StageJob *job)
{
    return job->round + 1 == plan->round_count;
}

/* The word at which a picture's vectors start. */
static inline int gpu_field(const Plan *plan, const Picture *picture, int direction)
{
    return (int)((picture->sequence % plan->pictures * DIRECTIONS + direction) *
                 gpu_cells(plan, 0));
}

#endif
