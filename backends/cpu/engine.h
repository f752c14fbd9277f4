/* The CPU back end's memory and passes. */
#ifndef BACKENDS_CPU_ENGINE_H
#define BACKENDS_CPU_ENGINE_H

#include <pthread.h>

#include "backends/backend.h"
#include "kernels/cpu/motion_dsp.h"
#include "kernels/cpu/nlmeans.h"
#include "kernels/cpu/tube.h"

typedef struct CpuPicture {
    Picture base;
    Surface vectors[DIRECTIONS];
    Surface cells[MAX_PLANES], backdrops[MAX_PLANES];
    Surface reduced, pilots[MAX_PLANES];
} CpuPicture;

/* Integer sums do not depend on their order, so threads only have to take turns. */
#define STRIPE_ROWS 16

typedef struct StripeLock {
    _Alignas(64) pthread_mutex_t mutex;
} StripeLock;

typedef struct Sums {
    Surface removed, weight;
    StripeLock *locks; /* one for every STRIPE_ROWS */
} Sums;

typedef struct CpuEngine {
    Engine base;
    const Plan *plan;
    Pool *pool;
    bool threaded;
    Dsp dsp;
    MotionDsp motion_dsp;
    NlmeansDsp nlmeans_dsp;
    Region region;

    Tables *tables;
    CpuPicture *pictures;
    Surface pyramids[2][MAX_LEVELS]; /* by the parity of Picture.sequence */
    Surface fits[DIRECTIONS];        /* FIT_PARTS rows for each row of cells, of any level */
    Surface found[DIRECTIONS][MAX_LEVELS];
    Surface vectors[DIRECTIONS][MAX_LEVELS]; /* level 0 is in the pictures */
    CellMatch *matches;
    NoiseSample *samples[MAX_PLANES];
    Sums sums[MAX_ROUNDS][TUBE_MAX][MAX_PLANES]; /* by Picture.sequence */

    /* For non-local means. The planes take turns at the layers, which have luma's size. */
    Surface originals[MAX_TEMPORAL_RADIUS + 1][MAX_PLANES]; /* by Picture.sequence */
    Layer layers[SPAN_MAX];
    Surface scales;
} CpuEngine;

/* One pass of one job. `index` is the plane or level that it writes. */
typedef struct Work {
    CpuEngine *engine;
    const StageJob *job;
    int index;
} Work;

typedef void CpuPass(Work *work);
CpuPass cpu_blur, cpu_halve, cpu_search, cpu_spread, cpu_solve, cpu_median, cpu_invert, cpu_match;
CpuPass cpu_cells, cpu_backdrop, cpu_reduce, cpu_measure;
CpuPass cpu_tubes, cpu_patch, cpu_resolve;
CpuPass cpu_warp, cpu_nlmeans;

/* Calls row(work, y) for every row, in bands big enough to be worth a thread. `cost` is roughly
 * the cycles that a row takes. */
void cpu_for_rows(Work *work, int rows, int cost, void (*row)(const Work *work, int y));

/* The plane `work->index` of the job's pictures, for tubes of this recipe. */
void cpu_tube_span(TubeSpan *span, const Work *work, const Recipe *recipe);

static inline CpuPicture *work_picture(const Work *work, int i)
{
    return (CpuPicture *)work->job->pictures[i];
}

static inline const Sums *work_sums(const Work *work, int i)
{
    const int round = work->job->round;
    const int64_t slot =
        work->job->pictures[i]->sequence % work->engine->plan->rounds[round].length;
    return &work->engine->sums[round][slot][work->index];
}

static inline SumsAt sums_at(const Sums *sums, int x, int y)
{
    return (SumsAt){
        (uint32_t *)(sums->removed.data + y * sums->removed.stride) + x,
        (uint16_t *)(sums->weight.data + y * sums->weight.stride) + x,
        sums->removed.stride >> ELEMENT_U32,
        sums->weight.stride >> ELEMENT_U16,
    };
}

#endif
