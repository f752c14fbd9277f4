/* The passes of non-local means. */
#include <string.h>

#include "backends/cpu/engine.h"

static Stack stack_of(const Work *work)
{
    const CpuEngine *engine = work->engine;
    return (Stack){
        .dsp = &engine->nlmeans_dsp,
        .shape = engine->plan->shapes[work->index],
        .count = work->job->count,
        .anchor = work->job->anchor,
        .layers = engine->layers,
        .scales = engine->scales,
    };
}

static const Surface *original_of(const Work *work, int t)
{
    const int slots = work->engine->plan->nlmeans.temporal_radius + 1;
    return &work->engine->originals[work->job->pictures[t]->sequence % slots][work->index];
}

static const Surface *anchor_plane(const Work *work)
{
    return &work->job->pictures[work->job->anchor]->planes[work->index];
}

static void keep_row(const Work *work, int y)
{
    const Surface *plane = anchor_plane(work);
    memcpy(surface_at(original_of(work, work->job->anchor), 0, y), surface_at(plane, 0, y),
           (size_t)plane->width * element_size(plane->element));
}

typedef struct Warping {
    Stack stack;
    TubeSpan span;
} Warping;

static void warp_job(void *context, int row)
{
    const Warping *warping = context;
    stack_warp_row(&warping->stack, &warping->span, row);
}

/* The pictures before the anchor have been filtered in place, so it reads copies of those. */
void cpu_warp(Work *work)
{
    const Surface *plane = anchor_plane(work);
    cpu_for_rows(work, plane->height, plane->width, keep_row);

    Warping warping = {.stack = stack_of(work)};
    cpu_tube_span(&warping.span, work, round_recipe(work->engine->plan->rounds, work->index));
    for (int t = 0; t < work->job->anchor; t++)
        warping.span.samples[t] = *original_of(work, t);
    pool_run(work->engine->pool, ceil_div(plane->height, BLOCK), warp_job, &warping);
}

static void tile_job(void *context, int tile)
{
    const Work *work = context;
    const Stack stack = stack_of(work);
    const int columns = ceil_div(stack.shape.width, TILE_WIDTH);
    nlmeans_tile(anchor_plane(work), &stack, &work->job->nlmeans_weights[work->index],
                 work->engine->plan->amounts[work->index], tile % columns * TILE_WIDTH,
                 tile / columns * TILE_HEIGHT);
}

void cpu_nlmeans(Work *work)
{
    const Surface *plane = anchor_plane(work);
    const int tiles = ceil_div(plane->width, TILE_WIDTH) * ceil_div(plane->height, TILE_HEIGHT);
    pool_run(work->engine->pool, tiles, tile_job, work);
}
