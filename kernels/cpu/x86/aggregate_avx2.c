#include "kernels/cpu/tubes/aggregate.h"
#include "kernels/cpu/x86/words.h"

#include "kernels/cpu/x86/aggregate_template.h"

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
