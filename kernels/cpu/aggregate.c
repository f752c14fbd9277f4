#include "kernels/cpu/aggregate.h"

#include "kernels/cpu/dsp.h"

static void accumulate(Accumulator *sums, ptrdiff_t stride, const float block[BLOCK_AREA],
                       float scale, float weight, const Tables *tables)
{
    for (int y = 0; y < BLOCK; y++) {
        Accumulator *row = (Accumulator *)((uint8_t *)sums + y * stride);
        for (int x = 0; x < BLOCK; x++) {
            const long share = lrintf(fmax2(weight * tables->window[y][x], 1));
            const float removed =
                fclip(block[y * BLOCK + x] * scale, -REMOVED_LIMIT, REMOVED_LIMIT);
            row[x].removed += (uint32_t)lrintf(removed * (float)share);
            row[x].weight += (uint32_t)share;
        }
    }
}

static void resolve_row(void *samples, Accumulator *sums, int width, int depth)
{
    for (int x = 0; x < width; x++)
        resolve_sample(samples, sums, x, depth);
}

void dsp_init_aggregate_c(Dsp *dsp)
{
    dsp->accumulate = accumulate;
    dsp->resolve_row = resolve_row;
}
