#include <stdlib.h>

#include "base/common.h"
#include "kernels/cpu/motion_dsp.h"

#define HALF (MATCH_SIZE / 2)

static const uint8_t *patch_row(const Patch *patch, int y)
{
    return patch->rows[y % HALF][y / HALF];
}

static int window_sum(const uint8_t *window, ptrdiff_t stride)
{
    int sum = 0;
    for (int y = 0; y < MATCH_SIZE; y++, window += stride)
        for (int x = 0; x < MATCH_SIZE; x++)
            sum += window[x];
    return sum;
}

static void load_patch(Patch *restrict out, const uint8_t *a, const uint8_t *b, ptrdiff_t stride)
{
    const int offset = patch_offset(window_sum(b, stride) - window_sum(a, stride));
    for (int y = 0; y < MATCH_SIZE; y++, a += stride)
        for (int x = 0; x < MATCH_SIZE; x++)
            out->rows[y % HALF][y / HALF][x] = iclip(a[x] + offset, 0, 255);
}

static int sad(const Patch *a, const uint8_t *b, ptrdiff_t stride)
{
    int sum = 0;
    for (int y = 0; y < MATCH_SIZE; y++, b += stride)
        for (int x = 0; x < MATCH_SIZE; x++)
            sum += abs(patch_row(a, y)[x] - b[x]);
    return sum;
}

static int ssd(const Patch *a, const uint8_t *b, ptrdiff_t stride)
{
    int sum = 0;
    for (int y = 0; y < MATCH_SIZE; y++, b += stride)
        for (int x = 0; x < MATCH_SIZE; x++)
            sum += (patch_row(a, y)[x] - b[x]) * (patch_row(a, y)[x] - b[x]);
    return sum;
}

static void sad_3x3(int out[9], const Patch *a, const uint8_t *b, ptrdiff_t stride)
{
    for (int i = 0; i < 9; i++)
        out[i] = sad(a, b + (i / 3 - 1) * stride + i % 3 - 1, stride);
}

static void ssd_cross(int out[CROSS_POINTS], const Patch *a, const uint8_t *b, ptrdiff_t stride)
{
    out[CROSS_CENTRE] = ssd(a, b, stride);
    out[CROSS_LEFT] = ssd(a, b - 1, stride);
    out[CROSS_RIGHT] = ssd(a, b + 1, stride);
    out[CROSS_UP] = ssd(a, b - stride, stride);
    out[CROSS_DOWN] = ssd(a, b + stride, stride);
}

void dsp_init_match_c(MotionDsp *dsp)
{
    dsp->load_patch = load_patch;
    dsp->sad = sad;
    dsp->sad_3x3 = sad_3x3;
    dsp->ssd_cross = ssd_cross;
}
