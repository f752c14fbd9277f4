/* The passes over a span of pictures. */
#include "backends/cpu/engine.h"

#include <limits.h>

#include "kernels/cpu/aggregate.h"

/* A job takes one tile of every grid, so that the grids share their way to and from memory. */
#define TILE_COLUMNS (16 * TUBE_RUN)
#define TILE_ROWS    1

typedef struct TubeWork {
    const CpuEngine *engine;
    TubeSpan span;
    const Grid *grids;
    NoiseSample *samples;
    const Sums *sums[TUBE_MAX];
    int weight_limit;
    int tile_columns;
} TubeWork;

/* Neighbouring tubes are added together, to share the locks. */
typedef struct Run {
    Cube removed[TUBE_RUN];
    uint16_t shares[TUBE_RUN][BLOCK_AREA];
    Tube tubes[TUBE_RUN];
    int count;
} Run;

void cpu_tube_span(TubeSpan *span, const Work *work, const Recipe *recipe)
{
    const CpuEngine *engine = work->engine;
    const int plane = work->index;
    span->dsp = &engine->dsp;
    span->tables = engine->tables;
    span->recipe = recipe;
    span->model = &gain_models[recipe->model];
    span->noise = work->job->noise ? &work->job->noise[plane] : NULL;
    span->shape = engine->plan->shapes[plane];
    span->length = work->job->count;
    for (int t = 0; t < span->length; t++) {
        const CpuPicture *picture = work_picture(work, t);
        span->samples[t] = picture->base.planes[plane];
        span->guides[t] = recipe->guide == GUIDE_LUMA ? picture->reduced : picture->pilots[plane];
        span->backdrops[t] = picture->backdrops[plane];
        span->luma_cells[t] = picture->cells[0];
        for (int direction = 0; direction < DIRECTIONS; direction++)
            span->vectors[direction][t] = picture->vectors[direction];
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
    TubeWork tubes = {
        .grids = work->job->grids[work->index],
        .samples = work->engine->samples[work->index],
    };
    cpu_tube_span(&tubes.span, work, &plain_recipe);
    pool_run(work->engine->pool, tubes.grids->rows, measure_row, &tubes);
}

/* A run reads more rows than the processor's own prefetcher can follow. Unless these are inlined,
 * GCC takes them for functions without effect and drops the calls. */
static ALWAYS_INLINE void prefetch_rows(const Surface *surface, int x, int y, int ahead)
{
    const uint8_t *row = (const uint8_t *)surface_at(surface, x, y) + ahead;
#pragma GCC unroll 8
    for (int i = 0; i < BLOCK; i++)
        __builtin_prefetch(row + i * surface->stride, 0, 2);
}

/* Each tube of a run fetches what the next run will need of some pictures. */
static ALWAYS_INLINE void prefetch_run(const TubeWork *work, const Tube *tube, int first)
{
    for (int t = first; t < work->span.length; t += TUBE_RUN) {
        const int x = tube->x[t] + (TUBE_RUN + 1) * BLOCK, y = tube->y[t];
        prefetch_rows(&work->span.samples[t], x, y, CACHE_LINE);
        for (int i = 0; i < 2; i++)
            prefetch_rows(&work->sums[t]->weight, x, y, (i + 1) * CACHE_LINE);
        for (int i = 0; i < 4; i++)
            prefetch_rows(&work->sums[t]->removed, x, y, (i + 1) * CACHE_LINE);
    }
}

static void lock_rows(const Sums *sums, int top, int bottom, int (*operate)(pthread_mutex_t *))
{
    for (int stripe = top / STRIPE_ROWS; stripe <= bottom / STRIPE_ROWS; stripe++)
        operate(&sums->locks[stripe].mutex);
}

static void add_run(const Run *run, const TubeWork *work, int t)
{
    const Sums *sums = work->sums[t];
    int top = INT_MAX, bottom = 0;
    for (int i = 0; work->engine->threaded && i < run->count; i++) {
        top = imin(top, run->tubes[i].y[t]);
        bottom = imax(bottom, run->tubes[i].y[t] + BLOCK - 1);
    }

    lock_rows(sums, top, bottom, pthread_mutex_lock);
    for (int i = 0; i < run->count; i++) {
        const Tube *tube = &run->tubes[i];
        const SumsAt at = sums_at(sums, tube->x[t], tube->y[t]);
        if (tube->counted >> t & 1)
            work->span.dsp->accumulate(&at, run->removed[i].at[t], run->shares[i]);
    }
    lock_rows(sums, top, bottom, pthread_mutex_unlock);
}

static void filter_run(const TubeWork *work, const Grid *grid, int column, int row)
{
    Run run;
    run.count = imin(TUBE_RUN, grid->columns - column);
    tubes_trace(run.tubes, run.count, &work->span, grid, column, row);
    for (int i = 0; i < run.count; i++) {
        if (grid == work->grids)
            prefetch_run(work, &run.tubes[0], i);
        tube_shares(run.shares[i], tube_filter(&run.removed[i], &run.tubes[i], &work->span),
                    work->weight_limit, work->span.tables);
    }
    for (int t = 0; t < work->span.length; t++)
        add_run(&run, work, t);
}

static void filter_tile(void *context, int tile)
{
    const TubeWork *work = context;
    const int left = tile % work->tile_columns * TILE_COLUMNS;
    const int top = tile / work->tile_columns * TILE_ROWS;
    const Grid *end = work->grids + work->span.recipe->grids;
    for (int row = top; row < top + TILE_ROWS; row++)
        for (int column = left; column < left + TILE_COLUMNS; column += TUBE_RUN)
            for (const Grid *grid = work->grids; grid < end; grid++)
                if (row < grid->rows && column < grid->columns)
                    filter_run(work, grid, column, row);
}

void cpu_tubes(Work *work)
{
    const Round *round = &work->engine->plan->rounds[work->job->round];
    const PlaneShape *shape = &work->engine->plan->shapes[work->index];
    /* A grid starts up to a block outside the plane. */
    const int columns = ceil_div(shape->width, BLOCK) + 1,
              rows = ceil_div(shape->height, BLOCK) + 1;
    TubeWork tubes = {
        .engine = work->engine,
        .grids = work->job->grids[work->index],
        .weight_limit = round_weight_limit(round, work->index),
        .tile_columns = ceil_div(columns, TILE_COLUMNS),
    };
    cpu_tube_span(&tubes.span, work, round_recipe(round, work->index));
    for (int t = 0; t < tubes.span.length; t++)
        tubes.sums[t] = work_sums(work, t);
    pool_run(work->engine->pool, tubes.tile_columns * ceil_div(rows, TILE_ROWS), filter_tile,
             &tubes);
}
