#include "kernels/cpu/tubes/aggregate.h"
#include "kernels/cpu/x86/words.h"

static void accumulate(const SumsAt *at, const int16_t block[BLOCK_AREA],
                       const uint16_t shares[BLOCK_AREA])
{
    SumsAt sums = *at;
    UNROLL
    for (int y = 0; y < BLOCK; y++, block += BLOCK, shares += BLOCK) {
        store256(sums.removed,
                 add_products(load256(sums.removed), _mm256_cvtepu16_epi32(load128(block)),
                              _mm256_cvtepu16_epi32(load128(shares))));
        _mm_storeu_si128((__m128i *)sums.weight,
                         _mm_adds_epu16(load128(sums.weight), load128(shares)));
        sums.removed += sums.removed_stride;
        sums.weight += sums.weight_stride;
    }
}

/* The noise of eight samples, in their own steps. */
static ALWAYS_INLINE __m256i take_noise(uint32_t *removed, uint16_t *weights, int depth, int amount)
{
    const __m256i weight = _mm256_cvtepu16_epi32(load128(weights));
    const __m256i sum = _mm256_add_epi32(load256(removed), _mm256_srli_epi32(weight, 1));
    store256(removed, _mm256_setzero_si256());
    _mm_storeu_si128((__m128i *)weights, _mm_setzero_si128());

    /* The nearest quotient is the one rounded down, or one more. */
    const __m256i nearest =
        _mm256_cvtps_epi32(_mm256_div_ps(_mm256_cvtepi32_ps(sum), _mm256_cvtepi32_ps(weight)));
    const __m256i remainder = _mm256_sub_epi32(sum, _mm256_mullo_epi32(nearest, weight));
    const __m256i mean = _mm256_add_epi32(nearest, _mm256_srai_epi32(remainder, 31));
    const int shift = REMOVED_BITS + AMOUNT_BITS - depth;
    return _mm256_srai_epi32(
        add_products(_mm256_set1_epi32(1 << shift >> 1), mean, _mm256_set1_epi32(amount)), shift);
}

static ALWAYS_INLINE __m128i subtract(__m256i samples, __m256i noise)
{
    const __m256i result = _mm256_sub_epi32(samples, noise);
    return _mm_packus_epi32(_mm256_castsi256_si128(result), _mm256_extracti128_si256(result, 1));
}

static void resolve_row(void *out, const void *samples, const SumsAt *at, int width, int depth,
                        int amount)
{
    const SumsAt sums = *at;
    int x = 0;
    for (; depth == 8 && x + 8 <= width; x += 8) {
        const __m128i result = subtract(_mm256_cvtepu8_epi32(load64((const uint8_t *)samples + x)),
                                        take_noise(sums.removed + x, sums.weight + x, 8, amount));
        _mm_storel_epi64((__m128i *)((uint8_t *)out + x), _mm_packus_epi16(result, result));
    }
    for (; x + 8 <= width; x += 8) {
        const __m128i result =
            subtract(_mm256_cvtepu16_epi32(load128((const uint16_t *)samples + x)),
                     take_noise(sums.removed + x, sums.weight + x, depth, amount));
        _mm_storeu_si128((__m128i *)((uint16_t *)out + x),
                         _mm_min_epu16(result, _mm_set1_epi16((short)((1 << depth) - 1))));
    }
    for (; x < width; x++)
        resolve_sample(out, samples, &sums, x, depth, amount);
}

void dsp_init_aggregate_avx2(Dsp *dsp)
{
    dsp->accumulate = accumulate;
    dsp->resolve_row = resolve_row;
}
