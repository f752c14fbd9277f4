#include "backends/cpu/engine.h"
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

static void search_row(const Work *work, int index)
{
    const CpuEngine *engine = work->engine;
    const int direction = index % DIRECTIONS, level = work->index;
    const MotionSearch search = {
        .dsp = &engine->motion_dsp,
        .from = pyramid(work, direction, level),
        .to = pyramid(work, !direction, level),
        .parents = level + 1 < engine->plan->levels ? vectors(work, direction, level + 1) : NULL,
        .level = level,
    };
    motion_search_row(&engine->found[direction][level], &search, index / DIRECTIONS);
}

void cpu_search(Work *work)
{
    const int cell_cost = work->index + 1 < work->engine->plan->levels ? 400 : 3000;
    cpu_for_rows(work, DIRECTIONS * level_of(work)->rows, cell_cost * level_of(work)->columns,
                 search_row);
}

static void median_row(const Work *work, int index)
{
    const int direction = index % DIRECTIONS;
    motion_median_row(vectors(work, direction, work->index),
                      &work->engine->found[direction][work->index], index / DIRECTIONS);
}

void cpu_median(Work *work)
{
    cpu_for_rows(work, DIRECTIONS * level_of(work)->rows, 20 * level_of(work)->columns, median_row);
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
