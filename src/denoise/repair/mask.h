/* A set of pixels in a small square. */
#ifndef SRC_DENOISE_REPAIR_MASK_H
#define SRC_DENOISE_REPAIR_MASK_H

#include <stdbool.h>
#include <stdint.h>

#include "base/common.h"

#define MASK_SIDE   64
#define MASK_MIDDLE 32

/* Most are of a few rows, so only those from `top` to before `bottom` are worked on. */
typedef struct Mask {
    int top, bottom;
    uint64_t rows[MASK_SIDE];
} Mask;

#define FOR_EACH_IN_MASK(mask, x, y)                                                               \
    for (int(y) = (mask)->top, (x); (y) < (mask)->bottom; (y)++)                                   \
        for (uint64_t bits = (mask)->rows[y]; bits && ((x) = __builtin_ctzll(bits), true);         \
             bits &= bits - 1)

static inline bool mask_has(const Mask *mask, int x, int y)
{
    return x >= 0 && y >= 0 && x < MASK_SIDE && y < MASK_SIDE && mask->rows[y] >> x & 1;
}

static inline void mask_add(Mask *mask, int x, int y)
{
    mask->top = mask->bottom ? imin(mask->top, y) : y;
    mask->bottom = imax(mask->bottom, y + 1);
    mask->rows[y] |= UINT64_C(1) << x;
}

/* Adds the eight neighbours of every pixel. */
static inline void mask_widen(Mask *mask)
{
    mask->top = imax(mask->top - 1, 0);
    mask->bottom = imin(mask->bottom + 1, MASK_SIDE);
    uint64_t above = 0;
    for (int y = mask->top; y < mask->bottom; y++) {
        const uint64_t row = above | mask->rows[y] | mask->rows[y + (y < MASK_SIDE - 1)];
        above = mask->rows[y];
        mask->rows[y] = row | row << 1 | row >> 1;
    }
}

static inline void mask_remove(Mask *mask, const Mask *other)
{
    for (int y = other->top; y < other->bottom; y++)
        mask->rows[y] &= ~other->rows[y];
}

#endif
