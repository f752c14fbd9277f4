#include "src/denoise/bars.h"

#include <stdbool.h>

/* One side of a plane, seen as lines that are counted inwards. */
typedef struct Side {
    uint8_t *corner;
    ptrdiff_t along, inwards; /* in bytes */
    int length, lines;
    Element element;
} Side;

static Side side_of(const Surface *plane, int side)
{
    const ptrdiff_t size = element_size(plane->element);
    const int sign = side == SIDE_BOTTOM || side == SIDE_RIGHT ? -1 : 1;
    uint8_t *corner = surface_at(plane, side == SIDE_RIGHT ? plane->width - 1 : 0,
                                 side == SIDE_BOTTOM ? plane->height - 1 : 0);
    if (side == SIDE_TOP || side == SIDE_BOTTOM)
        return (Side){corner,       size,          sign * plane->stride,
                      plane->width, plane->height, plane->element};
    return (Side){corner, plane->stride, sign * size, plane->height, plane->width, plane->element};
}

static bool line_is(const Side *side, int line, int value)
{
    const uint8_t *at = side->corner + line * side->inwards;
    for (int i = 0; i < side->length; i++)
        if (row_sample(at + i * side->along, side->element, 0) != value)
            return false;
    return true;
}

Bars bars_find(const Surface *plane)
{
    Bars bars = {0};
    for (int s = 0; s < SIDES && bars.lines[SIDE_TOP] < plane->height; s++) {
        const Side side = side_of(plane, s);
        bars.value[s] = row_sample(side.corner, side.element, 0);
        while (bars.lines[s] < side.lines && line_is(&side, bars.lines[s], bars.value[s]))
            bars.lines[s]++;
    }
    return bars;
}

void bars_restore(const Surface *plane, const Bars *bars)
{
    for (int s = 0; s < SIDES; s++) {
        const Side side = side_of(plane, s);
        for (int line = 0; line < bars->lines[s]; line++)
            for (int i = 0; i < side.length; i++)
                row_store(side.corner + line * side.inwards + i * side.along, side.element, 0,
                          bars->value[s]);
    }
}
