/* The passes over a span of pictures. */
#include "backends/cpu/engine.h"

#include <limits.h>

#include "kernels/cpu/tubes/aggregate.h"

/* A job takes one tile of every grid, so that the grids share their way to and from memory. */
#define TILE_COLUMNS (32 * TUBE_RUN)
/* Cache lines that one row of a run takes, in the sums and the samples. */
#define LINES_PER_ROW (4 + 2 + 2)

typedef struct TubeWork {
    const CpuEngine *engine;
    TubeSpan span;
    const Grid *grids;
    NoiseSample *samples;
    Sums sums[TUBE_MAX];
    StripeLock *locks[TUBE_MAX];
    int weight_limit;
    int tile_columns;
    int lowest; /* the grid that starts here meets new rows first */
} TubeWork;

/* Neighbouring tubes are added together, to share the locks. */
typedef struct Run {
    Cube removed[TUBE_RUN];
    uint16_t shares[TUBE_RUN][BLOCK_AREA];
    Tube tubes[TUBE_RUN];
    int count;
} Run;

static Surface input_if_any(const Work *work, ResourceKind kind, int t, int layer)
{
    return work->pass->reads[kind] ? work_input(work, kind, t)[layer] : (Surface){0};
}

void cpu_tube_span(TubeSpan *span, const Work *work, const Recipe *recipe)
{
    const CpuEngine *engine = work->engine;
    const int plane = work->pass->index;
    span->dsp = &engine->dsp;
    span->tables = engine->tables;
    span->recipe = recipe;
    span->noise = work->noise;
    span->shape = engine->plan->shapes[plane];
    span->length = work->job->count;
    for (int t = 0; t < span->length; t++) {
        span->samples[t] = *work_input(work, RESOURCE_PLANE, t);
        span->luma_cells[t] = *work_input(work, RESOURCE_CELLS, t);
        span->guides[t] = input_if_any(
            work, recipe->guide == GUIDE_LUMA ? RESOURCE_REDUCED : RESOURCE_PILOT, t, 0);
        span->backdrops[t] = input_if_any(work, RESOURCE_BACKDROP, t, 0);
        for (int direction = 0; direction < DIRECTIONS; direction++)
            span->vectors[direction][t] = input_if_any(work, RESOURCE_VECTORS, t, direction);
    }
}

static void measure_row(void *context, int row)
{
    const TubeWork *work = context;
    const Grid *grid = work->grids;
    for (int column = 0; column < grid->columns; column += TUBE_RUN) {
        Tube tubes[TUBE_RUN];
        const int count = imin(TUBE_RUN, grid->columns - column);
        tubes_trace(tubes, count, &work->span, grid, column, row);
        for (int i = 0; i < count; i++)
            tube_measure(&work->samples[row * grid->columns + column + i], &tubes[i], &work->span);
    }
}

void cpu_measure(Work *work)
{
    TubeWork *tubes = IN_ROOM(TubeWork, work);
    *tubes = (TubeWork){
        .grids = work->job->grids[work->pass->index],
        .samples = surface_at(work_output(work, RESOURCE_SAMPLES, 0), 0, 0),
    };
    cpu_tube_span(&tubes->span, work, &plain_recipe);
    work->batch = (Batch){measure_row, tubes, .count = tubes->grids->rows};
}

/*
 * A run reads more rows than the processor's own prefetcher can follow, and a burst of prefetches
 * stalls. So the runs of one tile column fetch the next one's lines, a few between any two kernels.
 */
typedef struct Prefetcher {
    const uint8_t *lines[TUBE_MAX * LINES_PER_ROW];
    ptrdiff_t strides[TUBE_MAX * LINES_PER_ROW];
    int left, portion;
} Prefetcher;

static void plan_prefetches(Prefetcher *out, const TubeWork *work, const Tube *tube, int down)
{
    out->left = 0;
    for (int t = 0; t < work->span.length; t++) {
        const Surface *surfaces[] = {&work->sums[t].removed, &work->sums[t].weight,
                                     &work->span.samples[t]};
        for (int i = 0; i < COUNT_OF(surfaces); i++) {
            const uint8_t *ahead =
                surface_at(surfaces[i], tube->x[t] + (2 * TUBE_RUN + 1) * BLOCK, tube->y[t] + down);
            for (int line = 0; line < element_size(surfaces[i]->element); line++) {
                out->lines[out->left] = ahead - (ptrdiff_t)line * CACHE_LINE;
                out->strides[out->left++] = surfaces[i]->stride;
            }
        }
    }
    out->portion = ceil_div(out->left, 3 * TUBE_RUN * work->span.recipe->grids);
}

