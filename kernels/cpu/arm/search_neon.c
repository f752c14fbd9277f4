#include "kernels/cpu/arm/neon.h"
#include "kernels/cpu/motion/search.h"

typedef struct Patch {
    uint8x16_t rows[MATCH_ROWS];
} Patch;

static ALWAYS_INLINE void load_patch(Patch *out, const uint8_t *a, const uint8_t *b,
                                     ptrdiff_t stride)
{
    uint16x8_t sum_a = vdupq_n_u16(0), sum_b = sum_a;
    UNROLL
    for (int y = 0; y < MATCH_ROWS; y++, a += 2 * stride, b += 2 * stride) {
        out->rows[y] = vld1q_u8(a);
        sum_a = vpadalq_u8(sum_a, out->rows[y]);
        sum_b = vpadalq_u8(sum_b, vld1q_u8(b));
    }
    const int offset = patch_offset(vaddvq_s16(vreinterpretq_s16_u16(vsubq_u16(sum_b, sum_a))));
    const uint8x16_t up = vdupq_n_u8(imax(offset, 0)), down = vdupq_n_u8(imax(-offset, 0));
    UNROLL
    for (int y = 0; y < MATCH_ROWS; y++)
        out->rows[y] = vqsubq_u8(vqaddq_u8(out->rows[y], up), down);
}

static ALWAYS_INLINE int sad(const Patch *a, const uint8_t *b, ptrdiff_t stride)
{
    uint16x8_t sum = vdupq_n_u16(0);
    UNROLL
    for (int y = 0; y < MATCH_ROWS; y++, b += 2 * stride)
        sum = vpadalq_u8(sum, vabdq_u8(a->rows[y], vld1q_u8(b)));
    return vaddvq_u16(sum);
}

static ALWAYS_INLINE int16x8_t difference(const uint8_t *a, const uint8_t *b)
{
    return vreinterpretq_s16_u16(vsubl_u8(vld1_u8(a), vld1_u8(b)));
}

static ALWAYS_INLINE int32x4_t add_products(int32x4_t sum, int16x8_t a, int16x8_t b)
{
    return vmlal_high_s16(vmlal_s16(sum, vget_low_s16(a), vget_low_s16(b)), a, b);
}

static ALWAYS_INLINE Moments sum_moments(const uint8_t *a, const uint8_t *b, ptrdiff_t stride)
{
    int32x4_t xx = vdupq_n_s32(0), yy = xx, xy = xx, dd = xx, xd = xx, yd = xx;
    int16x8_t sum_x = vdupq_n_s16(0), sum_y = sum_x, sum_d = sum_x;
    UNROLL
    for (int i = 0; i < BLOCK; i++, a += stride, b += stride) {
        const int16x8_t ax = difference(a + 1, a - 1), ay = difference(a + stride, a - stride);
        const int16x8_t bx = difference(b + 1, b - 1), by = difference(b + stride, b - stride);
        const int16x8_t x = vaddq_s16(ax, bx), y = vaddq_s16(ay, by), d = difference(a, b);
        xx = add_products(xx, ax, bx);
        yy = add_products(yy, ay, by);
        xy = add_products(add_products(xy, ax, by), ay, bx);
        dd = add_products(dd, d, d);
        xd = add_products(xd, x, d);
        yd = add_products(yd, y, d);
        sum_x = vaddq_s16(sum_x, x);
        sum_y = vaddq_s16(sum_y, y);
        sum_d = vaddq_s16(sum_d, d);
    }
    return (Moments){
        vaddvq_s32(xx), vaddvq_s32(yy),    vaddvq_s32(xy),    vaddvq_s32(dd),    vaddvq_s32(xd),
        vaddvq_s32(yd), vaddvq_s16(sum_x), vaddvq_s16(sum_y), vaddvq_s16(sum_d),
    };
}

#include "kernels/cpu/motion/search_template.h"

void dsp_init_search_neon(MotionDsp *dsp)
{
    dsp->search_rows = search_rows;
    dsp->steady_row = steady_row;
}
