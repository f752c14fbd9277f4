#include "kernels/cpu/tubes/aggregate.h"
#include "kernels/cpu/x86/words512.h"

#include "kernels/cpu/x86/aggregate_template.h"

#define SUMS 16 /* in a vector */

static void accumulate(uint32_t *sums, ptrdiff_t stride, const int16_t block[BLOCK_AREA],
                       const Shares *shares)
{
    UNROLL
    for (int i = 0; i < BLOCK_AREA; i += SUMS, sums += 2 * stride) {
        const __m256i products =
            _mm256_mulhrs_epi16(load256(block + i), load256(shares->fractions + i));
        const __m512i added =
            _mm512_add_epi32(_mm512_cvtepi16_epi32(products), load_part(shares->weights + i, 0));
        const __m512i old =
            _mm512_inserti64x4(_mm512_castsi256_si512(load256(sums)), load256(sums + stride), 1);
        const __m512i new = _mm512_max_epu32(_mm512_add_epi32(old, added), old);
        store256(sums, _mm512_castsi512_si256(new));
        store256(sums + stride, _mm512_extracti64x4_epi64(new, 1));
    }
}

static ALWAYS_INLINE __m512i subtract(__m512i samples, uint32_t *sums, int depth, int amount)
{
    return _mm512_max_epi32(_mm512_sub_epi32(samples, take_noise(sums, depth, amount)), words(0));
}

static void resolve_row(void *out, const void *samples, uint32_t *sums, int width, int depth,
                        int amount)
{
    int x = 0;
    for (; depth == 8 && x + SUMS <= width; x += SUMS) {
        const __m512i result = subtract(_mm512_cvtepu8_epi32(load128((const uint8_t *)samples + x)),
                                        sums + x, 8, amount);
        _mm_storeu_si128((__m128i *)((uint8_t *)out + x), _mm512_cvtusepi32_epi8(result));
    }
    for (; x + SUMS <= width; x += SUMS) {
        const __m512i result = subtract(
            _mm512_cvtepu16_epi32(load256((const uint16_t *)samples + x)), sums + x, depth, amount);
        store256((uint16_t *)out + x, _mm512_cvtepi32_epi16(_mm512_min_epi32(
                                          result, _mm512_set1_epi32((1 << depth) - 1))));
    }
    for (; x < width; x++)
        resolve_sample(out, samples, sums, x, depth, amount);
}

void dsp_init_aggregate_avx512(Dsp *dsp)
{
    dsp->share = shares_fill;
    dsp->accumulate = accumulate;
    dsp->resolve_row = resolve_row;
}
