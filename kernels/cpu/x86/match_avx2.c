#include "kernels/cpu/motion_dsp.h"
#include "kernels/cpu/x86/avx2.h"

#define HALF (MATCH_SIZE / 2)

/* Rows 0 and 8 of a window. Unlike adjacent rows, the pair also serves the windows above and
 * below. */
static ALWAYS_INLINE __m256i load_pair(const uint8_t *window, ptrdiff_t stride)
{
    return _mm256_inserti128_si256(_mm256_castsi128_si256(load128(window)),
                                   load128(window + HALF * stride), 1);
}

static ALWAYS_INLINE __m128i fold(__m256i sums)
{
    return _mm_add_epi32(_mm256_castsi256_si128(sums), _mm256_extracti128_si256(sums, 1));
}

static ALWAYS_INLINE uint64_t sum_quadwords(__m256i sums)
{
    const __m128i half = fold(sums);
    return _mm_cvtsi128_si64(_mm_add_epi32(half, _mm_unpackhi_epi64(half, half)));
}

static void load_patch(Patch *out, const uint8_t *a, const uint8_t *b, ptrdiff_t stride)
{
    const __m256i zero = _mm256_setzero_si256();
    __m256i rows[HALF], sum_a = zero, sum_b = zero;
    UNROLL
    for (int y = 0; y < HALF; y++, a += stride, b += stride) {
        rows[y] = load_pair(a, stride);
        sum_a = _mm256_add_epi32(sum_a, _mm256_sad_epu8(rows[y], zero));
        sum_b = _mm256_add_epi32(sum_b, _mm256_sad_epu8(load_pair(b, stride), zero));
    }
    const int offset = patch_offset((int32_t)sum_quadwords(_mm256_sub_epi32(sum_b, sum_a)));
    const __m256i up = _mm256_set1_epi8((char)imax(offset, 0));
    const __m256i down = _mm256_set1_epi8((char)imax(-offset, 0));
    UNROLL
    for (int y = 0; y < HALF; y++)
        store256(out->rows[y], _mm256_subs_epu8(_mm256_adds_epu8(rows[y], up), down));
}

static int sad(const Patch *a, const uint8_t *b, ptrdiff_t stride)
{
    __m256i sum = _mm256_setzero_si256();
    UNROLL
    for (int y = 0; y < HALF; y++, b += stride)
        sum = _mm256_add_epi32(sum, _mm256_sad_epu8(load256(a->rows[y]), load_pair(b, stride)));
    return (int)sum_quadwords(sum);
}

static void sad_3x3(int out[9], const Patch *a, const uint8_t *b, ptrdiff_t stride)
{
    __m256i rows[HALF];
    UNROLL
    for (int y = 0; y < HALF; y++)
        rows[y] = load256(a->rows[y]);

    for (int dx = 0; dx < 3; dx++) {
        const uint8_t *row = b - stride + dx - 1;
        __m256i sums[3] = {0};
        UNROLL
        for (int y = 0; y < HALF + 2; y++, row += stride) {
            const __m256i pair = load_pair(row, stride);
            UNROLL
            for (int dy = 0; dy < 3; dy++)
                if (y >= dy && y - dy < HALF)
                    sums[dy] = _mm256_add_epi32(sums[dy], _mm256_sad_epu8(rows[y - dy], pair));
        }
        /* A window's sum fits 16 bits, so three are added up at once. */
        const uint64_t packed = sum_quadwords(
            _mm256_or_si256(sums[0], _mm256_or_si256(_mm256_slli_epi64(sums[1], 16),
                                                     _mm256_slli_epi64(sums[2], 32))));
        UNROLL
        for (int dy = 0; dy < 3; dy++)
            out[3 * dy + dx] = (uint16_t)(packed >> 16 * dy);
    }
}

static ALWAYS_INLINE __m256i load_words(const uint8_t *row)
{
    return _mm256_cvtepu8_epi16(load128(row));
}

static ALWAYS_INLINE __m256i add_squares(__m256i sum, __m256i a, __m256i b)
{
    const __m256i difference = _mm256_sub_epi16(a, b);
    return _mm256_add_epi32(sum, _mm256_madd_epi16(difference, difference));
}

static void ssd_cross(int out[CROSS_POINTS], const Patch *a, const uint8_t *b, ptrdiff_t stride)
{
    __m256i sums[CROSS_POINTS] = {0};
    __m256i above = load_words(b - stride), level = load_words(b);
    UNROLL
    for (int y = 0; y < MATCH_SIZE; y++, b += stride) {
        const __m256i row = load_words(a->rows[y % HALF][y / HALF]), below = load_words(b + stride);
        sums[CROSS_CENTRE] = add_squares(sums[CROSS_CENTRE], row, level);
        sums[CROSS_LEFT] = add_squares(sums[CROSS_LEFT], row, load_words(b - 1));
        sums[CROSS_RIGHT] = add_squares(sums[CROSS_RIGHT], row, load_words(b + 1));
        sums[CROSS_UP] = add_squares(sums[CROSS_UP], row, above);
        sums[CROSS_DOWN] = add_squares(sums[CROSS_DOWN], row, below);
        above = level;
        level = below;
    }
    const __m256i first_four =
        _mm256_hadd_epi32(_mm256_hadd_epi32(sums[0], sums[1]), _mm256_hadd_epi32(sums[2], sums[3]));
    _mm_storeu_si128((__m128i *)out, fold(first_four));
    const uint64_t last = sum_quadwords(sums[4]);
    out[4] = (int)((uint32_t)last + (last >> 32));
}

void dsp_init_match_avx2(MotionDsp *dsp)
{
    dsp->load_patch = load_patch;
    dsp->sad = sad;
    dsp->sad_3x3 = sad_3x3;
    dsp->ssd_cross = ssd_cross;
}
