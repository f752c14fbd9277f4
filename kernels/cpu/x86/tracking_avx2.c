#include "kernels/cpu/tubes/dsp.h"
#include "kernels/cpu/x86/words.h"

static ALWAYS_INLINE int cell_sum(const uint8_t *row, ptrdiff_t stride, int depth)
{
    const __m256i zero = _mm256_setzero_si256();
    __m256i sum = zero;
    for (int y = 0; y < BLOCK; y++, row += stride)
        sum = _mm256_add_epi32(sum, depth == 8
                                        ? _mm256_cvtepu8_epi32(load64(row))
                                        : _mm256_min_epi32(_mm256_cvtepu16_epi32(load128(row)),
                                                           _mm256_set1_epi32((1 << depth) - 1)));
    return _mm_cvtsi128_si32(sum_two(sum, zero)) >> (depth - 8);
}

static void cell_means(uint16_t *out, const void *samples, ptrdiff_t stride, int depth, int count)
{
    const uint8_t *top = samples;
    ptrdiff_t cell = 0;
    for (; depth == 8 && cell + 4 <= count; cell += 4) {
        const __m256i zero = _mm256_setzero_si256();
        __m256i sums = zero;
        UNROLL
        for (int y = 0; y < BLOCK; y++)
            sums = _mm256_add_epi32(
                sums, _mm256_sad_epu8(load256(top + y * stride + cell * BLOCK), zero));
        const __m128i four =
            _mm_packus_epi32(_mm256_castsi256_si128(sums), _mm256_extracti128_si256(sums, 1));
        _mm_storel_epi64((__m128i *)(out + cell), _mm_packus_epi32(four, four));
    }
    for (; cell < count; cell++)
        out[cell] = (uint16_t)cell_sum(top + cell * BLOCK * element_size(sample_element(depth)),
                                       stride, depth);
}

/* Eight bytes of a row and of the one half a block below, at the start of either half. */
static ALWAYS_INLINE __m256i load_byte_rows(const uint8_t *row, ptrdiff_t stride)
{
    return _mm256_blend_epi32(_mm256_castsi128_si256(load64(row)),
                              _mm256_broadcastq_epi64(load64(row + BLOCK / 2 * stride)), 0xf0);
}

/* The same two rows at any depth, reduced to 8 bits, as words. */
static ALWAYS_INLINE __m256i load_rows(const uint8_t *row, ptrdiff_t stride, int depth)
{
    if (depth == 8)
        return _mm256_unpacklo_epi8(load_byte_rows(row, stride), _mm256_setzero_si256());
    return _mm256_srl_epi16(load_deep_rows(row, row + BLOCK / 2 * stride, depth),
                            _mm_cvtsi32_si128(depth - 8));
}

static void load_template(Template *out, const void *samples, ptrdiff_t stride, int depth)
{
    __m256i rows[PARTS + 2], x[PARTS], y[PARTS];
    UNROLL
    for (int q = 0; q < PARTS; q++)
        rows[q + 1] = load_rows((const uint8_t *)samples + q * stride, stride, depth);
    rows[0] = _mm256_permute2x128_si256(rows[1], rows[PARTS], 0x20);
    rows[PARTS + 1] = _mm256_permute2x128_si256(rows[1], rows[PARTS], 0x31);

    const __m256i zero = _mm256_setzero_si256();
    __m256i sum_x = zero, sum_y = zero, xx = zero, xy = zero, yy = zero;
    UNROLL
    for (int q = 0; q < PARTS; q++) {
        store_part(out->samples, q, _mm256_slli_epi16(rows[q + 1], 4));
        x[q] = _mm256_sub_epi16(permute_row(rows[q + 1], 1, 2, 3, 4, 5, 6, 7, 7),
                                permute_row(rows[q + 1], 0, 0, 1, 2, 3, 4, 5, 6));
        y[q] = _mm256_sub_epi16(rows[q + 2], rows[q]);
        sum_x = _mm256_add_epi16(sum_x, x[q]);
        sum_y = _mm256_add_epi16(sum_y, y[q]);
    }
    const __m128i sums =
        sum_two(_mm256_madd_epi16(sum_x, words(1)), _mm256_madd_epi16(sum_y, words(1)));
    const __m128i means = _mm_srai_epi32(_mm_add_epi32(sums, _mm_set1_epi32(BLOCK_AREA / 2)), 6);
    UNROLL
    for (int q = 0; q < PARTS; q++) {
        x[q] = _mm256_sub_epi16(x[q], _mm256_broadcastw_epi16(means));
        y[q] = _mm256_sub_epi16(y[q], _mm256_broadcastw_epi16(_mm_srli_si128(means, 4)));
        store_part(out->slope_x, q, x[q]);
        store_part(out->slope_y, q, y[q]);
        xx = add_products(xx, x[q], x[q]);
        xy = add_products(xy, x[q], y[q]);
        yy = add_products(yy, y[q], y[q]);
    }
    const __m128i products = sum_four(xx, xy, yy, yy);
    out->xx = _mm_cvtsi128_si32(products);
    out->xy = _mm_extract_epi32(products, 1);
    out->yy = _mm_extract_epi32(products, 2);
}

static ALWAYS_INLINE __m256i interpolate(const uint8_t *row, ptrdiff_t stride, int depth, int right)
{
    if (depth == 8)
        return _mm256_maddubs_epi16(
            _mm256_unpacklo_epi8(load_byte_rows(row, stride), load_byte_rows(row + 1, stride)),
            words(16 + 255 * right));
    return _mm256_add_epi16(_mm256_mullo_epi16(load_rows(row, stride, depth), words(16 - right)),
                            _mm256_mullo_epi16(load_rows(row + 2, stride, depth), words(right)));
}

static ALWAYS_INLINE void compare_rows(Comparison *out, const Template *template,
                                       const uint8_t *row, ptrdiff_t stride, int depth, int right,
                                       int down)
{
    const __m256i zero = _mm256_setzero_si256();
    __m256i squares = zero, sum = zero, along_x = zero, along_y = zero;
    __m256i above = interpolate(row, stride, depth, right);
    UNROLL
    for (int q = 0; q < PARTS; q++) {
        const __m256i below = interpolate(row += stride, stride, depth, right);
        const __m256i difference = _mm256_sub_epi16(
            _mm256_sub_epi16(load_part(template->samples, q), above),
            _mm256_mulhrs_epi16(_mm256_sub_epi16(below, above), words(down << 11)));
        squares = add_products(squares, difference, difference);
        sum = _mm256_add_epi16(sum, difference);
        along_x = add_products(along_x, difference, load_part(template->slope_x, q));
        along_y = add_products(along_y, difference, load_part(template->slope_y, q));
        above = below;
    }
    _mm_storeu_si128((__m128i *)out,
                     sum_four(squares, _mm256_madd_epi16(sum, words(1)), along_x, along_y));
}

static void compare(Comparison *out, const Template *template, const void *samples,
                    ptrdiff_t stride, int depth, int right, int down)
{
    if (depth == 8)
        compare_rows(out, template, samples, stride, 8, right, down);
    else
        compare_rows(out, template, samples, stride, depth, right, down);
}

void dsp_init_tracking_avx2(Dsp *dsp)
{
    dsp->cell_means = cell_means;
    dsp->load_template = load_template;
    dsp->compare = compare;
}
