#include "src/denoise/repair/hot_pixels.h"

#include <stdlib.h>
#include <string.h>

enum {
    REACH = 2, /* demosaicing and codecs spread a hot pixel to less than this distance */
    LEAST_PICTURES = 8,
    LEAST_HEIGHT = 10,
    IS_POINT = 2 * BLOCK_AREA,
    IS_DARK = BLOCK_AREA,
};

/* Of the picture's usual unrest, by which a point stands out beyond LEAST_HEIGHT. */
#define BY_UNREST 0.3f
/* No lens draws a point whose nearest pixels have less than this share of its height. */
#define SHARPEST_STAR 0.2f
/* Of the pictures around, in which a hot pixel has to show. A star that drifts shows in fewer. */
#define LEAST_VOTES 0.6f

/* The eight samples at this distance, times `sign`. */
typedef struct Around {
    int sum, highest;
} Around;

static Around around(const Surface *plane, Shift at, int distance, int sign)
{
    Around found = {0, INT32_MIN};
    for (int i = 0; i < 9; i++) {
        if (i == 4)
            continue;
        const int x = at.x + (i % 3 - 1) * distance, y = at.y + (i / 3 - 1) * distance;
        const int value = sign * surface_sample(plane, x, y);
        found = (Around){found.sum + value, imax(found.highest, value)};
    }
    return found;
}

static Shift place_of(const Surface *plane, int column, int row, int at)
{
    return (Shift){imin(column * BLOCK, plane->width - BLOCK) + at % BLOCK,
                   imin(row * BLOCK, plane->height - BLOCK) + at / BLOCK};
}

/* One that is not sharp counts only if the picture moves under it. */
static bool is_point(const Witness *own, Shift at, int sign, int least)
{
    const Surface *bytes = &own->bytes;
    if (imin(at.x, at.y) < REACH || imin(bytes->width - at.x, bytes->height - at.y) <= REACH)
        return false;
    const int value = sign * surface_sample(bytes, at.x, at.y);
    if (value - sign * surface_sample(bytes, at.x + REACH, at.y) < least ||
        value - sign * surface_sample(bytes, at.x, at.y + REACH) < least)
        return false; /* as for most, and sooner than below */
    const Around far = around(bytes, at, REACH, sign);
    if (value - far.highest < least + (8 * far.highest - far.sum) / 4)
        return false;
    const Vector motion = field_at(&own->fields[own[-1].planes ? BACKWARD : FORWARD], at.x, at.y);
    const int sides = surface_sample(bytes, at.x - 1, at.y) +
                      surface_sample(bytes, at.x + 1, at.y) +
                      surface_sample(bytes, at.x, at.y - 1) + surface_sample(bytes, at.x, at.y + 1);
    return abs(motion.x) + abs(motion.y) > VECTOR_ONE ||
           (float)(2 * sign * sides - far.sum) < SHARPEST_STAR * (float)(8 * value - far.sum);
}

static Point find_point(const Witness *own, int column, int row, int least)
{
    const Shift block = block_of(own, column, row);
    uint8_t bytes[BLOCK_AREA], high = 0, low = UINT8_MAX;
    block_load(bytes, &own->bytes, block);
    const int mean = block_mean(bytes);
    for (int i = 0; i < BLOCK_AREA; i++) {
        high = bytes[i] > high ? bytes[i] : high;
        low = bytes[i] < low ? bytes[i] : low;
    }
    const int sign = high - mean >= mean - low ? 1 : -1, value = sign > 0 ? high : low;
    if (sign * (value - mean) < least)
        return 0;
    const int at = (int)((const uint8_t *)memchr(bytes, value, BLOCK_AREA) - bytes);
    return is_point(own, place_of(&own->bytes, column, row, at), sign, least)
               ? (Point)(IS_POINT | (sign < 0 ? IS_DARK : 0) | at)
               : 0;
}

void points_find_row(Point *points, const Witness *own, float sensitivity, int row)
{
    const int columns = own->fields->columns;
    const int least =
        (int)((LEAST_HEIGHT + BY_UNREST * (float)own->usual_unrest) / fmax2(sensitivity, 0.01f));
    for (int column = 0; column < columns; column++)
        points[row * columns + column] = find_point(own, column, row, least);
}

static void repair(const Surface *luma, Shift at, int sign)
{
    const int most = around(luma, at, REACH, sign).highest;
    for (int y = at.y - 1; y <= at.y + 1; y++)
        for (int x = at.x - 1; x <= at.x + 1; x++)
            row_store(surface_at(luma, 0, y), luma->element, x,
                      sign * imin(sign * surface_sample(luma, x, y), most));
    row_store(surface_at(luma, 0, at.y), luma->element, at.x, (around(luma, at, 1, 1).sum + 4) / 8);
}

/* Boyer and Moore's vote: if any code has the majority, it is this one. */
static Point leading_point(const Point *const *points, int count, int cell)
{
    Point leader = 0;
    for (int t = 0, lead = 0; t < count; t++) {
        leader = lead ? leader : points[t][cell];
        lead += points[t][cell] == leader ? 1 : -1;
    }
    return leader;
}

int hot_pixels_remove(const Surface *luma, const Point *const *points, int count)
{
    const int columns = ceil_div(luma->width, BLOCK),
              cells = columns * ceil_div(luma->height, BLOCK);
    int repaired = 0;
    for (int cell = 0; count >= LEAST_PICTURES && cell < cells; cell++) {
        /* Most cells have none, which a few pictures show. */
        const int third = count / 3;
        if (!(points[1][cell] | points[third][cell] | points[count / 2][cell] |
              points[count - 1 - third][cell] | points[count - 2][cell]))
            continue;
        const Point point = leading_point(points, count, cell);
        int votes = 0;
        for (int t = 0; t < count; t++)
            votes += points[t][cell] == point;
        if (!point || (float)votes < LEAST_VOTES * (float)count)
            continue;
        repair(luma, place_of(luma, cell % columns, cell / columns, point % BLOCK_AREA),
               point & IS_DARK ? -1 : 1);
        repaired++;
    }
    return repaired;
}
