#include "kernels/cpu/tubes/aggregate.h"

static void accumulate(uint32_t *sums, ptrdiff_t stride, const int16_t block[BLOCK_AREA],
                       const Shares *shares)
{
    for (int y = 0; y < BLOCK; y++, sums += stride) {
        for (int x = 0, i = y * BLOCK; x < BLOCK; x++, i++) {
            const uint32_t sum =
                sums[x] + shares->weights[i] + times(block[i], shares->fractions[i]);
            sums[x] = sum > sums[x] ? sum : sums[x];
        }
    }
}

static void resolve_row(void *out, const void *samples, uint32_t *sums, int width, int depth,
                        int amount)
{
    for (int x = 0; x < width; x++)
        resolve_sample(out, samples, sums, x, depth, amount);
}

void dsp_init_aggregate_c(Dsp *dsp)
{
    dsp->share = shares_fill;
    dsp->accumulate = accumulate;
    dsp->resolve_row = resolve_row;
}
