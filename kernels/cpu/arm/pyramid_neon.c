#include "kernels/cpu/arm/neon.h"
#include "kernels/cpu/motion_dsp.h"
#include "kernels/cpu/pyramid.h"

static void halve_row(uint8_t *out, const uint8_t *in, ptrdiff_t stride, int width)
{
    ptrdiff_t x = 0;
    for (; x + 8 <= width; x += 8) {
        const uint16x8_t upper = vpaddlq_u8(vld1q_u8(in + 2 * x));
        vst1_u8(out + x, vrshrn_n_u16(vpadalq_u8(upper, vld1q_u8(in + stride + 2 * x)), 2));
    }
    for (; x < width; x++)
        out[x] = halve_sample(in, stride, x);
}

void dsp_init_pyramid_neon(MotionDsp *dsp)
{
    dsp->halve_row = halve_row;
}