static ALWAYS_INLINE void prefetch_some(Prefetcher *prefetcher)
{
    for (int i = 0; i < prefetcher->portion && prefetcher->left; i++) {
        const uint8_t *line = prefetcher->lines[--prefetcher->left];
#pragma GCC unroll 8
        for (int y = 0; y < BLOCK; y++)
            __builtin_prefetch(line + y * prefetcher->strides[prefetcher->left], 0, 2);
    }
}

static void lock_rows(StripeLock *locks, int top, int bottom, int (*operate)(pthread_mutex_t *))
{
    for (int stripe = top / STRIPE_ROWS; stripe <= bottom / STRIPE_ROWS; stripe++)
        operate(&locks[stripe].mutex);
}

static void add_run(const Run *run, const TubeWork *work, int t)
{
    const Sums *sums = &work->sums[t];
    int top = INT_MAX, bottom = 0;
    for (int i = 0; work->engine->threaded && i < run->count; i++) {
        top = imin(top, run->tubes[i].y[t]);
        bottom = imax(bottom, run->tubes[i].y[t] + BLOCK - 1);
    }

    lock_rows(work->locks[t], top, bottom, pthread_mutex_lock);
    for (int i = 0; i < run->count; i++) {
        const Tube *tube = &run->tubes[i];
        const SumsAt at = sums_at(sums, tube->x[t], tube->y[t]);
        if (tube->counted >> t & 1)
            work->span.dsp->accumulate(&at, run->removed[i].at[t], run->shares[i]);
    }
    lock_rows(work->locks[t], top, bottom, pthread_mutex_unlock);
}

static void filter_run(Run *run, const TubeWork *work, Prefetcher *prefetcher)
{
    const TubeSpan *span = &work->span;
    for (int i = 0; i < run->count; i++) {
        Spectrum spectrum;
        prefetch_some(prefetcher);
        tube_analyse(&spectrum, &run->removed[i], &run->tubes[i], span);
        prefetch_some(prefetcher);
        const int kept = span->dsp->isolate_noise(spectrum.cube, spectrum.guide, &spectrum.gain);
        tube_shares(run->shares[i], kept, work->weight_limit, span->tables);
        prefetch_some(prefetcher);
        tube_synthesise(&spectrum, &run->tubes[i], span);
    }
    for (int t = 0; t < span->length; t++)
        add_run(run, work, t);
}

static void filter_tile(void *context, int tile)
{
    const TubeWork *work = context;
    const int left = tile % work->tile_columns * TILE_COLUMNS, row = tile / work->tile_columns;
    const Grid *end = work->grids + work->span.recipe->grids;
    Prefetcher prefetcher = {0};
    Run run;
    for (int column = left; column < left + TILE_COLUMNS; column += TUBE_RUN) {
        for (const Grid *grid = work->grids; grid < end; grid++) {
            run.count = imin(TUBE_RUN, grid->columns - column);
            if (row >= grid->rows || run.count <= 0)
                continue;
            tubes_trace(run.tubes, run.count, &work->span, grid, column, row);
            if (grid == work->grids)
                plan_prefetches(&prefetcher, work, run.tubes, work->lowest - grid->y);
            filter_run(&run, work, &prefetcher);
        }
    }
}

void cpu_tubes(Work *work)
{
    const Round *round = &work->engine->plan->rounds[work->job->round];
    const PlaneShape *shape = work_shape(work);
    /* A grid starts up to a block outside the plane. */
    const int columns = ceil_div(shape->width, BLOCK) + 1,
              rows = ceil_div(shape->height, BLOCK) + 1;
    TubeWork *tubes = IN_ROOM(TubeWork, work);
    *tubes = (TubeWork){
        .engine = work->engine,
        .grids = work->job->grids[work->pass->index],
        .weight_limit = round_weight_limit(round, work->pass->index),
        .lowest = -BLOCK,
        .tile_columns = ceil_div(columns, TILE_COLUMNS),
    };
    cpu_tube_span(&tubes->span, work, round_recipe(round, work->pass->index));
    const ResourceId sums = work->pass->writes[RESOURCE_SUMS];
    for (int t = 0; t < tubes->span.length; t++) {
        tubes->sums[t] = work_sums(work, t);
        tubes->locks[t] =
            work->engine
                ->locks[sums][work->job->pictures[t]->sequence % work->engine->copies[sums]];
    }
    for (int i = 0; i < tubes->span.recipe->grids; i++)
        tubes->lowest = imax(tubes->lowest, tubes->grids[i].y);
    work->batch = (Batch){filter_tile, tubes, .count = tubes->tile_columns * rows};
}
