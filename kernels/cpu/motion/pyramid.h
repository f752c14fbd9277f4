/* One sample of each pyramid routine, for the C versions and for the ends of vector rows. */
#ifndef KERNELS_CPU_MOTION_PYRAMID_H
#define KERNELS_CPU_MOTION_PYRAMID_H

#include "base/common.h"
#include "kernels/surface.h"

static inline int blur_column(const void *const rows[3], int x, int depth)
{
    int sum = 0;
    for (int i = 0; i < 3; i++)
        sum += imin(row_sample(rows[i], sample_element(depth), x) >> (depth - 8), 255) << (i & 1);
    return sum;
}

static inline uint8_t blur_sample(const void *const rows[3], int x, int width, int depth)
{
    return (blur_column(rows, imax(x - 1, 0), depth) + 2 * blur_column(rows, x, depth) +
            blur_column(rows, imin(x + 1, width - 1), depth) + 8) >>
           4;
}

static inline uint8_t halve_sample(const uint8_t *in, ptrdiff_t stride, ptrdiff_t x)
{
    in += 2 * x;
    return (in[0] + in[1] + in[stride] + in[stride + 1] + 2) >> 2;
}

#endif
