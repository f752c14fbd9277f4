#include "kernels/cpu/nlmeans/nlmeans_dsp.h"

#include <stdlib.h>

#include "config.h"
#include "kernels/cpu/fixed.h"
#include "kernels/surface.h"

static int16_t interpolate(const int16_t *before, ptrdiff_t step, int phase)
{
    const int own = before[step];
    return (int16_t)(own + round_shift((before[0] - own) * TAP_BEFORE(phase), 15) +
                     round_shift((before[2 * step] - own) * TAP_NEXT(phase), 15) +
                     round_shift((before[3 * step] - own) * TAP_LAST(phase), 15));
}

static void warp(int16_t *out, ptrdiff_t stride, const uint8_t *source, ptrdiff_t source_stride,
                 int depth, int phase_x, int phase_y)
{
    int16_t across[WARP_SOURCE * BLOCK];
    for (int y = 0; y < WARP_SOURCE; y++, source += source_stride) {
        int16_t row[WARP_SOURCE];
        for (int x = 0; x < WARP_SOURCE; x++) {
            const int sample = imin(row_sample(source, sample_element(depth), x), (1 << depth) - 1);
            row[x] = (int16_t)(sample << LAYER_BITS >> depth);
        }
        for (int x = 0; x < BLOCK; x++)
            across[y * BLOCK + x] = interpolate(&row[x], 1, phase_x);
    }
    for (int y = 0; y < BLOCK; y++, out += stride)
        for (int x = 0; x < BLOCK; x++)
            out[x] =
                (int16_t)iclip(interpolate(&across[y * BLOCK + x], BLOCK, phase_y), 0, LAYER_LIMIT);
}

static int square(int difference, int scale)
{
    const int scaled = imin(round_shift(abs(difference) * scale, 15), DIFFERENCE_LIMIT);
    return scaled * scaled;
}

static int cell_distance(const int16_t *own, const int16_t *other, ptrdiff_t stride, int scale)
{
    int sum = 0;
    for (int y = 0; y < BLOCK; y++, own += stride, other += stride)
        for (int x = 0; x < BLOCK; x++)
            sum += square(own[x] - other[x], scale);
    return imin(sum, DISTANCE_LIMIT);
}

static int high_half(unsigned a, unsigned b)
{
    return (int)(a * b >> 16);
}

static int weight_of(int distance, const Falloff *falloff, int noise_left, int trust)
{
    const int excess = imax(distance - high_half(falloff->allowance, noise_left), 0);
    const int likeness = imax(LIKENESS_FULL - high_half(excess, falloff->slope), 0);
    const int squared = likeness * likeness;
    return high_half(high_half(squared, squared), high_half(falloff->peak, trust));
}

/* The distances of one row of each patch. */
static void sum_across(int out[TILE_WIDTH], const Candidate *candidate, int y)
{
    const int radius = candidate->patch_radius;
    int squares[TILE_WIDTH + 2 * MAX_PATCH_RADIUS], sum = 0;
    for (int i = 0; i < candidate->width + 2 * radius; i++) {
        const ptrdiff_t at = y * candidate->stride + i - radius;
        squares[i] = square(candidate->own[at] - candidate->other[at], candidate->scales[at]);
        sum += squares[i];
        if (i >= 2 * radius) {
            out[i - 2 * radius] = sum;
            sum -= squares[i - 2 * radius];
        }
    }
}

static void weigh(TileSums *sums, const Candidate *candidate)
{
    const int radius = candidate->patch_radius;
    int across[TILE_HEIGHT + 2 * MAX_PATCH_RADIUS][TILE_WIDTH] = {0}, distances[TILE_WIDTH] = {0};
    for (int i = 0; i < candidate->height + 2 * radius; i++) {
        const int y = i - 2 * radius;
        sum_across(across[i], candidate, i - radius);
        for (int x = 0; x < candidate->width; x++) {
            distances[x] += across[i][x];
            if (y < 0)
                continue;
            const ptrdiff_t at = y * candidate->stride + x;
            const ptrdiff_t cell = y / BLOCK * candidate->cell_stride + x / BLOCK;
            const int weight = weight_of(imin(distances[x], DISTANCE_LIMIT), &candidate->falloff,
                                         candidate->noise_left[cell], candidate->trust[cell]);
            sums->removed[y][x] += weight * (candidate->own[at] - candidate->other[at]);
            sums->weight[y][x] += weight;
            distances[x] -= across[y][x];
        }
    }
}

void nlmeans_dsp_init(NlmeansDsp *dsp, unsigned features)
{
    *dsp = (NlmeansDsp){warp, cell_distance, weigh};

#if defined(HAVE_AVX2)
    if (features & CPU_AVX2)
        dsp_init_nlmeans_avx2(dsp);
#elif defined(HAVE_NEON)
    if (features & CPU_NEON)
        dsp_init_nlmeans_neon(dsp);
#else
    (void)features;
#endif
}
