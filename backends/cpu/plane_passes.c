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

/* At the right edge it reads the rows' padding, which costs no more than a needless tube. */
static bool has_hole(const SumsAt *sums, int rows)
{
    uint16_t holes[BLOCK] = {0};
    for (int y = 0; y < rows; y++)
        for (int x = 0; x < BLOCK; x++)
            holes[x] |= (uint16_t)(sums->weight[y * sums->weight_stride + x] + 1) < 2;
    uint16_t any = 0;
    for (int x = 0; x < BLOCK; x++)
        any |= holes[x];
    return any;
}

typedef struct Patching {
    TubeSpan span;
    Sums sums;
} Patching;

/* A cell's block may have been moved inside the plane, but fills only the cell's own holes. */
static void patch_cell(const Patching *patching, int column, int row)
{
    Tube tube;
    Cube noise;
    Spectrum spectrum;
    tubes_trace(&tube, 1, &patching->span, &(Grid){.step = BLOCK}, column, row);
    tube_analyse(&spectrum, &noise, &tube, &patching->span);
    patching->span.dsp->isolate_noise(&noise, NULL, &spectrum.gain);
    tube_synthesise(&spectrum, &tube, &patching->span);
    for (int y = row * BLOCK - tube.y[0]; y < BLOCK; y++) {
        const SumsAt sums = sums_at(&patching->sums, tube.x[0], tube.y[0] + y);
        for (int x = column * BLOCK - tube.x[0]; x < BLOCK; x++) {
            const bool hole = is_hole(sums.weight[x]);
            sums.removed[x] = hole ? (uint32_t)noise.at[0][y * BLOCK + x] : sums.removed[x];
            sums.weight[x] = hole ? 1 : sums.weight[x];
        }
    }
}

static void patch_job(void *context, int row)
{
    const Patching *patching = context;
    const PlaneShape *shape = &patching->span.shape;
    const int rows = imin(shape->height - row * BLOCK, BLOCK);
    SumsAt sums = sums_at(&patching->sums, 0, row * BLOCK);
    for (int column = 0; column * BLOCK < shape->width; column++, sums.weight += BLOCK)
        if (has_hole(&sums, rows))
            patch_cell(patching, column, row);
}

void cpu_patch(Work *work)
{
    Patching *patching = IN_ROOM(Patching, work);
    patching->sums = work_sums(work, 0);
    cpu_tube_span(&patching->span, work, &plain_recipe);
    work->batch = (Batch){patch_job, patching, .count = ceil_div(work_shape(work)->height, BLOCK)};
}

static void resolve_job(const Work *work, int y)
{
    const Surface *plane = work_input(work, RESOURCE_PLANE, 0);
    const bool last = work->pass->writes[RESOURCE_PLANE];
    const Sums sums = work_sums(work, 0);
    const SumsAt at = sums_at(&sums, 0, y);
    work->engine->dsp.resolve_row(
        surface_at(last ? plane : work_output(work, RESOURCE_PILOT, 0), 0, y),
        surface_at(plane, 0, y), &at, plane->width, work_shape(work)->depth,
        last ? work->engine->plan->amounts[work->pass->index] : AMOUNT_ALL);
}

void cpu_resolve(Work *work)
{
    cpu_for_rows(work, work_shape(work)->height, 2 * work_shape(work)->width, resolve_job);
}
