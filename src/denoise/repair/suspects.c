#include "src/denoise/repair/suspects.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In 8-bit steps, and in those of the picture's usual unrest and of the cell's own beyond that. */
#define LEAST_HEIGHT 6
#define BY_USUAL     0.78f
#define BY_OWN       0.15f
#define CLEAR        1.6f /* times that */
/* What is no higher than this many times its cell's unrest is mostly motion, and never clear. */
#define CLEAR_OF_OWN 1.5f

Vector witness_vector(const Witness *own, int distance, int x, int y)
{
    const int step = distance > 0 ? 1 : -1;
    Vector sum = {0};
    for (int t = 0; t != distance; t += step) {
        const Vector next = field_at(&own[t].fields[step > 0 ? FORWARD : BACKWARD],
                                     x + sum.x / VECTOR_ONE, y + sum.y / VECTOR_ONE);
        sum = (Vector){(int16_t)(sum.x + next.x), (int16_t)(sum.y + next.y)};
    }
    return sum;
}

int witness_offset(const Witness *own, int distance, int luma)
{
    float rise = 0;
    for (int t = imin(distance, 0) + 1; t <= imax(distance, 0); t++)
        rise += own[t].change->gain[0] * (float)(luma - BLACK_LEVEL) / GAIN_REFERENCE +
                own[t].change->offset[0];
    return (int)(distance > 0 ? -rise : rise);
}

/* These keep the loops below in bytes when they are vectorised. */
static ALWAYS_INLINE uint8_t higher(uint8_t a, uint8_t b)
{
    return a > b ? a : b;
}

static ALWAYS_INLINE uint8_t lower(uint8_t a, uint8_t b)
{
    return a < b ? a : b;
}

static bool load_witness(uint8_t *restrict out, const Witness *own, int distance, Shift block,
                         int mean)
{
    if (!own[distance].planes)
        return false;
    const Shift shift = shift_of(
        witness_vector(own, distance, block.x + BLOCK / 2, block.y + BLOCK / 2), &(PlaneShape){0});
    const Shift there = {block.x + shift.x, block.y + shift.y};
    if (!block_is_inside(&own->bytes, there.x, there.y))
        return false;
    block_load(out, &own[distance].bytes, there);
    const int offset = iclip(witness_offset(own, distance, mean), -UINT8_MAX, UINT8_MAX);
    const uint8_t least = (uint8_t)imax(-offset, 0), most = (uint8_t)(UINT8_MAX - imax(offset, 0));
    for (int i = 0; i < BLOCK_AREA; i++)
        out[i] = (uint8_t)(lower(higher(out[i], least), most) + offset);
    return true;
}

static Suspect compare(const uint8_t own[BLOCK_AREA], const uint8_t a[BLOCK_AREA],
                       const uint8_t b[BLOCK_AREA])
{
    uint8_t heights[BLOCK_AREA], height = 0;
    int unrest = 0;
    for (int i = 0; i < BLOCK_AREA; i++) {
        const uint8_t between = lower(higher(own[i], lower(a[i], b[i])), higher(a[i], b[i]));
        heights[i] = (uint8_t)(higher(own[i], between) - lower(own[i], between));
        height = higher(height, heights[i]);
        unrest += abs(a[i] - b[i]);
    }
    const int at = (int)((const uint8_t *)memchr(heights, height, BLOCK_AREA) - heights);
    return (Suspect){(int16_t)(own[at] > a[at] ? height : -height), (uint8_t)at, own[at],
                     .unrest = (uint8_t)imin(unrest / (BLOCK_AREA / 4), UINT8_MAX)};
}

/* At the end of a scene and at the edge of a pan, both witnesses are on one side. */
static Suspect find_suspect(const Witness *own, Shift block)
{
    static const int8_t preferred[] = {-1, 1, -2, 2};
    uint8_t witnesses[2][BLOCK_AREA];
    int8_t pair[2];
    uint8_t bytes[BLOCK_AREA];
    block_load(bytes, &own->bytes, block);
    const int mean = block_mean(bytes);
    int found = 0;
    for (int i = 0; found < 2 && i < COUNT_OF(preferred); i++) {
        pair[found] = preferred[i];
        if (i < 2 || (found && pair[0] * 2 == preferred[i]))
            found += load_witness(witnesses[found], own, preferred[i], block, mean);
    }
    if (found < 2)
        return (Suspect){0};
    Suspect suspect = compare(bytes, witnesses[0], witnesses[1]);
    memcpy(suspect.pair, pair, sizeof(pair));
    return suspect;
}

void suspects_find_row(const Witness *own, int row)
{
    const int columns = own->fields->columns;
    for (int column = 0; column < columns; column++)
        own->suspects[row * columns + column] = find_suspect(own, block_of(own, column, row));
}

/* Bars and burnt-out areas have no noise, and do not count. */
static int usual_unrest(const Witness *own)
{
    const int cells = own->fields->columns * own->fields->rows;
    int counts[UINT8_MAX + 1] = {0}, unrest = 0;
    for (int i = 0; i < cells; i++)
        counts[own->suspects[i].unrest]++;
    for (int left = (cells - counts[0]) * 2 / 5; left > 0;)
        left -= counts[++unrest];
    return unrest;
}

void suspects_sift(Witness *own, float sensitivity)
{
    const int usual = own->usual_unrest = usual_unrest(own);
    const float scale = sqrtf(sensitivity);
    for (int i = 0; i < own->fields->columns * own->fields->rows; i++) {
        Suspect *suspect = &own->suspects[i];
        const float height = scale * (float)abs(suspect->height);
        const float least = LEAST_HEIGHT + BY_USUAL * (float)usual +
                            BY_OWN * (float)imax(suspect->unrest - usual, 0);
        const float clear = fmax2(CLEAR * least, CLEAR_OF_OWN * (float)suspect->unrest);
        suspect->stands_out = (height > least) + (height > clear);
    }
}
