#include "kernels/cpu/tubes/dsp.h"
#include "kernels/cpu/x86/words512.h"

/* 16 bytes of two rows and of those half a block below, in a template's order. */
static ALWAYS_INLINE Words load_rows(const uint8_t *row, ptrdiff_t stride)
{
    const uint8_t *lower = row + BLOCK / 2 * stride;
    Words rows = _mm512_broadcast_i32x4(load128(row));
    rows = _mm512_mask_broadcast_i32x4(rows, 0x00f0, load128(lower));
    rows = _mm512_mask_broadcast_i32x4(rows, 0x0f00, load128(row + stride));
    return _mm512_mask_broadcast_i32x4(rows, 0xf000, load128(lower + stride));
}

static ALWAYS_INLINE Words to_eight_bits(Words rows, int depth)
{
    return _mm512_srl_epi16(_mm512_min_epu16(rows, words((1 << depth) - 1)),
                            _mm_cvtsi32_si128(depth - 8));
}

/* A stride of 0 gives one row four times. */
static ALWAYS_INLINE Words interpolate(const uint8_t *row, ptrdiff_t stride, int depth, int right)
{
    const __m128i pairs = _mm_setr_epi8(0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 8);
    if (depth == 8)
        return _mm512_maddubs_epi16(
            _mm512_shuffle_epi8(load_rows(row, stride), _mm512_broadcast_i32x4(pairs)),
            words(16 + 255 * right));
    return _mm512_add_epi16(
        _mm512_mullo_epi16(to_eight_bits(load_rows(row, stride), depth), words(16 - right)),
        _mm512_mullo_epi16(to_eight_bits(load_rows(row + 2, stride), depth), words(right)));
}

static ALWAYS_INLINE void compare_rows(Comparison *out, const Template *template,
                                       const uint8_t *row, ptrdiff_t stride, int depth, int right,
                                       int down)
{
    const Words above[PARTS] = {interpolate(row, stride, depth, right),
                                interpolate(row + 2 * stride, stride, depth, right)};
    const Words last = interpolate(row + BLOCK * stride, 0, depth, right);
    const Words middle_and_last =
        _mm512_permutex2var_epi64(above[0], _mm512_setr_epi64(2, 3, 8, 9, 0, 0, 0, 0), last);
    const Words below[PARTS] = {_mm512_alignr_epi64(above[1], above[0], 4),
                                _mm512_alignr_epi64(middle_and_last, above[1], 4)};
    const Words zero = words(0);
    Words squares = zero, sum = zero, along_x = zero, along_y = zero;
    UNROLL
    for (int q = 0; q < PARTS; q++) {
        const Words difference = _mm512_sub_epi16(
            _mm512_sub_epi16(load_part(template->samples, q), above[q]),
            _mm512_mulhrs_epi16(_mm512_sub_epi16(below[q], above[q]), words(down << 11)));
        squares = add_products(squares, difference, difference);
        sum = _mm512_add_epi16(sum, difference);
        along_x = add_products(along_x, difference, load_part(template->slope_x, q));
        along_y = add_products(along_y, difference, load_part(template->slope_y, q));
    }
    _mm_storeu_si128((__m128i *)out,
                     sum_four_wide(squares, _mm512_madd_epi16(sum, words(1)), along_x, along_y));
}

static void compare(Comparison *out, const Template *template, const void *samples,
                    ptrdiff_t stride, int depth, int right, int down)
{
    if (depth == 8)
        compare_rows(out, template, samples, stride, 8, right, down);
    else
        compare_rows(out, template, samples, stride, depth, right, down);
}

void dsp_init_tracking_avx512(Dsp *dsp)
{
    dsp->compare = compare;
}
