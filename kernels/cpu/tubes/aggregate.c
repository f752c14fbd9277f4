#include "kernels/cpu/tubes/aggregate.h"

static void accumulate(const SumsAt *sums, const int16_t block[BLOCK_AREA],
                       const uint16_t shares[BLOCK_AREA])
{
    for (int y = 0; y < BLOCK; y++, block += BLOCK, shares += BLOCK) {
        uint32_t *removed = sums->removed + y * sums->removed_stride;
        uint16_t *weight = sums->weight + y * sums->weight_stride;
        for (int x = 0; x < BLOCK; x++) {
            removed[x] += (uint32_t)(block[x] * shares[x]);
            weight[x] = (uint16_t)imin(weight[x] + shares[x], WEIGHT_FULL);
        }
    }
}

static void resolve_row(void *out, const void *samples, const SumsAt *sums, int width, int depth,
                        int amount)
{
    for (int x = 0; x < width; x++)
        resolve_sample(out, samples, sums, x, depth, amount);
}

void dsp_init_aggregate_c(Dsp *dsp)
{
    dsp->accumulate = accumulate;
    dsp->resolve_row = resolve_row;
}
