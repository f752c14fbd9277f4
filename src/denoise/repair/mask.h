/* A set of pixels in a small square. */
#ifndef SRC_DENOISE_REPAIR_MASK_H
#define SRC_DENOISE_REPAIR_MASK_H

#include <stdbool.h>
#include <stdint.h>

#define MASK_SIDE   64
#define MASK_MIDDLE 32

typedef struct Mask {
    uint64_t rows[MASK_SIDE];
} Mask;

#define FOR_EACH_IN_MASK(mask, x, y)                                                               \
    for (int(y) = 0, (x); (y) < MASK_SIDE; (y)++)                                                  \
        for (uint64_t bits = (mask)->rows[y]; bits && ((x) = __builtin_ctzll(bits), true);         \
             bits &= bits - 1)

static inline bool mask_has(const Mask *mask, int x, int y)
{
    return x >= 0 && y >= 0 && x < MASK_SIDE && y < MASK_SIDE && mask->rows[y] >> x & 1;
}

static inline void mask_add(Mask *mask, int x, int y)
{
    mask->rows[y] |= UINT64_C(1) << x;
}

/* With the eight neighbours of every pixel. */
static inline Mask mask_widened(const Mask *mask)
{
    Mask wider;
    for (int y = 0; y < MASK_SIDE; y++) {
        const uint64_t row =
            mask->rows[y] | mask->rows[y - (y > 0)] | mask->rows[y + (y < MASK_SIDE - 1)];
        wider.rows[y] = row | row << 1 | row >> 1;
    }
    return wider;
}

static inline void mask_remove(Mask *mask, const Mask *other)
{
    for (int y = 0; y < MASK_SIDE; y++)
        mask->rows[y] &= ~other->rows[y];
}

#endif
