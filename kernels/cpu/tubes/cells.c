#include "kernels/cpu/tubes/cells.h"

#include <string.h>

#include "base/common.h"

void cells_row(const Dsp *dsp, const Surface *out, const Surface *plane, int depth, int row)
{
    const int y = imin(row * BLOCK, plane->height - BLOCK), last = out->width - 1;
    dsp->cell_means(surface_at(out, 0, row), surface_at(plane, 0, y), plane->stride, depth, last);
    dsp->cell_means(surface_at(out, last, row), surface_at(plane, plane->width - BLOCK, y),
                    plane->stride, depth, 1);
}

void backdrop_row(const Surface *out, const Surface *cells, int row)
{
    const uint16_t *up = surface_at(cells, 0, imax(row - 1, 0)), *own = surface_at(cells, 0, row);
    const uint16_t *down = surface_at(cells, 0, imin(row + 1, cells->height - 1));
    uint16_t *means = surface_at(out, 0, row);
    unsigned middle = up[0] + own[0] + down[0], left = middle;
    for (int column = 0; column < cells->width; column++) {
        const int next = imin(column + 1, cells->width - 1);
        const unsigned right = up[next] + own[next] + down[next];
        means[column] = (uint16_t)((left + middle + right + 4) / 9);
        left = middle;
        middle = right;
    }
}

/* The mean of the corners of each chroma sample's area. */
static ALWAYS_INLINE void reduce(void *restrict out, const void *top, const void *bottom,
                                 Element element, int x, int left, int right)
{
    const int sum = row_sample(top, element, left) + row_sample(top, element, right) +
                    row_sample(bottom, element, left) + row_sample(bottom, element, right);
    row_store(out, element, x, (sum + 2) >> 2);
}

#define PIECE 16

/* Two bytes are added inside their word, whichever of them comes first. */
static ALWAYS_INLINE void halve_piece(uint8_t *restrict out, const uint8_t *top,
                                      const uint8_t *bottom)
{
    uint16_t upper[PIECE], lower[PIECE];
    memcpy(upper, top, sizeof(upper));
    memcpy(lower, bottom, sizeof(lower));
    for (int i = 0; i < PIECE; i++)
        out[i] = (uint8_t)((uint16_t)((upper[i] & 0xff) + (upper[i] >> 8) + (lower[i] & 0xff) +
                                      (lower[i] >> 8) + 2) >>
                           2);
}

void reduce_row(const Surface *out, const Surface *luma, const PlaneShape *shape, int y)
{
    const int last_x = luma->width - 1, last_y = luma->height - 1, shift = shape->shift_x;
    const void *top = surface_at(luma, 0, imin(y << shape->shift_y, last_y));
    const void *bottom = surface_at(luma, 0, imin(((y + 1) << shape->shift_y) - 1, last_y));
    void *row = surface_at(out, 0, y);
    int x = 0;
    /* The usual case, in pieces that compilers vectorise. */
    if (shift == 1 && luma->element == ELEMENT_U8)
        for (; 2 * (x + PIECE) <= luma->width; x += PIECE)
            halve_piece((uint8_t *)row + x, (const uint8_t *)top + 2L * x,
                        (const uint8_t *)bottom + 2L * x);
    for (; x < out->width; x++)
        reduce(row, top, bottom, luma->element, x, imin(x << shift, last_x),
               imin(((x + 1) << shift) - 1, last_x));
}
