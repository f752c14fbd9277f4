/* 16-bit fixed point, as vector instructions do it. */
#ifndef KERNELS_CPU_FIXED_H
#define KERNELS_CPU_FIXED_H

#include <stdint.h>

#include "base/common.h"

static inline int16_t saturate(int value)
{
    return (int16_t)iclip(value, INT16_MIN, INT16_MAX);
}

static inline int round_shift(int value, int bits)
{
    return (value + (1 << bits >> 1)) >> bits;
}

/* `fraction` is over 2^15, and not -1. */
static inline int16_t times(int16_t value, int16_t fraction)
{
    return (int16_t)round_shift(value * fraction, 15);
}

#endif
