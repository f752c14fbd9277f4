#include "src/denoise/stream/bars.h"

#include <stdbool.h>
#include <string.h>

#include "base/common.h"

typedef struct Search {
    Bars *bars;
    const Surface *planes;
} Search;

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

static void find_side(void *context, int index)
{
    const Search *search = context;
    const Surface *plane = &search->planes[index / SIDES];
    Bars *bars = &search->bars[index / SIDES];
    const int side = index % SIDES;
    const bool right = side == SIDE_RIGHT, bottom = side == SIDE_BOTTOM;
    const int value =
        surface_sample(plane, right ? plane->width - 1 : 0, bottom ? plane->height - 1 : 0);
    bars->value[side] = value;
    bars->lines[side] = right || side == SIDE_LEFT ? count_columns(plane, right, value)
                                                   : count_rows(plane, bottom, value);
}

void bars_find(Bars *bars, const Surface *planes, int count, Pool *pool)
{
    pool_run(pool, count * SIDES, find_side, &(Search){bars, planes});
}

static void fill(const Surface *plane, int x, int y, int length, int value)
{
    void *run = surface_at(plane, x, y);
    if (plane->element == ELEMENT_U8)
        memset(run, value, length);
    else
        for (int i = 0; i < length; i++)
            row_store(run, ELEMENT_U16, i, value);
}

Surface bars_inside(const Surface *plane, const Bars *bars)
{
    const int *lines = bars->lines;
    Surface inside = *plane;
    inside.width = imax(plane->width - lines[SIDE_LEFT] - lines[SIDE_RIGHT], 0);
    inside.height = imax(plane->height - lines[SIDE_TOP] - lines[SIDE_BOTTOM], 0);
    if (inside.width && inside.height)
        inside.data = surface_at(plane, lines[SIDE_LEFT], lines[SIDE_TOP]);
    return inside;
}

void bars_restore_row(const Surface *plane, const Bars *bars, int y)
{
    const int *lines = bars->lines, *value = bars->value;
    if (y < lines[SIDE_TOP] || y >= plane->height - lines[SIDE_BOTTOM]) {
        fill(plane, 0, y, plane->width, value[y < lines[SIDE_TOP] ? SIDE_TOP : SIDE_BOTTOM]);
    } else {
        fill(plane, 0, y, lines[SIDE_LEFT], value[SIDE_LEFT]);
        fill(plane, plane->width - lines[SIDE_RIGHT], y, lines[SIDE_RIGHT], value[SIDE_RIGHT]);
    }
}
