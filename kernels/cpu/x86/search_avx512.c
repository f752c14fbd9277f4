#include "kernels/cpu/motion/search.h"
#include "kernels/cpu/x86/words512.h"

typedef struct Patch {
    Words rows[PARTS];
} Patch;

static ALWAYS_INLINE void load_window(Patch *out, const uint8_t *row, ptrdiff_t stride)
{
    out->rows[0] = load_four_rows(row, 2 * stride);
    out->rows[1] = load_four_rows(row + 8 * stride, 2 * stride);
}

static ALWAYS_INLINE Words distances(const Patch *a, Words upper, Words lower)
{
    return _mm512_add_epi32(_mm512_sad_epu8(a->rows[0], upper), _mm512_sad_epu8(a->rows[1], lower));
}

static ALWAYS_INLINE int sum_quadwords(Words sums)
{
    const __m256i half = fold_lanes(sums);
    const __m128i quarter =
        _mm_add_epi32(_mm256_castsi256_si128(half), _mm256_extracti128_si256(half, 1));
    return _mm_cvtsi128_si32(_mm_add_epi32(quarter, _mm_unpackhi_epi64(quarter, quarter)));
}

static ALWAYS_INLINE void load_patch(Patch *out, const uint8_t *a, const uint8_t *b,
                                     ptrdiff_t stride)
{
    Patch other;
    load_window(out, a, stride);
    load_window(&other, b, stride);
    const Words zero = words(0);
    const int offset = patch_offset(
        sum_quadwords(_mm512_sub_epi32(distances(&other, zero, zero), distances(out, zero, zero))));
    const Words up = _mm512_set1_epi8((char)imax(offset, 0)),
                down = _mm512_set1_epi8((char)imax(-offset, 0));
    UNROLL
    for (int q = 0; q < PARTS; q++)
        out->rows[q] = _mm512_subs_epu8(_mm512_adds_epu8(out->rows[q], up), down);
}

static ALWAYS_INLINE int sad(const Patch *a, const uint8_t *b, ptrdiff_t stride)
{
    Patch other;
    load_window(&other, b, stride);
    return sum_quadwords(distances(a, other.rows[0], other.rows[1]));
}

/* Of a cell. */
typedef struct Slopes {
    Words own[PARTS], x[PARTS], y[PARTS];
} Slopes;

/* These two take rows that start one sample before their cell. */
static ALWAYS_INLINE Words centres(Words rows)
{
    return _mm512_unpacklo_epi8(_mm512_bsrli_epi128(rows, 1), words(0));
}

static ALWAYS_INLINE Words slopes_along(Words rows)
{
    return _mm512_maddubs_epi16(_mm512_unpacklo_epi8(rows, _mm512_bsrli_epi128(rows, 2)),
                                words(0x01ff));
}

static ALWAYS_INLINE void find_slopes(Slopes *out, const uint8_t *cell, ptrdiff_t stride)
{
    const uint8_t *row = cell - 1;
    UNROLL
    for (int q = 0; q < PARTS; q++) {
        const Words rows = load_four_rows(row + 4 * stride * q, stride);
        out->own[q] = centres(rows);
        out->x[q] = slopes_along(rows);
    }
    const Words above = centres(_mm512_broadcast_i32x4(load128(row - stride)));
    const Words below = centres(_mm512_broadcast_i32x4(load128(row + BLOCK * stride)));
    out->y[0] = _mm512_sub_epi16(_mm512_alignr_epi64(out->own[1], out->own[0], 2),
                                 _mm512_alignr_epi64(out->own[0], above, 6));
    out->y[1] = _mm512_sub_epi16(_mm512_alignr_epi64(below, out->own[1], 2),
                                 _mm512_alignr_epi64(out->own[1], out->own[0], 6));
}

static ALWAYS_INLINE Moments sum_moments(const uint8_t *first, const uint8_t *second,
                                         ptrdiff_t stride)
{
    Slopes a, b;
    find_slopes(&a, first, stride);
    find_slopes(&b, second, stride);
    const Words zero = words(0), ones = words(1);
    Words xx = zero, yy = zero, xy = zero, dd = zero, xd = zero, yd = zero;
    Words sum_x = zero, sum_y = zero, sum_d = zero;
    UNROLL
    for (int q = 0; q < PARTS; q++) {
        const Words x = _mm512_add_epi16(a.x[q], b.x[q]), y = _mm512_add_epi16(a.y[q], b.y[q]);
        const Words d = _mm512_sub_epi16(a.own[q], b.own[q]);
        xx = add_products(xx, a.x[q], b.x[q]);
        yy = add_products(yy, a.y[q], b.y[q]);
        xy = add_products(add_products(xy, a.x[q], b.y[q]), a.y[q], b.x[q]);
        dd = add_products(dd, d, d);
        xd = add_products(xd, x, d);
        yd = add_products(yd, y, d);
        sum_x = add_products(sum_x, x, ones);
        sum_y = add_products(sum_y, y, ones);
        sum_d = add_products(sum_d, d, ones);
    }
    /* The sums of x and y fit 16 bits each, and share a lane. */
    const Words both = _mm512_add_epi32(sum_x, _mm512_slli_epi32(sum_y, 16));
    int sums[2][4];
    _mm_storeu_si128((__m128i *)sums[0], sum_four_wide(xx, yy, xy, dd));
    _mm_storeu_si128((__m128i *)sums[1], sum_four_wide(xd, yd, both, sum_d));
    return (Moments){
        sums[0][0], sums[0][1], sums[0][2],          sums[0][3],
        sums[1][0], sums[1][1], (int16_t)sums[1][2], (sums[1][2] + 0x8000) >> 16,
        sums[1][3],
    };
}

#include "kernels/cpu/motion/search_template.h"

void dsp_init_search_avx512(MotionDsp *dsp)
{
    dsp->search_rows = search_rows;
    dsp->steady_row = steady_row;
}
