#include "backends/cpu/engine.h"
#include "base/common.h"
#include "kernels/cpu/motion/motion.h"

/* The job's first picture owns the forward vectors, and its second the backward ones. */
static const Surface *field_in(const Work *work, ResourceKind kind, int direction)
{
    return work_input(work, kind, direction) + direction;
}

static const Surface *field_out(const Work *work, ResourceKind kind, int direction)
{
    return work_output(work, kind, direction) + direction;
}

static const Level *level_of(const Work *work)
{
    return &work->engine->plan->pyramid[work->pass->index];
}

static void blur_row(const Work *work, int y)
{
    pyramid_base_row(&work->engine->motion_dsp, work_output(work, RESOURCE_PYRAMID, 0),
                     work_input(work, RESOURCE_PLANE, 0), work->engine->plan->shapes[0].depth, y);
}

void cpu_blur(Work *work)
{
    cpu_for_rows(work, level_of(work)->height, level_of(work)->width, blur_row);
}

static void halve_row(const Work *work, int y)
{
    pyramid_next_row(&work->engine->motion_dsp, work_output(work, RESOURCE_PYRAMID, 0),
                     work_input(work, RESOURCE_PYRAMID, 0), y);
}

void cpu_halve(Work *work)
{
    cpu_for_rows(work, level_of(work)->height, level_of(work)->width / 2 + 1, halve_row);
}

static FitRow fit_row(const Work *work, const Surface *field, int row)
{
    FitRow fits;
    row = iclip(row, 0, level_of(work)->rows - 1);
    for (int i = 0; i < FIT_PARTS; i++)
        fits.part[i] = surface_at(field, 0, row * FIT_PARTS + i);
    return fits;
}

/* A pass has `rows` tasks for each of its directions. */
static int task_direction(const Work *work, int task)
{
    return task % level_of(work)->directions ? FORWARD : BACKWARD;
}

static int task_row(const Work *work, int task)
{
    return task / level_of(work)->directions;
}

static void for_tasks(Work *work, int rows, int cell_cost, void (*task)(const Work *work, int i))
{
    const Level *level = level_of(work);
    cpu_for_rows(work, level->directions * rows, cell_cost * level->columns, task);
}

/* Where the candidates come from. The top level has none. */
static int source_level(const Work *work)
{
    const ResourceId source = work->pass->reads[RESOURCE_VECTORS];
    return source ? work->engine->plan->graph.resources[source].index : work->engine->plan->levels;
}

static void search_rows(const Work *work, int task)
{
    const Level *level = level_of(work);
    const int direction = task_direction(work, task), row = 2 * task_row(work, task);
    const MotionSearch search = {
        .from = work_input(work, RESOURCE_PYRAMID, direction),
        .to = work_input(work, RESOURCE_PYRAMID, !direction),
        .source = work->pass->reads[RESOURCE_VECTORS] ? field_in(work, RESOURCE_VECTORS, direction)
                                                      : NULL,
        .inherits = source_level(work) > work->pass->index,
        .candidates = level->candidates,
        .steps = level->steps,
        .level = work->pass->index,
        .columns = level->columns,
        .rows = level->rows,
    };
    const Surface *fits = field_out(work, RESOURCE_FITS, direction);
    const FitRow out[2] = {fit_row(work, fits, row), fit_row(work, fits, row + 1)};
    work->engine->motion_dsp.search_rows(out, &search, row);
}

void cpu_search(Work *work)
{
    const int cell_cost = !work->pass->reads[RESOURCE_VECTORS]     ? 3000
                          : source_level(work) > work->pass->index ? 400
                                                                   : 600;
    for_tasks(work, ceil_div(level_of(work)->rows, 2), cell_cost, search_rows);
}

static void solve_row(const Work *work, int task)
{
    const int direction = task_direction(work, task), row = task_row(work, task);
    const Surface *found = field_out(work, RESOURCE_FOUND, direction);
    FitRow rows[3];
    for (int i = 0; i < 3; i++)
        rows[i] = fit_row(work, field_in(work, RESOURCE_FITS, direction), row + i - 1);
    work->engine->motion_dsp.solve_row(surface_at(found, 0, row), rows, found->width);
}

void cpu_solve(Work *work)
{
    for_tasks(work, level_of(work)->rows, 10, solve_row);
}

static void median_row(const Work *work, int task)
{
    const int direction = task_direction(work, task), row = task_row(work, task);
    const Surface *found = field_in(work, RESOURCE_FOUND, direction);
    const Vector *rows[3];
    for (int i = 0; i < 3; i++)
        rows[i] = surface_at(found, 0, iclip(row + i - 1, 0, found->height - 1));
    work->engine->motion_dsp.median_row(
        surface_at(field_out(work, RESOURCE_VECTORS, direction), 0, row), rows, found->width);
}

void cpu_median(Work *work)
{
    for_tasks(work, level_of(work)->rows, 3, median_row);
}

static void inherit_row(const Work *work, int row)
{
    const Surface *out = field_out(work, RESOURCE_VECTORS, BACKWARD);
    const Vector *parents = surface_at(field_in(work, RESOURCE_VECTORS, BACKWARD), 0, row / 2);
    Vector *cells = surface_at(out, 0, row);
    for (int column = 0; column < out->width; column++)
        cells[column] =
            (Vector){(int16_t)(2 * parents[column / 2].x), (int16_t)(2 * parents[column / 2].y)};
}

void cpu_inherit(Work *work)
{
    cpu_for_rows(work, level_of(work)->rows, 2 * level_of(work)->columns, inherit_row);
}

static void steady_row(const Work *work, int task)
{
    const int direction = task_direction(work, task), sign = direction == FORWARD ? 1 : -1;
    const Vector camera = {(int16_t)(sign * work->job->camera.motion.x),
                           (int16_t)(sign * work->job->camera.motion.y)};
    work->engine->motion_dsp.steady_row(
        field_out(work, RESOURCE_VECTORS, direction), work_input(work, RESOURCE_PYRAMID, direction),
        work_input(work, RESOURCE_PYRAMID, !direction), camera, task_row(work, task));
}

void cpu_steady(Work *work)
{
    if (work->job->camera.known)
        for_tasks(work, level_of(work)->rows, 60, steady_row);
}

static void invert_row(const Work *work, int row)
{
    motion_invert_row(field_out(work, RESOURCE_VECTORS, FORWARD),
                      field_in(work, RESOURCE_VECTORS, BACKWARD), row);
}

void cpu_invert(Work *work)
{
    cpu_for_rows(work, level_of(work)->rows, 8 * level_of(work)->columns, invert_row);
}

static void match_row(const Work *work, int row)
{
    motion_match_row(surface_at(work_output(work, RESOURCE_MATCHES, 1), 0, 0),
                     work_input(work, RESOURCE_PYRAMID, 1), work_input(work, RESOURCE_PYRAMID, 0),
                     field_in(work, RESOURCE_VECTORS, BACKWARD), row);
}

void cpu_match(Work *work)
{
    cpu_for_rows(work, level_of(work)->rows, 200 * level_of(work)->columns, match_row);
}
