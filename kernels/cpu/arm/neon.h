#ifndef KERNELS_CPU_ARM_NEON_H
#define KERNELS_CPU_ARM_NEON_H

#include <arm_neon.h>

#include "base/common.h"

/* Arrays of vectors stay in registers only if the loops over them are unrolled. */
#define UNROLL _Pragma("GCC unroll 16")

static ALWAYS_INLINE uint8x8_t load_as_8_bits(const void *row, int x, int depth)
{
    if (depth == 8)
        return vld1_u8((const uint8_t *)row + x);
    const uint16x8_t samples = vld1q_u16((const uint16_t *)row + x);
    return vqmovn_u16(vshlq_u16(samples, vdupq_n_s16((int16_t)(8 - depth))));
}

#endif
