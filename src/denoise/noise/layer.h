/* One layer of a small trained network. */
#ifndef SRC_DENOISE_NOISE_LAYER_H
#define SRC_DENOISE_NOISE_LAYER_H

#include <string.h>

#include "base/common.h"

/* A row of biases, then a row of weights for each input. */
#define LAYER(name, inputs, outputs) float name[1 + (inputs)][outputs]

/* With constant sizes, the sums stay in vector registers. */
static ALWAYS_INLINE void add_rows(float *restrict sums, const float *restrict rows,
                                   const float *restrict in, int inputs, int outputs)
{
    for (int i = 0; i < inputs; i++)
#pragma GCC unroll 32
        for (int o = 0; o < outputs; o++)
            sums[o] += in[i] * rows[i * outputs + o];
}

static ALWAYS_INLINE void rectify(float *values, int count)
{
    for (int i = 0; i < count; i++)
        values[i] = fmax2(values[i], 0);
}

/* These take arrays, and not pointers. The first adds what `count` inputs from `first` on give. */
#define LAYER_ADD(sums, layer, first, in, count)                                                   \
    add_rows(sums, (const float *)(layer) + (ptrdiff_t)(1 + (first)) * COUNT_OF((layer)[0]), in,   \
             count, COUNT_OF((layer)[0]))

#define LAYER_START(sums, layer) memcpy(sums, (layer)[0], sizeof((layer)[0]))

#define LAYER_RUN(sums, layer, in)                                                                 \
    (LAYER_START(sums, layer), LAYER_ADD(sums, layer, 0, in, COUNT_OF(layer) - 1))

#endif
