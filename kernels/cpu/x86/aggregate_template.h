/* For words.h or words512.h, whichever has been included. */
#ifndef KERNELS_CPU_X86_AGGREGATE_TEMPLATE_H
#define KERNELS_CPU_X86_AGGREGATE_TEMPLATE_H

#include "kernels/cpu/tubes/aggregate.h"

/* The noise of a vector of sums, in the samples' own steps. It clears them. */
static ALWAYS_INLINE Words take_noise(uint32_t *sums, int depth, int amount)
{
    const Words both = load_part(sums, 0);
    store_part(sums, 0, words(0));
    const Words weight = WIDE(srli_epi32)(
        WIDE(add_epi32)(both, WIDE(set1_epi32)(1 << WEIGHT_SHIFT >> 1)), WEIGHT_SHIFT);
    const Words sum = WIDE(add_epi32)(WIDE(srai_epi32)(WIDE(slli_epi32)(both, 32 - WEIGHT_SHIFT),
                                                       32 - WEIGHT_SHIFT - SHARE_SHIFT),
                                      WIDE(srli_epi32)(weight, 1));

    /* The nearest quotient is the one rounded down, or one more. */
    const Words nearest =
        WIDE(cvtps_epi32)(WIDE(div_ps)(WIDE(cvtepi32_ps)(sum), WIDE(cvtepi32_ps)(weight)));
    const Words remainder = WIDE(sub_epi32)(sum, WIDE(mullo_epi32)(nearest, weight));
    const Words mean = WIDE(add_epi32)(nearest, WIDE(srai_epi32)(remainder, 31));
    const int shift = REMOVED_BITS + AMOUNT_BITS - depth;
    const Words part = WIDE(mullo_epi32)(mean, WIDE(set1_epi32)(amount));
    return WIDE(srai_epi32)(WIDE(add_epi32)(part, WIDE(set1_epi32)(1 << shift >> 1)), shift);
}

#endif
