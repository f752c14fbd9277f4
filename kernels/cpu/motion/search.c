#include "kernels/cpu/motion/search.h"

#include <stdlib.h>

typedef struct Patch {
    uint8_t rows[MATCH_ROWS][MATCH_SIZE];
} Patch;

static int window_sum(const uint8_t *window, ptrdiff_t stride)
{
    int sum = 0;
    for (int y = 0; y < MATCH_ROWS; y++, window += 2 * stride)
        for (int x = 0; x < MATCH_SIZE; x++)
            sum += window[x];
    return sum;
}

static void load_patch(Patch *restrict out, const uint8_t *a, const uint8_t *b, ptrdiff_t stride)
{
    const int offset = patch_offset(window_sum(b, stride) - window_sum(a, stride));
    for (int y = 0; y < MATCH_ROWS; y++, a += 2 * stride)
        for (int x = 0; x < MATCH_SIZE; x++)
            out->rows[y][x] = iclip(a[x] + offset, 0, 255);
}

static int sad(const Patch *a, const uint8_t *b, ptrdiff_t stride)
{
    int sum = 0;
    for (int y = 0; y < MATCH_ROWS; y++, b += 2 * stride)
        for (int x = 0; x < MATCH_SIZE; x++)
            sum += abs(a->rows[y][x] - b[x]);
    return sum;
}

static Moments sum_moments(const uint8_t *a, const uint8_t *b, ptrdiff_t stride)
{
    Moments m = {0};
    for (int y = 0; y < BLOCK; y++, a += stride, b += stride) {
        for (int x = 0; x < BLOCK; x++) {
            const int ax = a[x + 1] - a[x - 1], ay = a[x + stride] - a[x - stride];
            const int bx = b[x + 1] - b[x - 1], by = b[x + stride] - b[x - stride];
            const int d = a[x] - b[x];
            m.xx += ax * bx;
            m.yy += ay * by;
            m.xy += ax * by + ay * bx;
            m.dd += d * d;
            m.xd += (ax + bx) * d;
            m.yd += (ay + by) * d;
            m.x += ax + bx;
            m.y += ay + by;
            m.d += d;
        }
    }
    return m;
}

#include "kernels/cpu/motion/search_template.h"

void dsp_init_search_c(MotionDsp *dsp)
{
    dsp->search_rows = search_rows;
    dsp->steady_row = steady_row;
}
