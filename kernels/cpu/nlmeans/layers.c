#include <stdlib.h>
#include <string.h>

#include "kernels/cpu/fixed.h"
#include "kernels/cpu/nlmeans/nlmeans.h"

static ptrdiff_t stride_of(const Surface *surface)
{
    return surface->stride >> ELEMENT_U16;
}

/* From the block at `from`, which counts PHASES to the sample. */
static void warp_cell(const Stack *stack, const Surface *out, int x, int y, const Surface *source,
                      Place from)
{
    const int left = (from.x >> PHASE_BITS) - 1, top = (from.y >> PHASE_BITS) - 1;
    uint16_t repeated[WARP_SOURCE][WARP_SOURCE];
    const uint8_t *samples = (const uint8_t *)repeated;
    ptrdiff_t stride = sizeof(repeated[0]);
    if (left >= 0 && top >= 0 && left + WARP_SOURCE <= source->width &&
        top + WARP_SOURCE <= source->height) {
        samples = surface_at(source, left, top);
        stride = source->stride;
    } else {
        for (int j = 0; j < WARP_SOURCE; j++)
            for (int i = 0; i < WARP_SOURCE; i++)
                row_store(repeated[j], source->element, i,
                          surface_sample(source, iclip(left + i, 0, source->width - 1),
                                         iclip(top + j, 0, source->height - 1)));
    }
    stack->dsp->warp(surface_at(out, x, y), stride_of(out), samples, stride, stack->shape.depth,
                     from.x & (PHASES - 1), from.y & (PHASES - 1));
}

static void set_cell(const Surface *cells, int x, int y, int value)
{
    *(uint16_t *)surface_at(cells, x / BLOCK, y / BLOCK) = (uint16_t)value;
}

static void warp_to_layer(const Stack *stack, const TubeSpan *span, const Paths *paths, int i,
                          int t, int x, int y)
{
    const Layer *layer = &stack->layers[t];
    const Place from = {
        x * PHASES +
            round_shift(paths->x[t][i] - paths->x[stack->anchor][i], PLACE_SHIFT - PHASE_BITS),
        y * PHASES +
            round_shift(paths->y[t][i] - paths->y[stack->anchor][i], PLACE_SHIFT - PHASE_BITS),
    };
    warp_cell(stack, &layer->samples, x, y, &span->samples[t], from);

    const int noise_left = NOISE_LEFT(from.x & (PHASES - 1), from.y & (PHASES - 1));
    const int distance = stack->dsp->cell_distance(
        surface_at(&stack->layers[stack->anchor].samples, x, y), surface_at(&layer->samples, x, y),
        stride_of(&layer->samples), *(const int16_t *)surface_at(&stack->scales, x, y));
    const int excess = imax(distance - (noise_left * TRUST_TOLERANCE >> 16), 0) +
                       abs(t - stack->anchor) * TRUST_AGEING;
    set_cell(&layer->noise_left, x, y, noise_left);
    set_cell(&layer->trust, x, y, TRUST_FULL * TRUST_HALVED / (TRUST_HALVED + excess));
}

static void fill_scales(const Stack *stack, int x, int y, int scale)
{
    for (int j = 0; j < BLOCK; j++) {
        int16_t *scales = surface_at(&stack->scales, x, y + j);
        for (int i = 0; i < BLOCK; i++)
            scales[i] = (int16_t)scale;
    }
}

static void repeat_edges(const Surface *surface, const PlaneShape *shape, int top)
{
    const int bottom = imin(top + BLOCK, shape->height) - 1;
    for (int y = top; y <= bottom; y++) {
        int16_t *first = surface_at(surface, 0, y), *last = first + shape->width - 1;
        for (int i = 1; i <= LAYER_REACH; i++) {
            first[-i] = *first;
            last[i] = *last;
        }
    }
    const size_t size = (shape->width + 2 * LAYER_REACH) * sizeof(int16_t);
    for (int i = 1; top == 0 && i <= LAYER_REACH; i++)
        memcpy(surface_at(surface, -LAYER_REACH, -i), surface_at(surface, -LAYER_REACH, 0), size);
    for (int i = 1; bottom == shape->height - 1 && i <= LAYER_REACH; i++)
        memcpy(surface_at(surface, -LAYER_REACH, bottom + i),
               surface_at(surface, -LAYER_REACH, bottom), size);
}

void stack_warp_row(const Stack *stack, const TubeSpan *span, int row)
{
    const Grid grid = {.anchor = stack->anchor, .step = BLOCK};
    const int columns = ceil_div(stack->shape.width, BLOCK), y = row * BLOCK;
    for (int column = 0; column < columns; column += TUBE_RUN) {
        Paths paths;
        const int count = imin(TUBE_RUN, columns - column);
        span->tracer->paths(&paths, count, span, &grid, column, row);
        for (int i = 0; i < count; i++) {
            const int x = (column + i) * BLOCK;
            fill_scales(stack, x, y, span->noise->scale[paths.level[i]]);
            /* The anchor comes first, since the others are held against it. */
            for (int n = 0; n < stack->count; n++)
                warp_to_layer(stack, span, &paths, i, n <= stack->anchor ? stack->anchor - n : n, x,
                              y);
        }
    }
    repeat_edges(&stack->scales, &stack->shape, y);
    for (int t = 0; t < stack->count; t++)
        repeat_edges(&stack->layers[t].samples, &stack->shape, y);
}
