#include "kernels/cpu/motion/motion.h"

#include <string.h>

#include "kernels/cpu/motion/search.h"

static void extend_row(const Surface *level, int y)
{
    uint8_t *row = surface_at(level, 0, y);
    memset(row - PYRAMID_BORDER, row[0], PYRAMID_BORDER);
    memset(row + level->width, row[level->width - 1], PYRAMID_BORDER);

    const size_t bytes = level->width + 2 * PYRAMID_BORDER;
    for (int i = 1; y == 0 && i <= PYRAMID_BORDER; i++)
        memcpy(surface_at(level, -PYRAMID_BORDER, -i), row - PYRAMID_BORDER, bytes);
    for (int i = 1; y == level->height - 1 && i <= PYRAMID_BORDER; i++)
        memcpy(surface_at(level, -PYRAMID_BORDER, y + i), row - PYRAMID_BORDER, bytes);
}

void pyramid_base_row(const MotionDsp *dsp, const Surface *out, const Surface *luma, int depth,
                      int y)
{
    const void *const rows[3] = {
        surface_at(luma, 0, imax(y - 1, 0)),
        surface_at(luma, 0, y),
        surface_at(luma, 0, imin(y + 1, luma->height - 1)),
    };
    dsp->blur_row(surface_at(out, 0, y), rows, out->width, depth);
    extend_row(out, y);
}

void pyramid_next_row(const MotionDsp *dsp, const Surface *out, const Surface *below, int y)
{
    dsp->halve_row(surface_at(out, 0, y), surface_at(below, 0, 2 * y), below->stride, out->width);
    extend_row(out, y);
}

void motion_invert_row(const Surface *out, const Surface *backward, int row)
{
    const int shift = VECTOR_SHIFT + 3, centre = BLOCK * VECTOR_ONE / 2;
    const Surface field = *backward;
    const Vector *here = surface_at(backward, 0, row);
    Vector *forward = surface_at(out, 0, row);
    for (int column = 0; column < field.width; column++) {
        const Vector there = vector_at(&field, column + ((centre - here[column].x) >> shift),
                                       row + ((centre - here[column].y) >> shift));
        forward[column] = vector_of(-there.x, -there.y);
    }
}

void motion_match_row(CellMatch *out, const Surface *from, const Surface *to,
                      const Surface *vectors, int row)
{
    for (int column = 0; column < vectors->width; column++) {
        const Offset offset = whole_pixels(vector_at(vectors, column, row));
        const uint8_t *a = surface_at(from, column * BLOCK, row * BLOCK);
        const uint8_t *b = window_at(to, column * BLOCK + offset.x, row * BLOCK + offset.y);

        int sum_a = 0, sum_b = 0, squares = 0, products = 0;
        for (int y = 0; y < BLOCK; y++, a += from->stride, b += to->stride) {
            for (int x = 0; x < BLOCK; x++) {
                sum_a += a[x];
                sum_b += b[x];
                squares += a[x] * a[x] + b[x] * b[x];
                products += a[x] * b[x];
            }
        }
        const int contrast = BLOCK_AREA * squares - sum_a * sum_a - sum_b * sum_b;
        const int covariance = BLOCK_AREA * products - sum_a * sum_b;
        out[row * vectors->width + column] =
            (CellMatch){contrast - 2 * covariance, contrast, sum_a, sum_b};
    }
}
