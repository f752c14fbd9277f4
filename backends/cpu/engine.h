/* The CPU back end's memory and passes. */
#ifndef BACKENDS_CPU_ENGINE_H
#define BACKENDS_CPU_ENGINE_H

#include <pthread.h>

#include "backends/backend.h"
#include "kernels/cpu/motion_dsp.h"
#include "kernels/cpu/tube.h"

typedef struct CpuPicture {
    Picture base;
    Surface vectors[DIRECTIONS];
} CpuPicture;

/* Integer sums do not depend on their order, so threads only have to take turns. */
#define STRIPE_ROWS 16

typedef struct StripeLock {
    _Alignas(64) pthread_mutex_t mutex;
} StripeLock;

typedef struct Sums {
    Surface surface;
    StripeLock *locks; /* one for every STRIPE_ROWS */
} Sums;

typedef struct CpuEngine {
    Engine base;
    const Plan *plan;
    Pool *pool;
    Dsp dsp;
    MotionDsp motion_dsp;
    Region region;

    Tables *tables;
    CpuPicture *pictures;
    Surface pyramids[2][MAX_LEVELS]; /* by the parity of Picture.sequence */
    Surface fits[DIRECTIONS];        /* FIT_PARTS rows for each row of cells, of any level */
    Surface found[DIRECTIONS][MAX_LEVELS];
    Surface vectors[DIRECTIONS][MAX_LEVELS]; /* level 0 is in the pictures */
    CellMatch *matches;
    NoiseSample *samples[MAX_PLANES];
    Sums sums[TUBE_MAX][MAX_PLANES]; /* by Picture.sequence */
} CpuEngine;

/* One pass of one job. `index` is the plane or level that it writes. */
typedef struct Work {
    CpuEngine *engine;
    const Job *job;
    int index;
} Work;

typedef void CpuPass(Work *work);
CpuPass cpu_blur, cpu_halve, cpu_search, cpu_spread, cpu_solve, cpu_median, cpu_invert, cpu_match;
CpuPass cpu_measure, cpu_tubes, cpu_resolve;

/* Calls row(work, y) for every row, in bands big enough to be worth a thread. `cost` is roughly
 * the cycles that a row takes. */
void cpu_for_rows(Work *work, int rows, int cost, void (*row)(const Work *work, int y));

/* The plane `work->index` of the job's pictures, for tracing tubes. */
void cpu_tube_span(TubeSpan *span, const Work *work);

static inline CpuPicture *work_picture(const Work *work, int i)
{
    return (CpuPicture *)work->job->pictures[i];
}

#endif
