#include <stdlib.h>

#include "kernels/cpu/dsp.h"

static int sad(const uint8_t *a, const uint8_t *b, ptrdiff_t stride)
{
    int sum = 0;
    for (int y = 0; y < MATCH_SIZE; y++, a += stride, b += stride)
        for (int x = 0; x < MATCH_SIZE; x++)
            sum += abs(a[x] - b[x]);
    return sum;
}

static int ssd(const uint8_t *a, const uint8_t *b, ptrdiff_t stride)
{
    int sum = 0;
    for (int y = 0; y < MATCH_SIZE; y++, a += stride, b += stride)
        for (int x = 0; x < MATCH_SIZE; x++)
            sum += (a[x] - b[x]) * (a[x] - b[x]);
    return sum;
}

static void sad_3x3(int out[9], const uint8_t *a, const uint8_t *b, ptrdiff_t stride)
{
    for (int i = 0; i < 9; i++)
        out[i] = sad(a, b + (i / 3 - 1) * stride + i % 3 - 1, stride);
}

static void ssd_cross(int out[CROSS_POINTS], const uint8_t *a, const uint8_t *b, ptrdiff_t stride)
{
    out[CROSS_CENTRE] = ssd(a, b, stride);
    out[CROSS_LEFT] = ssd(a, b - 1, stride);
    out[CROSS_RIGHT] = ssd(a, b + 1, stride);
    out[CROSS_UP] = ssd(a, b - stride, stride);
    out[CROSS_DOWN] = ssd(a, b + stride, stride);
}

void dsp_init_match_c(Dsp *dsp)
{
    dsp->sad = sad;
    dsp->sad_3x3 = sad_3x3;
    dsp->ssd_cross = ssd_cross;
}
