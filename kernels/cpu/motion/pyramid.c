#include "kernels/cpu/motion/pyramid.h"

#include "kernels/cpu/motion/motion_dsp.h"

static void blur_row(uint8_t *out, const void *const rows[3], int width, int depth)
{
    for (int x = 0; x < width; x++)
        out[x] = blur_sample(rows, x, width, depth);
}

static void halve_row(uint8_t *out, const uint8_t *in, ptrdiff_t stride, int width)
{
    for (int x = 0; x < width; x++)
        out[x] = halve_sample(in, stride, x);
}

void dsp_init_pyramid_c(MotionDsp *dsp)
{
    dsp->blur_row = blur_row;
    dsp->halve_row = halve_row;
}
