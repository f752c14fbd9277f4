#ifndef KERNELS_CPU_AGGREGATE_H
#define KERNELS_CPU_AGGREGATE_H

#include <math.h>

#include "base/common.h"
#include "kernels/surface.h"
#include "kernels/types.h"

/* A tube that keeps less has less noise left in it, and counts for more. */
static inline float tube_weight(float squared_gains)
{
    return WEIGHT_SCALE / (1 + squared_gains);
}

/* One sample of Dsp.resolve_row, for the C version and for the ends of vector rows. */
static inline void resolve_sample(void *samples, Accumulator *sums, int x, int depth)
{
    const Accumulator sum = sums[x];
    int value = row_sample(samples, sample_element(depth), x);
    if (sum.weight && sum.weight <= WEIGHT_SUM_LIMIT)
        value -=
            (int)lrintf((float)(int32_t)sum.removed / ((float)sum.weight * removed_scale(depth)));
    row_store(samples, sample_element(depth), x, iclip(value, 0, (1 << depth) - 1));
    sums[x] = (Accumulator){0};
}

#endif
