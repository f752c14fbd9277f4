/* Every side is handled row by row with memcmp() and memcpy(), so that bars cost little. */
#include "src/denoise/bars.h"

#include <stdbool.h>
#include <string.h>

static bool run_is(const Surface *plane, int x, int y, int length, int value)
{
    const size_t size = element_size(plane->element);
    const uint8_t *run = surface_at(plane, x, y);
    return row_sample(run, plane->element, 0) == value &&
           !memcmp(run, run + size, (length - 1) * size);
}

static int count_rows(const Surface *plane, bool from_bottom, int value)
{
    int rows = 0;
    while (rows < plane->height &&
           run_is(plane, 0, from_bottom ? plane->height - 1 - rows : rows, plane->width, value))
        rows++;
    return rows;
}

static int count_columns(const Surface *plane, bool from_right, int value)
{
    int columns = plane->width;
    for (int y = 0; columns && y < plane->height; y++) {
        if (run_is(plane, from_right ? plane->width - columns : 0, y, columns, value))
            continue;
        columns = 0;
        while (surface_sample(plane, from_right ? plane->width - 1 - columns : columns, y) == value)
            columns++;
    }
    return columns;
}

Bars bars_find(const Surface *plane)
{
    Bars bars = {0};
    for (int s = 0; s < SIDES && bars.lines[SIDE_TOP] < plane->height; s++) {
        const bool right = s == SIDE_RIGHT, bottom = s == SIDE_BOTTOM;
        bars.value[s] =
            surface_sample(plane, right ? plane->width - 1 : 0, bottom ? plane->height - 1 : 0);
        bars.lines[s] = right || s == SIDE_LEFT ? count_columns(plane, right, bars.value[s])
                                                : count_rows(plane, bottom, bars.value[s]);
    }
    return bars;
}

static void fill(const Surface *plane, int left, int top, int width, int height, int value)
{
    if (!width || !height)
        return;
    void *first = surface_at(plane, left, top);
    for (int x = 0; x < width; x++)
        row_store(first, plane->element, x, value);
    for (int y = top + 1; y < top + height; y++)
        memcpy(surface_at(plane, left, y), first, (size_t)width * element_size(plane->element));
}

void bars_restore(const Surface *plane, const Bars *bars)
{
    const int width = plane->width, height = plane->height;
    const int *lines = bars->lines, *value = bars->value;
    fill(plane, 0, 0, width, lines[SIDE_TOP], value[SIDE_TOP]);
    fill(plane, 0, height - lines[SIDE_BOTTOM], width, lines[SIDE_BOTTOM], value[SIDE_BOTTOM]);
    fill(plane, 0, 0, lines[SIDE_LEFT], height, value[SIDE_LEFT]);
    fill(plane, width - lines[SIDE_RIGHT], 0, lines[SIDE_RIGHT], height, value[SIDE_RIGHT]);
}
