#include "backends/cpu/engine.h"

#include <limits.h>

#include "base/common.h"
#include "kernels/cpu/aggregate.h"

#define TUBES_PER_JOB 128
/* Neighbouring tubes are added together, to share the locks. Their cubes fit the first cache. */
#define RUN 8

typedef struct TubeWork {
    const CpuEngine *engine;
    int plane;
    TubeSpan span;
    const NoiseTable *noise;
    const Sums *sums[TUBE_MAX];
} TubeWork;

typedef struct Run {
    Cube removed[RUN];
    Tube tubes[RUN];
    float weights[RUN];
    int count;
} Run;

static const Sums *sums_of(const Work *work, int picture)
{
    const CpuEngine *engine = work->engine;
    const int64_t slot = work->job->pictures[picture]->sequence % engine->plan->tube_length;
    return &engine->sums[slot][work->index];
}

void cpu_tube_span(TubeSpan *span, const Work *work)
{
    span->shape = work->engine->plan->shapes[work->index];
    span->grid = work->job->grids[work->index];
    span->length = work->job->count;
    span->anchor_luma = work->job->pictures[span->grid.anchor]->planes[0];
    for (int t = 0; t < span->length; t++) {
        const CpuPicture *picture = work_picture(work, t);
        span->samples[t] = picture->base.planes[work->index];
        span->forward[t] = picture->vectors[FORWARD];
        span->backward[t] = picture->vectors[BACKWARD];
    }
}

static int job_end(const TubeWork *work, int job)
{
    return imin((job + 1) * TUBES_PER_JOB, work->span.grid.columns * work->span.grid.rows);
}

static void for_tubes(const Work *work, PoolJob *job)
{
    TubeWork tubes = {.engine = work->engine, .plane = work->index};
    cpu_tube_span(&tubes.span, work);
    if (work->job->noise)
        tubes.noise = &work->job->noise[work->index];
    for (int t = 0; t < tubes.span.length; t++)
        tubes.sums[t] = sums_of(work, t);
    const int count = tubes.span.grid.columns * tubes.span.grid.rows;
    pool_run(work->engine->pool, ceil_div(count, TUBES_PER_JOB), job, &tubes);
}

static void measure_job(void *context, int job)
{
    const TubeWork *work = context;
    const CpuEngine *engine = work->engine;
    for (int i = job * TUBES_PER_JOB; i < job_end(work, job); i++) {
        Tube tube;
        Cube cube;
        tube_trace(&tube, &work->span, i);
        engine->dsp.transform(&cube, &tube.blocks, engine->tables);
        tube_measure(&engine->samples[work->plane][i], &tube, &cube);
    }
}

void cpu_measure(Work *work)
{
    for_tubes(work, measure_job);
}

/* A run reads more rows than the processor's own prefetcher can follow. Unless these are inlined,
 * GCC takes them for functions without effect and drops the calls. */
static ALWAYS_INLINE void prefetch_sums(const TubeWork *work, const Tube *tube, int first, int end)
{
    for (int t = first; t < end; t++) {
        const Surface *sums = &work->sums[t]->surface;
        const uint8_t *row = surface_at(sums, tube->x[t] + BLOCK - 1, tube->y[t]);
#pragma GCC unroll 8
        for (int y = 0; y < BLOCK; y++)
            __builtin_prefetch(row + y * sums->stride, 1, 2);
    }
}

static ALWAYS_INLINE void prefetch_samples(const TubeBlocks *blocks, int t)
{
    const uint8_t *row = (const uint8_t *)blocks->samples[t] + CACHE_LINE + CACHE_LINE / 2;
#pragma GCC unroll 8
    for (int y = 0; y < BLOCK; y++)
        __builtin_prefetch(row + y * blocks->stride);
}

static void filter_run(Run *run, const TubeWork *work)
{
    const Dsp *dsp = &work->engine->dsp;
    const Tables *tables = work->engine->tables;
    const int length = work->span.length;
    for (int i = 0; i < run->count; i++) {
        const Tube *tube = &run->tubes[i];
        Cube *cube = &run->removed[i];
        prefetch_samples(&tube->blocks, i & (length - 1));
        prefetch_sums(work, tube, 0, length / 4);
        dsp->transform(cube, &tube->blocks, tables);
        prefetch_sums(work, tube, length / 4, length * 5 / 8);
        run->weights[i] =
            tube_weight(dsp->isolate_noise(cube, length, &gain_models[tube_kind(length)],
                                           work->noise, 1 / tube_noise_level(tube, work->noise)));
        prefetch_sums(work, tube, length * 5 / 8, length);
        dsp->invert(cube, &tube->blocks, tables);
    }
}

static void add_run(const Run *run, const TubeWork *work, int t)
{
    const Sums *sums = work->sums[t];
    const float scale = removed_scale(work->span.shape.depth);
    int top = INT_MAX, bottom = 0;
    for (int i = 0; i < run->count; i++) {
        top = imin(top, run->tubes[i].y[t]);
        bottom = imax(bottom, run->tubes[i].y[t] + BLOCK - 1);
    }

    for (int stripe = top / STRIPE_ROWS; stripe <= bottom / STRIPE_ROWS; stripe++)
        pthread_mutex_lock(&sums->locks[stripe].mutex);
    for (int i = 0; i < run->count; i++) {
        const Tube *tube = &run->tubes[i];
        if (tube->counted >> t & 1)
            work->engine->dsp.accumulate(surface_at(&sums->surface, tube->x[t], tube->y[t]),
                                         sums->surface.stride, run->removed[i].at[t], scale,
                                         run->weights[i], work->engine->tables);
    }
    for (int stripe = top / STRIPE_ROWS; stripe <= bottom / STRIPE_ROWS; stripe++)
        pthread_mutex_unlock(&sums->locks[stripe].mutex);
}

static void tubes_job(void *context, int job)
{
    const TubeWork *work = context;
    const int end = job_end(work, job);
    Run run;
    for (int first = job * TUBES_PER_JOB; first < end; first += RUN) {
        run.count = imin(RUN, end - first);
        for (int i = 0; i < run.count; i++)
            tube_trace(&run.tubes[i], &work->span, first + i);
        filter_run(&run, work);
        for (int t = 0; t < work->span.length; t++)
            add_run(&run, work, t);
    }
}

void cpu_tubes(Work *work)
{
    for_tubes(work, tubes_job);
}

static void resolve_row(const Work *work, int y)
{
    const PlaneShape *shape = &work->engine->plan->shapes[work->index];
    work->engine->dsp.resolve_row(surface_at(&work->job->pictures[0]->planes[work->index], 0, y),
                                  surface_at(&sums_of(work, 0)->surface, 0, y), shape->width,
                                  shape->depth);
}

void cpu_resolve(Work *work)
{
    const PlaneShape *shape = &work->engine->plan->shapes[work->index];
    cpu_for_rows(work, shape->height, 2 * shape->width, resolve_row);
}
