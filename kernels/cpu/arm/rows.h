/* Blocks of 16-bit values. A vector holds one row. */
#ifndef KERNELS_CPU_ARM_ROWS_H
#define KERNELS_CPU_ARM_ROWS_H

#include "kernels/constants.h"
#include "kernels/cpu/arm/neon.h"

static ALWAYS_INLINE int16x8_t load_row(const void *block, int y)
{
    return vld1q_s16((const int16_t *)block + y * BLOCK);
}

static ALWAYS_INLINE void store_row(int16_t *block, int y, int16x8_t row)
{
    vst1q_s16(block + y * BLOCK, row);
}

/* Samples of over 8 bits, held to their range. */
static ALWAYS_INLINE uint16x8_t load_deep_row(const void *samples, int depth)
{
    return vminq_u16(vld1q_u16(samples), vdupq_n_u16((uint16_t)((1 << depth) - 1)));
}

/* A row of 32-bit sums. */
typedef struct WideRow {
    int32x4_t low, high;
} WideRow;

static ALWAYS_INLINE WideRow add_products(WideRow sums, int16x8_t a, int16x8_t b)
{
    return (WideRow){vmlal_s16(sums.low, vget_low_s16(a), vget_low_s16(b)),
                     vmlal_high_s16(sums.high, a, b)};
}

static ALWAYS_INLINE int sum_across(WideRow sums)
{
    return vaddvq_s32(vaddq_s32(sums.low, sums.high));
}

/* Intrinsics want a literal lane, which an unrolled loop's counter is not. Given vector[lane]
 * instead, GCC fetches each factor through a general register. */
// clang-format off
#define BY_LANE(intrinsic, lane, ...)          \
    ((lane) == 0 ? intrinsic(__VA_ARGS__, 0) : \
     (lane) == 1 ? intrinsic(__VA_ARGS__, 1) : \
     (lane) == 2 ? intrinsic(__VA_ARGS__, 2) : \
     (lane) == 3 ? intrinsic(__VA_ARGS__, 3) : \
     (lane) == 4 ? intrinsic(__VA_ARGS__, 4) : \
     (lane) == 5 ? intrinsic(__VA_ARGS__, 5) : \
     (lane) == 6 ? intrinsic(__VA_ARGS__, 6) : intrinsic(__VA_ARGS__, 7))
// clang-format on

static ALWAYS_INLINE int16x8_t times_lane(int16x8_t row, int16x8_t fractions, int lane)
{
    return BY_LANE(vqrdmulhq_laneq_s16, lane, row, fractions);
}

static ALWAYS_INLINE WideRow multiply_wide(int16x8_t row, int16x8_t factors, int lane)
{
    return (WideRow){BY_LANE(vmull_laneq_s16, lane, vget_low_s16(row), factors),
                     BY_LANE(vmull_high_laneq_s16, lane, row, factors)};
}

static ALWAYS_INLINE WideRow add_multiple(WideRow sums, int16x8_t row, int16x8_t factors, int lane)
{
    return (WideRow){BY_LANE(vmlal_laneq_s16, lane, sums.low, vget_low_s16(row), factors),
                     BY_LANE(vmlal_high_laneq_s16, lane, sums.high, row, factors)};
}

/* Rounds and saturates. A macro, since `bits` is part of the instruction. */
#define NARROW(sums, bits) vqrshrn_high_n_s32(vqrshrn_n_s32((sums).low, bits), (sums).high, bits)

#endif
