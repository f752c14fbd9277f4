/* The passes over one picture that come before its tubes and after them. */
#include "backends/cpu/engine.h"
#include "kernels/cpu/aggregate.h"
#include "kernels/cpu/cells.h"

static const PlaneShape *shape_of(const Work *work)
{
    return &work->engine->plan->shapes[work->index];
}

static void cells_job(const Work *work, int row)
{
    const CpuPicture *picture = work_picture(work, 0);
    cells_row(&work->engine->dsp, &picture->cells[work->index], &picture->base.planes[work->index],
              shape_of(work)->depth, row);
}

void cpu_cells(Work *work)
{
    const Surface *cells = &work_picture(work, 0)->cells[work->index];
    cpu_for_rows(work, cells->height, 8 * cells->width, cells_job);
}

static void backdrop_job(const Work *work, int row)
{
    const CpuPicture *picture = work_picture(work, 0);
    backdrop_row(&picture->backdrops[work->index], &picture->cells[work->index], row);
}

void cpu_backdrop(Work *work)
{
    const Surface *cells = &work_picture(work, 0)->cells[work->index];
    cpu_for_rows(work, cells->height, 8 * cells->width, backdrop_job);
}

static void reduce_job(const Work *work, int y)
{
    const CpuPicture *picture = work_picture(work, 0);
    reduce_row(&picture->reduced, &picture->base.planes[0], &work->engine->plan->shapes[1], y);
}

void cpu_reduce(Work *work)
{
    const Surface *reduced = &work_picture(work, 0)->reduced;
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
    const Sums *sums;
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
        const SumsAt sums = sums_at(patching->sums, tube.x[0], tube.y[0] + y);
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
    SumsAt sums = sums_at(patching->sums, 0, row * BLOCK);
    for (int column = 0; column * BLOCK < shape->width; column++, sums.weight += BLOCK)
        if (has_hole(&sums, rows))
            patch_cell(patching, column, row);
}

void cpu_patch(Work *work)
{
    Patching patching = {.sums = work_sums(work, 0)};
    cpu_tube_span(&patching.span, work, &plain_recipe);
    pool_run(work->engine->pool, ceil_div(shape_of(work)->height, BLOCK), patch_job, &patching);
}

static void resolve_job(const Work *work, int y)
{
    const CpuPicture *picture = work_picture(work, 0);
    const Surface *plane = &picture->base.planes[work->index];
    const bool last = work->job->round + 1 == work->engine->plan->round_count;
    const SumsAt sums = sums_at(work_sums(work, 0), 0, y);
    work->engine->dsp.resolve_row(surface_at(last ? plane : &picture->pilots[work->index], 0, y),
                                  surface_at(plane, 0, y), &sums, plane->width,
                                  shape_of(work)->depth,
                                  last ? work->engine->plan->amounts[work->index] : AMOUNT_ALL);
}

void cpu_resolve(Work *work)
{
    cpu_for_rows(work, shape_of(work)->height, 2 * shape_of(work)->width, resolve_job);
}
