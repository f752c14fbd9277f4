#include "kernels/cpu/arm/rows.h"
#include "kernels/cpu/fixed.h"
#include "kernels/cpu/tubes/dsp.h"

static void byte_cell_means(uint16_t *out, const uint8_t *top, ptrdiff_t stride, int count)
{
    for (int cell = 0; cell < count; cell++, top += BLOCK) {
        uint16x8_t sums = vdupq_n_u16(0);
        UNROLL
        for (int y = 0; y < BLOCK; y += 2)
            sums = vaddq_u16(sums,
                             vaddl_u8(vld1_u8(top + y * stride), vld1_u8(top + (y + 1) * stride)));
        out[cell] = vaddvq_u16(sums);
    }
}

static void cell_means(uint16_t *out, const void *samples, ptrdiff_t stride, int depth, int count)
{
    if (depth == 8) {
        byte_cell_means(out, samples, stride, count);
        return;
    }
    const uint8_t *top = samples;
    for (int cell = 0; cell < count; cell++, top += BLOCK * sizeof(uint16_t)) {
        uint32x4_t sums = vdupq_n_u32(0);
        UNROLL
        for (int y = 0; y < BLOCK; y++)
            sums = vpadalq_u16(sums, load_deep_row(top + y * stride, depth));
        out[cell] = (uint16_t)(vaddvq_u32(sums) >> (depth - 8));
    }
}

static ALWAYS_INLINE int16x8_t subtract_bytes(uint8x8_t a, uint8x8_t b)
{
    return vreinterpretq_s16_u16(vsubl_u8(a, b));
}

static ALWAYS_INLINE void centre(int16x8_t slopes[BLOCK])
{
    int16x8_t sums = slopes[0];
    UNROLL
    for (int y = 1; y < BLOCK; y++)
        sums = vaddq_s16(sums, slopes[y]);
    const int16x8_t mean = vdupq_n_s16((int16_t)round_shift(vaddlvq_s16(sums), 6));
    UNROLL
    for (int y = 0; y < BLOCK; y++)
        slopes[y] = vsubq_s16(slopes[y], mean);
}

static ALWAYS_INLINE void fill_template(Template *out, const uint8_t *top, ptrdiff_t stride,
                                        int depth)
{
    const uint8x8_t left = {0, 0, 1, 2, 3, 4, 5, 6}, right = {1, 2, 3, 4, 5, 6, 7, 7};
    uint8x8_t rows[BLOCK];
    UNROLL
    for (int y = 0; y < BLOCK; y++)
        rows[y] = load_as_8_bits(top + y * stride, 0, depth);

    int16x8_t slope_x[BLOCK], slope_y[BLOCK];
    UNROLL
    for (int y = 0; y < BLOCK; y++) {
        store_row(out->samples, template_row(y), vreinterpretq_s16_u16(vshll_n_u8(rows[y], 4)));
        slope_x[y] = subtract_bytes(vtbl1_u8(rows[y], right), vtbl1_u8(rows[y], left));
        slope_y[y] = subtract_bytes(rows[imin(y + 1, BLOCK - 1)], rows[imax(y - 1, 0)]);
    }
    centre(slope_x);
    centre(slope_y);

    WideRow xx = {0}, xy = {0}, yy = {0};
    UNROLL
    for (int y = 0; y < BLOCK; y++) {
        store_row(out->slope_x, template_row(y), slope_x[y]);
        store_row(out->slope_y, template_row(y), slope_y[y]);
        xx = add_products(xx, slope_x[y], slope_x[y]);
        xy = add_products(xy, slope_x[y], slope_y[y]);
        yy = add_products(yy, slope_y[y], slope_y[y]);
    }
    out->xx = sum_across(xx);
    out->xy = sum_across(xy);
    out->yy = sum_across(yy);
}

static void load_template(Template *out, const void *samples, ptrdiff_t stride, int depth)
{
    if (depth == 8)
        fill_template(out, samples, stride, 8);
    else
        fill_template(out, samples, stride, depth);
}

static ALWAYS_INLINE int16x8_t interpolate(const uint8_t *row, int depth, int right)
{
    const uint16x8_t near =
        vmull_u8(load_as_8_bits(row, 0, depth), vdup_n_u8((uint8_t)(16 - right)));
    return vreinterpretq_s16_u16(
        vmlal_u8(near, load_as_8_bits(row, 1, depth), vdup_n_u8((uint8_t)right)));
}

static ALWAYS_INLINE void compare_rows(Comparison *out, const Template *template,
                                       const uint8_t *row, ptrdiff_t stride, int depth, int right,
                                       int down)
{
    WideRow squares = {0}, along_x = {0}, along_y = {0};
    int16x8_t sums = vdupq_n_s16(0), above = interpolate(row, depth, right);
    UNROLL
    for (int y = 0; y < BLOCK; y++) {
        const int at = template_row(y);
        const int16x8_t below = interpolate(row += stride, depth, right);
        const int16x8_t step = vqrdmulhq_n_s16(vsubq_s16(below, above), (int16_t)(down << 11));
        const int16x8_t difference =
            vsubq_s16(vsubq_s16(load_row(template->samples, at), above), step);
        squares = add_products(squares, difference, difference);
        sums = vaddq_s16(sums, difference);
        along_x = add_products(along_x, difference, load_row(template->slope_x, at));
        along_y = add_products(along_y, difference, load_row(template->slope_y, at));
        above = below;
    }
    *out = (Comparison){sum_across(squares), vaddlvq_s16(sums), sum_across(along_x),
                        sum_across(along_y)};
}

static void compare(Comparison *out, const Template *template, const void *samples,
                    ptrdiff_t stride, int depth, int right, int down)
{
    if (depth == 8)
        compare_rows(out, template, samples, stride, 8, right, down);
    else
        compare_rows(out, template, samples, stride, depth, right, down);
}

void dsp_init_tracking_neon(Dsp *dsp)
{
    dsp->cell_means = cell_means;
    dsp->load_template = load_template;
    dsp->compare = compare;
}
