#ifndef KERNELS_CPU_TUBES_AGGREGATE_H
#define KERNELS_CPU_TUBES_AGGREGATE_H

#include <stdbool.h>

#include "kernels/cpu/fixed.h"
#include "kernels/cpu/tubes/dsp.h"

/* A tube that keeps less has less noise left in it, and counts for more. */
static inline void tube_shares(uint16_t *restrict out, int squared_gains, int weight_limit,
                               const Tables *tables)
{
    const int one = 1 << GAIN_BITS;
    const uint16_t weight =
        (uint16_t)imin(WEIGHT_SCALE * one / (one + (squared_gains >> GAIN_BITS)), weight_limit);
    for (int i = 0; i < BLOCK_AREA; i++)
        out[i] = (uint16_t)(((unsigned)tables->window[i] * weight >> 16) + 1);
}

static inline bool is_hole(uint16_t weight)
{
    return (weight == 0) | (weight == WEIGHT_FULL);
}

/* One sample of Dsp.resolve_row, for the C version and for the ends of vector rows. */
static inline void resolve_sample(void *out, const void *samples, const SumsAt *sums, int x,
                                  int depth, int amount)
{
    const int weight = sums->weight[x];
    const int sum = (int32_t)sums->removed[x] + weight / 2;
    const int mean = sum / weight - (sum % weight < 0);
    const int noise = round_shift(mean * amount, REMOVED_BITS + AMOUNT_BITS - depth);
    const Element element = sample_element(depth);
    row_store(out, element, x, iclip(row_sample(samples, element, x) - noise, 0, (1 << depth) - 1));
    sums->removed[x] = sums->weight[x] = 0;
}

#endif
