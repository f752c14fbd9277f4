#include "kernels/cpu/tubes/aggregate.h"
#include "kernels/cpu/x86/words.h"

static ALWAYS_INLINE void add_row(uint32_t *sums, __m128i products, const uint32_t *weights)
{
    const __m256i added = _mm256_add_epi32(_mm256_cvtepi16_epi32(products), load256(weights));
    const __m256i old = load256(sums);
    store256(sums, _mm256_max_epu32(_mm256_add_epi32(old, added), old));
}

static void accumulate(uint32_t *sums, ptrdiff_t stride, const int16_t block[BLOCK_AREA],
                       const Shares *shares)
{
    UNROLL
    for (int i = 0; i < BLOCK_AREA; i += BLOCK, sums += stride)
        add_row(sums, _mm_mulhrs_epi16(load128(block + i), load128(shares->fractions + i)),
                shares->weights + i);
}

/* The noise of eight samples, in their own steps. */
static ALWAYS_INLINE __m256i take_noise(uint32_t *sums, int depth, int amount)
{
    const __m256i both = load256(sums);
    const __m256i weight = _mm256_srli_epi32(
        _mm256_add_epi32(both, _mm256_set1_epi32(1 << WEIGHT_SHIFT >> 1)), WEIGHT_SHIFT);
    const __m256i sum =
        _mm256_add_epi32(_mm256_srai_epi32(_mm256_slli_epi32(both, 32 - WEIGHT_SHIFT),
                                           32 - WEIGHT_SHIFT - SHARE_SHIFT),
                         _mm256_srli_epi32(weight, 1));
    store256(sums, _mm256_setzero_si256());

    /* The nearest quotient is the one rounded down, or one more. */
    const __m256i nearest =
        _mm256_cvtps_epi32(_mm256_div_ps(_mm256_cvtepi32_ps(sum), _mm256_cvtepi32_ps(weight)));
    const __m256i remainder = _mm256_sub_epi32(sum, _mm256_mullo_epi32(nearest, weight));
    const __m256i mean = _mm256_add_epi32(nearest, _mm256_srai_epi32(remainder, 31));
    const int shift = REMOVED_BITS + AMOUNT_BITS - depth;
    const __m256i part = _mm256_mullo_epi32(mean, _mm256_set1_epi32(amount));
    return _mm256_srai_epi32(_mm256_add_epi32(part, _mm256_set1_epi32(1 << shift >> 1)), shift);
}

static ALWAYS_INLINE __m128i subtract(__m256i samples, __m256i noise)
{
    const __m256i result = _mm256_sub_epi32(samples, noise);
    return _mm_packus_epi32(_mm256_castsi256_si128(result), _mm256_extracti128_si256(result, 1));
}

static void resolve_row(void *out, const void *samples, uint32_t *sums, int width, int depth,
                        int amount)
{
    int x = 0;
    for (; depth == 8 && x + 8 <= width; x += 8) {
        const __m128i result = subtract(_mm256_cvtepu8_epi32(load64((const uint8_t *)samples + x)),
                                        take_noise(sums + x, 8, amount));
        _mm_storel_epi64((__m128i *)((uint8_t *)out + x), _mm_packus_epi16(result, result));
    }
    for (; x + 8 <= width; x += 8) {
        const __m128i result =
            subtract(_mm256_cvtepu16_epi32(load128((const uint16_t *)samples + x)),
                     take_noise(sums + x, depth, amount));
        _mm_storeu_si128((__m128i *)((uint16_t *)out + x),
                         _mm_min_epu16(result, _mm_set1_epi16((short)((1 << depth) - 1))));
    }
    for (; x < width; x++)
        resolve_sample(out, samples, sums, x, depth, amount);
}

void dsp_init_aggregate_avx2(Dsp *dsp)
{
    dsp->share = shares_fill;
    dsp->accumulate = accumulate;
    dsp->resolve_row = resolve_row;
}
