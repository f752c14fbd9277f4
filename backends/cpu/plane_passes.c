/* The passes over one picture that come before its tubes and after them. */
#include <string.h>

#include "backends/cpu/engine.h"
#include "kernels/cpu/tubes/aggregate.h"
#include "kernels/cpu/tubes/cells.h"

static void pack_job(const Work *work, int y)
{
    const Surface *plane = work_input(work, RESOURCE_PLANE, work->job->anchor);
    memcpy(surface_at(work_output(work, RESOURCE_PACKED, work->job->anchor), 0, y),
           surface_at(plane, 0, y), (size_t)plane->width * element_size(plane->element));
}

void cpu_pack(Work *work)
{
    cpu_for_rows(work, work_shape(work)->height, work_shape(work)->width, pack_job);
}

static void cells_job(const Work *work, int row)
{
    cells_row(&work->engine->dsp, work_output(work, RESOURCE_CELLS, 0),
              work_input(work, RESOURCE_PLANE, 0), work_shape(work)->depth, row);
}

void cpu_cells(Work *work)
{
    const Surface *cells = work_output(work, RESOURCE_CELLS, 0);
    cpu_for_rows(work, cells->height, 8 * cells->width, cells_job);
}

static void backdrop_job(const Work *work, int row)
{
    backdrop_row(work_output(work, RESOURCE_BACKDROP, 0), work_input(work, RESOURCE_CELLS, 0), row);
}

void cpu_backdrop(Work *work)
{
    const Surface *cells = work_input(work, RESOURCE_CELLS, 0);
    cpu_for_rows(work, cells->height, 8 * cells->width, backdrop_job);
}

static void reduce_job(const Work *work, int y)
{
    reduce_row(work_output(work, RESOURCE_REDUCED, 0), work_input(work, RESOURCE_PLANE, 0),
               &work->engine->plan->shapes[1], y);
}

void cpu_reduce(Work *work)
{
    const Surface *reduced = work_output(work, RESOURCE_REDUCED, 0);
    cpu_for_rows(work, reduced->height, reduced->width, reduce_job);
}

/* Rows are resolved in pieces, so that the sums of the next can come from memory meanwhile. */
#define PIECE 64

/* Has SUM_FULL set if any of the sums is full, or with `bias` 1 if any is full or zero. */
static ALWAYS_INLINE uint32_t mark_sums(const Surface *sums, int x, int y, int columns,
                                        uint32_t bias)
{
    uint32_t marks[BLOCK] = {0}, any = 0;
    for (const int end = imin(y + BLOCK, sums->height); y < end; y++) {
        const uint32_t *row = sums_at(sums, x, y);
        __builtin_prefetch(row + 2 * PIECE, 0, 2);
        for (int i = 0; i < columns; i++)
            marks[i] |= row[i] | (row[i] - bias);
    }
    for (int i = 0; i < BLOCK; i++)
        any |= marks[i];
    return any & SUM_FULL;
}

typedef struct Resolving {
    TubeSpan span;
    Surface sums, result;
    int amount;
} Resolving;

/* A cell's block may have been moved inside the plane, but fills only the cell's own holes. */
static void patch_cell(const Resolving *work, int column, int row)
{
    const TubeSpan *span = &work->span;
    const bool spoilt = mark_sums(&work->sums, column * BLOCK, row * BLOCK, BLOCK, 0);
    Tube tube;
    Cube noise;
    Spectrum spectrum;
    span->tracer->tubes(&tube, 1, span, &(Grid){.step = BLOCK}, column, row);
    tube_analyse(&spectrum, &noise, &tube, span);
    span->dsp->isolate_noise(&noise, NULL, &spectrum.gain);
    tube_synthesise(&spectrum, &tube, span);
    for (int y = row * BLOCK - tube.y[0]; y < BLOCK; y++) {
        uint32_t *sums = sums_at(&work->sums, tube.x[0], tube.y[0] + y);
        for (int x = column * BLOCK - tube.x[0]; x < BLOCK; x++)
            if (spoilt || !sums[x])
                sums[x] = (uint32_t)((SHARE_ONE << WEIGHT_SHIFT) + noise.at[0][y * BLOCK + x]);
    }
}

static void resolve_piece(const Resolving *work, int left, int right, int top, int bottom)
{
    for (int y = top; y < bottom; y += BLOCK)
        for (int x = left; x < right; x += BLOCK)
            if (x + BLOCK <= right ? mark_sums(&work->sums, x, y, BLOCK, 1)
                                   : mark_sums(&work->sums, x, y, right - x, 1))
                patch_cell(work, x / BLOCK, y / BLOCK);
    for (int y = top; y < bottom; y++) {
        __builtin_prefetch(surface_at(work->span.samples, left + 2 * PIECE, y));
        work->span.dsp->resolve_row(
            surface_at(&work->result, left, y), surface_at(work->span.samples, left, y),
            sums_at(&work->sums, left, y), right - left, work->span.shape.depth, work->amount);
    }
}

/* Cells that are cut short go with those before them, which their blocks reach into. */
static int end_of_piece(int start, int size, int limit)
{
    return start + size + BLOCK > limit ? limit : start + size;
}

static void resolve_job(void *context, int row)
{
    const Resolving *work = context;
    const PlaneShape *shape = &work->span.shape;
    const int top = row * BLOCK, bottom = end_of_piece(top, BLOCK, shape->height);
    for (int left = 0, right; left < shape->width; left = right) {
        right = end_of_piece(left, PIECE, shape->width);
        resolve_piece(work, left, right, top, bottom);
    }
}

void cpu_resolve(Work *work)
{
    const bool last = work->pass->writes[RESOURCE_PLANE];
    Resolving *resolving = IN_ROOM(Resolving, work);
    resolving->sums = *work_output(work, RESOURCE_SUMS, 0);
    resolving->result = *work_output(work, last ? RESOURCE_PLANE : RESOURCE_PILOT, 0);
    resolving->amount = last ? work->job->amounts[work->pass->index] : AMOUNT_ALL;
    cpu_tube_span(&resolving->span, work, &plain_recipe);
    work->batch = (Batch){resolve_job, resolving, .count = work_shape(work)->height / BLOCK};
}
