#include "kernels/cpu/arm/neon.h"
#include "kernels/cpu/lanes.h"
#include "kernels/cpu/motion/motion_dsp.h"
#include "kernels/cpu/motion/pyramid.h"

static ALWAYS_INLINE uint16x8_t weigh_121(uint16x8_t a, uint16x8_t b, uint16x8_t c)
{
    return vmlaq_n_u16(vaddq_u16(a, c), b, 2);
}

static ALWAYS_INLINE uint16x8_t blur_columns(const void *const rows[3], int x, int depth)
{
    const uint16x8_t outer =
        vaddl_u8(load_as_8_bits(rows[0], x, depth), load_as_8_bits(rows[2], x, depth));
    return vmlal_u8(outer, load_as_8_bits(rows[1], x, depth), vdup_n_u8(2));
}

static ALWAYS_INLINE void blur_lanes(uint8_t *out, const void *const rows[3], int x, int depth)
{
    const uint16x8_t sum = weigh_121(blur_columns(rows, x - 1, depth), blur_columns(rows, x, depth),
                                     blur_columns(rows, x + 1, depth));
    vst1_u8(out + x, vrshrn_n_u16(sum, 4));
}

static ALWAYS_INLINE void blur(uint8_t *out, const void *const from[3], int width, int depth)
{
    const void *const rows[3] = {from[0], from[1], from[2]};
    WALK_ROW(x, width, 8, out[x] = blur_sample(rows, x, width, depth),
             blur_lanes(out, rows, x, depth))
}

static void blur_row(uint8_t *out, const void *const rows[3], int width, int depth)
{
    if (depth == 8)
        blur(out, rows, width, 8);
    else
        blur(out, rows, width, depth);
}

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
    dsp->blur_row = blur_row;
    dsp->halve_row = halve_row;
}
