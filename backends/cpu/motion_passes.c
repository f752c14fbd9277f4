#include "backends/cpu/engine.h"
#include "base/common.h"
#include "kernels/cpu/motion.h"

static const Surface *pyramid(const Work *work, int picture, int level)
{
    return &work->engine->pyramids[work->job->pictures[picture]->sequence & 1][level];
}

/* The job's first picture owns the forward vectors, and its second the backward ones. */
static const Surface *vectors(const Work *work, int direction, int level)
{
    return level ? &work->engine->vectors[direction][level]
                 : &work_picture(work, direction)->vectors[direction];
}

static const Level *level_of(const Work *work)
{
    return &work->engine->plan->pyramid[work->index];
}

static void blur_row(const Work *work, int y)
{
    pyramid_base_row(&work->engine->motion_dsp, pyramid(work, 0, 0),
                     &work->job->pictures[0]->planes[0], work->engine->plan->shapes[0].depth, y);
}

void cpu_blur(Work *work)
{
    cpu_for_rows(work, level_of(work)->height, level_of(work)->width, blur_row);
}

static void halve_row(const Work *work, int y)
{
    pyramid_next_row(&work->engine->motion_dsp, pyramid(work, 0, work->index),
                     pyramid(work, 0, work->index - 1), y);
}

void cpu_halve(Work *work)
{
    cpu_for_rows(work, level_of(work)->height, level_of(work)->width / 2 + 1, halve_row);
}

static FitRow fit_row(const Work *work, int direction, int row)
{
    FitRow fits;
    row = iclip(row, 0, level_of(work)->rows - 1);
    for (int i = 0; i < FIT_PARTS; i++)
        fits.part[i] = surface_at(&work->engine->fits[direction], 0, row * FIT_PARTS + i);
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

static void search_from(const Work *work, int task, int source_level)
{
    const Level *level = level_of(work);
    const int direction = task_direction(work, task), row = 2 * task_row(work, task);
    const bool top = source_level == work->engine->plan->levels;
    const MotionSearch search = {
        .from = pyramid(work, direction, work->index),
        .to = pyramid(work, !direction, work->index),
        .source = top ? NULL : vectors(work, direction, source_level),
        .inherits = source_level > work->index,
        .candidates = level->candidates,
        .steps = level->steps,
        .level = work->index,
        .columns = level->columns,
        .rows = level->rows,
    };
    const FitRow out[2] = {fit_row(work, direction, row), fit_row(work, direction, row + 1)};
    work->engine->motion_dsp.search_rows(out, &search, row);
}

static void search_rows(const Work *work, int task)
{
    search_from(work, task, work->index + 1);
}

void cpu_search(Work *work)
{
    const int cell_cost = work->index + 1 < work->engine->plan->levels ? 400 : 3000;
    for_tasks(work, ceil_div(level_of(work)->rows, 2), cell_cost, search_rows);
}

static void spread_rows(const Work *work, int task)
{
    search_from(work, task, work->index);
}

void cpu_spread(Work *work)
{
    for_tasks(work, ceil_div(level_of(work)->rows, 2), 600, spread_rows);
}

static void solve_row(const Work *work, int task)
{
    const int direction = task_direction(work, task), row = task_row(work, task);
    const Surface *found = &work->engine->found[direction][work->index];
    FitRow rows[3];
    for (int i = 0; i < 3; i++)
        rows[i] = fit_row(work, direction, row + i - 1);
    work->engine->motion_dsp.solve_row(surface_at(found, 0, row), rows, found->width);
}

void cpu_solve(Work *work)
{
    for_tasks(work, level_of(work)->rows, 10, solve_row);
}

static void median_row(const Work *work, int task)
{
    const int direction = task_direction(work, task), row = task_row(work, task);
    const Surface *found = &work->engine->found[direction][work->index];
    const Vector *rows[3];
    for (int i = 0; i < 3; i++)
        rows[i] = surface_at(found, 0, iclip(row + i - 1, 0, found->height - 1));
    work->engine->motion_dsp.median_row(surface_at(vectors(work, direction, work->index), 0, row),
                                        rows, found->width);
}

void cpu_median(Work *work)
{
    for_tasks(work, level_of(work)->rows, 3, median_row);
}

static void invert_row(const Work *work, int row)
{
    motion_invert_row(vectors(work, FORWARD, work->index), vectors(work, BACKWARD, work->index),
                      row);
}

void cpu_invert(Work *work)
{
    cpu_for_rows(work, level_of(work)->rows, 8 * level_of(work)->columns, invert_row);
}

static void match_row(const Work *work, int row)
{
    motion_match_row(work->engine->matches, pyramid(work, 1, work->index),
                     pyramid(work, 0, work->index), vectors(work, BACKWARD, work->index), row);
}

void cpu_match(Work *work)
{
    cpu_for_rows(work, level_of(work)->rows, 200 * level_of(work)->columns, match_row);
}
