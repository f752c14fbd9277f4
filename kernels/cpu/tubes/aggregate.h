#ifndef KERNELS_CPU_TUBES_AGGREGATE_H
#define KERNELS_CPU_TUBES_AGGREGATE_H

#include "kernels/cpu/fixed.h"
#include "kernels/cpu/tubes/dsp.h"

/* A tube that keeps less has less noise left in it, and counts for more. */
static inline int tube_weight(int squared_gains, int weight_limit)
{
    const int half_at = HALF_WEIGHT_AT << GAIN_BITS;
    return weight_limit * half_at / (half_at + (squared_gains >> GAIN_BITS));
}

static inline void shares_fill(Shares *restrict out, int weight, const Tables *tables)
{
    for (int i = 0; i < BLOCK_AREA; i++) {
        const uint16_t share =
            (uint16_t)(((unsigned)tables->window[i] * (uint16_t)weight >> 16) + 1);
        out->fractions[i] = (int16_t)(share << (15 - SHARE_SHIFT));
        out->weights[i] = (uint32_t)share << WEIGHT_SHIFT;
    }
}

static inline int weight_in(uint32_t sum)
{
    return (int)((sum + (1 << WEIGHT_SHIFT >> 1)) >> WEIGHT_SHIFT);
}

static inline int removed_in(uint32_t sum)
{
    return (int32_t)(sum << (32 - WEIGHT_SHIFT)) >> (32 - WEIGHT_SHIFT);
}

/* One sample of Dsp.resolve_row, for the C version and for the ends of vector rows. */
static inline void resolve_sample(void *out, const void *samples, uint32_t *sums, int x, int depth,
                                  int amount)
{
    const int weight = weight_in(sums[x]), sum = removed_in(sums[x]) * SHARE_ONE + weight / 2;
    const int mean = sum / weight - (sum % weight < 0);
    const int noise = round_shift(mean * amount, REMOVED_BITS + AMOUNT_BITS - depth);
    const Element element = sample_element(depth);
    row_store(out, element, x, iclip(row_sample(samples, element, x) - noise, 0, (1 << depth) - 1));
    sums[x] = 0;
}

#endif
