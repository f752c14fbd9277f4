/* The passes over a span of pictures. */
#include "backends/cpu/engine.h"

#include <limits.h>

#include "kernels/cpu/tubes/aggregate.h"

/* A job goes down a column of runs. It takes every grid in turn, so that they share their way to
 * and from memory, and the rows that one run begins are still in the cache for the next. */
#define TILE_ROWS 24
#define ABREAST   4 /* see filter_run() */

typedef struct TubeWork {
    const CpuEngine *engine;
    TubeSpan span;
    const Grid *grids;
    NoiseSample *samples;
    Surface sums[TUBE_MAX];
    AreaLock *locks[TUBE_MAX];
    int weight_limit;
    int tile_rows;
    int lowest; /* the grid that starts here meets new rows first */
} TubeWork;

/* Neighbouring tubes are added together, to share the locks. */
typedef struct Run {
    Cube removed[TUBE_RUN];
    Shares shares[TUBE_RUN];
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
    span->tracer = &engine->tracer;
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
        work->span.tracer->tubes(tubes, count, &work->span, grid, column, row);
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
 * stalls. So the runs at one place fetch a later one's lines, a few between any two kernels. That
 * is two rows on, since motion and tracking reach into the next.
 */
typedef struct Prefetcher {
    struct Rows {
        const uint8_t *first;
        ptrdiff_t stride;
        int bytes;
    } rows[3 * TUBE_MAX];
    int left, at, portion;
} Prefetcher;

/* Those under a run that starts at (x, y) of a plane with this subsampling. */
static ALWAYS_INLINE void prefetch_cells(const Surface *cells, int x, int y, int shift_x,
                                         int shift_y)
{
    const int bytes = TUBE_RUN << shift_x << cells->element;
    const uint8_t *row = surface_at(cells, (x << shift_x) / BLOCK, (y << shift_y) / BLOCK);
    for (int i = 0; i < 1 << shift_y; i++, row += cells->stride)
        for (int at = 0; at < bytes + CACHE_LINE; at += CACHE_LINE)
            __builtin_prefetch(row + imin(at, bytes), 0, 2);
}

/* For the run that starts `down` samples below this tube. */
static void plan_prefetches(Prefetcher *out, const TubeWork *work, const Tube *tube, int down)
{
    const TubeSpan *span = &work->span;
    const int shift_x = span->shape.shift_x, shift_y = span->shape.shift_y;
    const int rivals = span->recipe->track ? RIVAL_DISTANCE * BLOCK >> shift_y : 0;
    const int first = work->grids->anchor, last = work->grids[span->recipe->grids - 1].anchor;
    int count = 0, lines = 0;
    for (int t = span->length - 1; t >= 0; t--) {
        const int x = tube->x[t], y = tube->y[t] + down;
        const Surface *surfaces[] = {&work->sums[t], &span->samples[t], &span->guides[t]};
        for (int i = 0; i < COUNT_OF(surfaces) && surfaces[i]->data; i++) {
            const int bytes = TUBE_RUN * BLOCK << surfaces[i]->element;
            out->rows[count++] =
                (struct Rows){surface_at(surfaces[i], x, y), surfaces[i]->stride, bytes};
            lines += bytes / CACHE_LINE + 1;
        }
        prefetch_cells(&span->backdrops[t], x, y, 0, 0);
        if (t >= first && t <= last)
            prefetch_cells(&span->luma_cells[t], x, y, shift_x, shift_y);
        if (t >= first)
            prefetch_cells(&span->vectors[FORWARD][t], x, y + rivals, shift_x, shift_y);
        if (t <= last)
            prefetch_cells(&span->vectors[BACKWARD][t], x, y + rivals, shift_x, shift_y);
    }
    out->left = count;
    out->at = 0;
    out->portion = ceil_div(lines, 3 * TUBE_RUN * span->recipe->grids);
}

static ALWAYS_INLINE void prefetch_some(Prefetcher *prefetcher)
{
    for (int i = 0; i < prefetcher->portion && prefetcher->left; i++) {
        const struct Rows *rows = &prefetcher->rows[prefetcher->left - 1];
#pragma GCC unroll 8
        for (int y = 0; y < BLOCK; y++)
            __builtin_prefetch(rows->first + prefetcher->at + y * rows->stride, 0, 2);
        const bool done = prefetcher->at == rows->bytes;
        prefetcher->at = done ? 0 : prefetcher->at + CACHE_LINE;
        prefetcher->left -= done;
    }
}

/* Corners of blocks. */
typedef struct Bounds {
    int left, top, right, bottom;
} Bounds;

static void lock_areas(const TubeWork *work, int t, Bounds bounds,
                       int (*operate)(pthread_mutex_t *))
{
    const int columns = ceil_div(work->sums[t].width, AREA_COLUMNS);
    for (int row = bounds.top / AREA_ROWS; row <= (bounds.bottom + BLOCK - 1) / AREA_ROWS; row++)
        for (int column = bounds.left / AREA_COLUMNS;
             column <= (bounds.right + BLOCK - 1) / AREA_COLUMNS; column++)
            operate(&work->locks[t][row * columns + column].mutex);
}

static void add_run(const Run *run, const TubeWork *work, int t)
{
    const Surface *sums = &work->sums[t];
    Bounds bounds = {INT_MAX, INT_MAX, 0, 0};
    for (const Tube *tube = run->tubes; work->engine->threaded && tube < run->tubes + run->count;
         tube++)
        bounds = (Bounds){imin(bounds.left, tube->x[t]), imin(bounds.top, tube->y[t]),
                          imax(bounds.right, tube->x[t]), imax(bounds.bottom, tube->y[t])};

    lock_areas(work, t, bounds, pthread_mutex_lock);
    for (int i = 0; i < run->count; i++) {
        const Tube *tube = &run->tubes[i];
        if (tube->counted >> t & 1)
            work->span.dsp->accumulate(sums_at(sums, tube->x[t], tube->y[t]),
                                       sums->stride >> ELEMENT_U32, run->removed[i].at[t],
                                       &run->shares[i]);
    }
    lock_areas(work, t, bounds, pthread_mutex_unlock);
}

/* A few tubes take each step in turn, so that one's work hides the wait for another's result. */
static void filter_run(Run *run, const TubeWork *work, Prefetcher *prefetcher)
{
    const TubeSpan *span = &work->span;
    for (int first = 0; first < run->count; first += ABREAST) {
        const int count = imin(ABREAST, run->count - first);
        const Tube *tubes = &run->tubes[first];
        Spectrum spectra[ABREAST];
        int weights[ABREAST];
        for (int i = 0; i < count; i++) {
            prefetch_some(prefetcher);
            tube_analyse(&spectra[i], &run->removed[first + i], &tubes[i], span);
        }
        for (int i = 0; i < count; i++) {
            prefetch_some(prefetcher);
            const int kept =
                span->dsp->isolate_noise(spectra[i].cube, spectra[i].guide, &spectra[i].gain);
            weights[i] = tube_weight(kept, work->weight_limit);
        }
        for (int i = 0; i < count; i++) {
            prefetch_some(prefetcher);
            span->dsp->share(&run->shares[first + i], weights[i], span->tables);
            tube_synthesise(&spectra[i], &tubes[i], span);
        }
    }
    for (int t = 0; t < span->length; t++)
        add_run(run, work, t);
}

static void filter_tile(void *context, int tile)
{
    const TubeWork *work = context;
    const TubeSpan *span = &work->span;
    const int column = tile / work->tile_rows * TUBE_RUN, top = tile % work->tile_rows * TILE_ROWS;
    Prefetcher prefetcher = {0};
    Run run;
    for (int row = top; row < top + TILE_ROWS; row++) {
        for (const Grid *grid = work->grids; grid < work->grids + span->recipe->grids; grid++) {
            if (row >= grid->rows || column >= grid->columns)
                continue;
            run.count = imin(TUBE_RUN, grid->columns - column);
            span->tracer->tubes(run.tubes, run.count, span, grid, column, row);
            /* The tile below may be another thread's. */
            if (grid == work->grids && (row + 2 < top + TILE_ROWS || !work->engine->threaded))
                plan_prefetches(&prefetcher, work, run.tubes, work->lowest - grid->y + 2 * BLOCK);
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
        .weight_limit = round_weight_limit(round, work->pass->index, work->job->crowding),
        .lowest = -BLOCK,
        .tile_rows = ceil_div(rows, TILE_ROWS),
    };
    cpu_tube_span(&tubes->span, work, round_recipe(round, work->pass->index));
    const ResourceId sums = work->pass->writes[RESOURCE_SUMS];
    for (int t = 0; t < tubes->span.length; t++) {
        tubes->sums[t] = *work_output(work, RESOURCE_SUMS, t);
        tubes->locks[t] =
            work->engine->locks[sums][cpu_copy_of(work->engine, sums, work->job->pictures[t])];
    }
    for (int i = 0; i < tubes->span.recipe->grids; i++)
        tubes->lowest = imax(tubes->lowest, tubes->grids[i].y);
    work->batch =
        (Batch){filter_tile, tubes, .count = tubes->tile_rows * ceil_div(columns, TUBE_RUN)};
}
