/* The passes of non-local means. */
#include "backends/cpu/engine.h"

typedef struct StackWork {
    const Work *work;
    Layer layers[SPAN_MAX];
    Stack stack;
    TubeSpan span; /* to warp */
} StackWork;

static void stack_up(StackWork *out, const Work *work, const Surface *layers, const Surface *notes)
{
    const int count = work->job->count;
    out->work = work;
    for (int t = 0; t < count; t++)
        out->layers[t] = (Layer){layers[1 + t], notes[2 * t], notes[2 * t + 1]};
    out->stack = (Stack){&work->engine->nlmeans_dsp, *work_shape(work), count,
                         work->job->anchor,          out->layers,       .scales = layers[0]};
}

static void warp_job(void *context, int row)
{
    const StackWork *warping = context;
    stack_warp_row(&warping->stack, &warping->span, row);
}

/* The pictures before the anchor have been filtered in place, so it reads copies of those. */
void cpu_warp(Work *work)
{
    StackWork *warping = IN_ROOM(StackWork, work);
    stack_up(warping, work, work_output(work, RESOURCE_LAYERS, 0),
             work_output(work, RESOURCE_NOTES, 0));
    cpu_tube_span(&warping->span, work,
                  round_recipe(work->engine->plan->rounds, work->pass->index));
    for (int t = 0; t < work->job->anchor; t++)
        warping->span.samples[t] = *work_input(work, RESOURCE_PACKED, t);
    work->batch = (Batch){warp_job, warping, .count = ceil_div(work_shape(work)->height, BLOCK)};
}

static void tile_job(void *context, int tile)
{
    const StackWork *averaging = context;
    const Work *work = averaging->work;
    const int plane = work->pass->index, columns = ceil_div(work_shape(work)->width, TILE_WIDTH);
    nlmeans_tile(work_output(work, RESOURCE_PLANE, work->job->anchor), &averaging->stack,
                 &work->job->nlmeans_weights[plane], work->job->amounts[plane],
                 tile % columns * TILE_WIDTH, tile / columns * TILE_HEIGHT);
}

void cpu_nlmeans(Work *work)
{
    const PlaneShape *shape = work_shape(work);
    StackWork *averaging = IN_ROOM(StackWork, work);
    stack_up(averaging, work, work_input(work, RESOURCE_LAYERS, 0),
             work_input(work, RESOURCE_NOTES, 0));
    work->batch =
        (Batch){tile_job, averaging,
                .count = ceil_div(shape->width, TILE_WIDTH) * ceil_div(shape->height, TILE_HEIGHT)};
}
