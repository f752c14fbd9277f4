#include "kernels/cpu/aggregate.h"
#include "kernels/cpu/dsp.h"
#include "kernels/cpu/x86/avx2.h"

static void accumulate(Accumulator *sums, ptrdiff_t stride, const float block[BLOCK_AREA],
                       float scale, float weight, const Tables *tables)
{
    uint8_t *row = (uint8_t *)sums;
    UNROLL
    for (int y = 0; y < BLOCK; y++, row += stride) {
        const __m256 window = _mm256_loadu_ps(tables->window[y]);
        const __m256i share =
            _mm256_cvtps_epi32(_mm256_max_ps(_mm256_mul_ps(splat(weight), window), splat(1)));
        __m256 removed = _mm256_mul_ps(load_row(block, y), splat(scale));
        removed =
            _mm256_min_ps(_mm256_max_ps(removed, splat(-REMOVED_LIMIT)), splat(REMOVED_LIMIT));
        const __m256i weighted =
            _mm256_cvtps_epi32(_mm256_mul_ps(removed, _mm256_cvtepi32_ps(share)));

        const __m256i low = _mm256_unpacklo_epi32(weighted, share);
        const __m256i high = _mm256_unpackhi_epi32(weighted, share);
        store256(row, _mm256_add_epi32(load256(row), _mm256_permute2x128_si256(low, high, 0x20)));
        store256(row + 32,
                 _mm256_add_epi32(load256(row + 32), _mm256_permute2x128_si256(low, high, 0x31)));
    }
}

/* The noise of eight samples, in their own steps. */
static ALWAYS_INLINE __m256i take_noise(Accumulator *sums, float scale)
{
    const __m256 first = _mm256_castsi256_ps(load256(sums));
    const __m256 second = _mm256_castsi256_ps(load256(sums + 4));
    store256(sums, _mm256_setzero_si256());
    store256(sums + 4, _mm256_setzero_si256());

    const __m256i removed = _mm256_castps_si256(_mm256_shuffle_ps(first, second, 0x88));
    const __m256i weight = _mm256_castps_si256(_mm256_shuffle_ps(first, second, 0xdd));
    const __m256i valid =
        _mm256_andnot_si256(_mm256_cmpgt_epi32(weight, _mm256_set1_epi32(WEIGHT_SUM_LIMIT)),
                            _mm256_cmpgt_epi32(weight, _mm256_setzero_si256()));
    const __m256 noise = _mm256_div_ps(_mm256_cvtepi32_ps(removed),
                                       _mm256_mul_ps(_mm256_cvtepi32_ps(weight), splat(scale)));
    return _mm256_permute4x64_epi64(_mm256_and_si256(_mm256_cvtps_epi32(noise), valid), 0xd8);
}

static ALWAYS_INLINE __m128i subtract(__m256i samples, __m256i noise)
{
    const __m256i result = _mm256_sub_epi32(samples, noise);
    return _mm_packus_epi32(_mm256_castsi256_si128(result), _mm256_extracti128_si256(result, 1));
}

static void resolve_row(void *samples, Accumulator *sums, int width, int depth)
{
    const float scale = removed_scale(depth);
    const __m128i largest = _mm_set1_epi16((short)((1 << depth) - 1));
    int x = 0;
    for (; x + 8 <= width; x += 8) {
        const __m256i noise = take_noise(sums + x, scale);
        if (depth == 8) {
            uint8_t *at = (uint8_t *)samples + x;
            const __m128i words = subtract(_mm256_cvtepu8_epi32(load64(at)), noise);
            _mm_storel_epi64((__m128i *)at, _mm_packus_epi16(words, words));
        } else {
            uint16_t *at = (uint16_t *)samples + x;
            const __m128i words = subtract(_mm256_cvtepu16_epi32(load128(at)), noise);
            _mm_storeu_si128((__m128i *)at, _mm_min_epu16(words, largest));
        }
    }
    for (; x < width; x++)
        resolve_sample(samples, sums, x, depth);
}

void dsp_init_aggregate_avx2(Dsp *dsp)
{
    dsp->accumulate = accumulate;
    dsp->resolve_row = resolve_row;
}
