#include "kernels/cpu/arm/neon.h"
#include "kernels/cpu/lanes.h"
#include "kernels/cpu/motion/field.h"

#define LANES 4

typedef struct Equations {
    int16x4_t xx, xy, yy;
    int32x4_t slope_x, slope_y;
} Equations;

/* The x and the y of four vectors. */
static ALWAYS_INLINE int16x4x2_t load_apart(const Vector *vectors)
{
    return vld2_s16((const int16_t *)vectors);
}

static ALWAYS_INLINE void add_equations(Equations *sum, int16x4x2_t own, const FitRow *row,
                                        int column)
{
    const int16x4x2_t vector = load_apart(row->part[FIT_VECTOR] + column);
    const int16x4x2_t row_x = load_apart(row->part[FIT_ROW_X] + column);
    const int16x4x2_t row_y = load_apart(row->part[FIT_ROW_Y] + column);
    const int16x4x2_t slope = load_apart(row->part[FIT_SLOPE] + column);
    const int16x4_t x = vsub_s16(vector.val[0], own.val[0]);
    const int16x4_t y = vsub_s16(vector.val[1], own.val[1]);
    const int16x4_t agrees = vreinterpret_s16_u16(
        vclt_s16(vqadd_s16(vabs_s16(x), vabs_s16(y)), vdup_n_s16(SAME_OBJECT)));
    const int16x4_t xx = vand_s16(agrees, row_x.val[0]), xy = vand_s16(agrees, row_x.val[1]);
    const int16x4_t yy = vand_s16(agrees, row_y.val[1]);
    sum->xx = vadd_s16(sum->xx, xx);
    sum->xy = vadd_s16(sum->xy, xy);
    sum->yy = vadd_s16(sum->yy, yy);
    sum->slope_x =
        vmlal_s16(vmlal_s16(vaddw_s16(sum->slope_x, vand_s16(agrees, slope.val[0])), xx, x), xy, y);
    sum->slope_y =
        vmlal_s16(vmlal_s16(vaddw_s16(sum->slope_y, vand_s16(agrees, slope.val[1])), xy, x), yy, y);
}

/* Divides bit by bit, since a step has only five. */
static ALWAYS_INLINE int16x4_t limited_step(int32x4_t numerator, int32x4_t determinant)
{
    _Static_assert(STEP_LIMIT < 32, "a step has five bits");
    int32x4_t rest = vsraq_n_s32(vabsq_s32(numerator), determinant, 1), size = vdupq_n_s32(0);
    UNROLL
    for (int bit = 16; bit > 0; bit >>= 1) {
        const int32x4_t part = vmulq_n_s32(determinant, bit);
        const int32x4_t fits = vreinterpretq_s32_u32(vcgeq_s32(rest, part));
        rest = vsubq_s32(rest, vandq_s32(fits, part));
        size = vsubq_s32(vaddq_s32(size, size), fits);
    }
    size = vminq_s32(size, vdupq_n_s32(STEP_LIMIT));
    return vmovn_s32(vbslq_s32(vcltzq_s32(numerator), vnegq_s32(size), size));
}

static ALWAYS_INLINE int16x4x2_t solve_cells(const FitRow rows[3], int column)
{
    const int16x4x2_t own = load_apart(rows[1].part[FIT_VECTOR] + column);
    Equations sum = {0};
    add_equations(&sum, own, &rows[0], column);
    add_equations(&sum, own, &rows[2], column);
    UNROLL
    for (int i = -1; i <= 1; i++)
        add_equations(&sum, own, &rows[1], column + i);

    const int32x4_t xx = vmovl_s16(sum.xx), yy = vmovl_s16(sum.yy), diagonal = vmulq_s32(xx, yy);
    const uint32x4_t has_minimum =
        vcltq_s32(vmull_s16(sum.xy, sum.xy), vsubq_s32(diagonal, vshrq_n_s32(diagonal, 4)));
    const int32x4_t xy = vandq_s32(vreinterpretq_s32_u32(has_minimum), vmovl_s16(sum.xy));
    const int32x4_t determinant = vmlsq_s32(diagonal, xy, xy);
    const int32x4_t x = vmlsq_s32(vmulq_s32(yy, sum.slope_x), xy, sum.slope_y);
    const int32x4_t y = vmlsq_s32(vmulq_s32(xx, sum.slope_y), xy, sum.slope_x);
    return (int16x4x2_t){{vadd_s16(own.val[0], limited_step(x, determinant)),
                          vadd_s16(own.val[1], limited_step(y, determinant))}};
}

static void solve_row(Vector *out, const FitRow rows[3], int columns)
{
    WALK_ROW(column, columns, LANES, out[column] = solve_cell(rows, column, columns),
             vst2_s16((int16_t *)(out + column), solve_cells(rows, column)))
}

static ALWAYS_INLINE int16x8_t median3(int16x8_t a, int16x8_t b, int16x8_t c)
{
    return vmaxq_s16(vminq_s16(a, b), vminq_s16(vmaxq_s16(a, b), c));
}

static ALWAYS_INLINE int16x8_t median_cells(const Vector *const rows[3], int column)
{
    int16x8_t lows = vdupq_n_s16(INT16_MIN), highs = vdupq_n_s16(INT16_MAX), middles[3];
    UNROLL
    for (int i = 0; i < 3; i++) {
        const int16_t *own = (const int16_t *)(rows[i] + column);
        const int16x8_t a = vld1q_s16(own - 2), b = vld1q_s16(own), c = vld1q_s16(own + 2);
        lows = vmaxq_s16(lows, vminq_s16(vminq_s16(a, b), c));
        highs = vminq_s16(highs, vmaxq_s16(vmaxq_s16(a, b), c));
        middles[i] = median3(a, b, c);
    }
    return median3(lows, median3(middles[0], middles[1], middles[2]), highs);
}

static void median_row(Vector *out, const Vector *const rows[3], int columns)
{
    WALK_ROW(column, columns, LANES, out[column] = median_cell(rows, column, columns),
             vst1q_s16((int16_t *)(out + column), median_cells(rows, column)))
}

void dsp_init_field_neon(MotionDsp *dsp)
{
    dsp->solve_row = solve_row;
    dsp->median_row = median_row;
}
