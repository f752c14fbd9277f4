#include "kernels/cpu/motion/search.h"
#include "kernels/cpu/x86/words.h"

/* A vector holds a row of the upper half of a window or cell, and its twin in the lower half. */
#define PAIRS 4

typedef struct Patch {
    __m256i rows[PAIRS];
} Patch;

static ALWAYS_INLINE __m256i load_pair(const uint8_t *row, ptrdiff_t stride)
{
    return _mm256_inserti128_si256(_mm256_castsi128_si256(load128(row)),
                                   load128(row + PAIRS * stride), 1);
}

static ALWAYS_INLINE int sum_quadwords(__m256i sums)
{
    const __m128i half =
        _mm_add_epi32(_mm256_castsi256_si128(sums), _mm256_extracti128_si256(sums, 1));
    return _mm_cvtsi128_si32(_mm_add_epi32(half, _mm_unpackhi_epi64(half, half)));
}

static ALWAYS_INLINE void load_patch(Patch *out, const uint8_t *a, const uint8_t *b,
                                     ptrdiff_t stride)
{
    const __m256i zero = _mm256_setzero_si256();
    __m256i sum = zero;
    UNROLL
    for (int y = 0; y < PAIRS; y++, a += 2 * stride, b += 2 * stride) {
        out->rows[y] = load_pair(a, 2 * stride);
        sum = _mm256_add_epi32(sum, _mm256_sad_epu8(load_pair(b, 2 * stride), zero));
        sum = _mm256_sub_epi32(sum, _mm256_sad_epu8(out->rows[y], zero));
    }
    const int offset = patch_offset(sum_quadwords(sum));
    const __m256i up = _mm256_set1_epi8((char)imax(offset, 0));
    const __m256i down = _mm256_set1_epi8((char)imax(-offset, 0));
    UNROLL
    for (int y = 0; y < PAIRS; y++)
        out->rows[y] = _mm256_subs_epu8(_mm256_adds_epu8(out->rows[y], up), down);
}

static ALWAYS_INLINE int sad(const Patch *a, const uint8_t *b, ptrdiff_t stride)
{
    __m256i sum = _mm256_setzero_si256();
    UNROLL
    for (int y = 0; y < PAIRS; y++, b += 2 * stride)
        sum = _mm256_add_epi32(sum, _mm256_sad_epu8(a->rows[y], load_pair(b, 2 * stride)));
    return sum_quadwords(sum);
}

/* These two take rows that start one sample before their cell, and give 16-bit values. */
static ALWAYS_INLINE __m256i centres(__m256i pair)
{
    const __m128i order = _mm_setr_epi8(1, -1, 2, -1, 3, -1, 4, -1, 5, -1, 6, -1, 7, -1, 8, -1);
    return _mm256_shuffle_epi8(pair, _mm256_broadcastsi128_si256(order));
}

static ALWAYS_INLINE __m256i slopes(__m256i pair)
{
    const __m128i order = _mm_setr_epi8(0, 2, 1, 3, 2, 4, 3, 5, 4, 6, 5, 7, 6, 8, 7, 9);
    return _mm256_maddubs_epi16(_mm256_shuffle_epi8(pair, _mm256_broadcastsi128_si256(order)),
                                _mm256_set1_epi16(0x01ff));
}

static ALWAYS_INLINE Moments sum_moments(const uint8_t *a, const uint8_t *b, ptrdiff_t stride)
{
    const __m256i zero = _mm256_setzero_si256(), ones = _mm256_set1_epi16(1);
    __m256i xx = zero, yy = zero, xy = zero, dd = zero, xd = zero, yd = zero;
    __m256i sum_x = zero, sum_y = zero, sum_d = zero;
    a--, b--;
    __m256i a_above = centres(load_pair(a - stride, stride)), a_row = load_pair(a, stride);
    __m256i b_above = centres(load_pair(b - stride, stride)), b_row = load_pair(b, stride);
    UNROLL
    for (int i = 0; i < PAIRS; i++) {
        const __m256i a_next = load_pair(a += stride, stride);
        const __m256i b_next = load_pair(b += stride, stride);
        const __m256i ax = slopes(a_row), ay = _mm256_sub_epi16(centres(a_next), a_above);
        const __m256i bx = slopes(b_row), by = _mm256_sub_epi16(centres(b_next), b_above);
        a_above = centres(a_row);
        b_above = centres(b_row);
        a_row = a_next;
        b_row = b_next;

        const __m256i x = _mm256_add_epi16(ax, bx), y = _mm256_add_epi16(ay, by);
        const __m256i d = _mm256_sub_epi16(a_above, b_above);
        xx = add_products(xx, ax, bx);
        yy = add_products(yy, ay, by);
        xy = add_products(add_products(xy, ax, by), ay, bx);
        dd = add_products(dd, d, d);
        xd = add_products(xd, x, d);
        yd = add_products(yd, y, d);
        sum_x = _mm256_add_epi16(sum_x, x);
        sum_y = _mm256_add_epi16(sum_y, y);
        sum_d = _mm256_add_epi16(sum_d, d);
    }
    /* The sums of x and y fit 16 bits each, and share a lane. */
    const __m256i both =
        _mm256_add_epi16(_mm256_unpacklo_epi16(sum_x, sum_y), _mm256_unpackhi_epi16(sum_x, sum_y));
    const __m256i packed =
        _mm256_add_epi32(both, _mm256_slli_epi32(_mm256_srai_epi16(both, 15), 16));
    int first[4], second[4];
    _mm_storeu_si128((__m128i *)first, sum_four(xx, yy, xy, dd));
    _mm_storeu_si128((__m128i *)second, sum_four(xd, yd, packed, _mm256_madd_epi16(sum_d, ones)));
    return (Moments){
        first[0],  first[1],  first[2],           first[3],
        second[0], second[1], (int16_t)second[2], (second[2] + 0x8000) >> 16,
        second[3],
    };
}

#include "kernels/cpu/motion/search_template.h"

void dsp_init_search_avx2(MotionDsp *dsp)
{
    dsp->search_rows = search_rows;
    dsp->steady_row = steady_row;
}
