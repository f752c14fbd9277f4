/* As words.h, for AVX-512. A vector holds four rows. */
#ifndef KERNELS_CPU_X86_WORDS512_H
#define KERNELS_CPU_X86_WORDS512_H

#include <string.h>

#include "kernels/constants.h"
#include "kernels/cpu/x86/avx2.h"

typedef __m512i Words;
#define PARTS 2

#define WIDE(name)      _mm512_##name
#define WIDE_BITS(name) _mm512_##name##_si512

static ALWAYS_INLINE Words load_part(const void *block, int part)
{
    return _mm512_loadu_si512((const Words *)block + part);
}

static ALWAYS_INLINE void store_part(void *block, int part, Words value)
{
    _mm512_storeu_si512((Words *)block + part, value);
}

static ALWAYS_INLINE Words words(int value)
{
    return _mm512_set1_epi16((short)value);
}

static ALWAYS_INLINE Words splat_pair(const void *pair)
{
    int32_t both;
    memcpy(&both, pair, sizeof(both));
    return _mm512_set1_epi32(both);
}

static ALWAYS_INLINE Words add_products(Words sum, Words a, Words b)
{
    return _mm512_dpwssd_epi32(sum, a, b);
}

static ALWAYS_INLINE Words permute_row(Words rows, int a, int b, int c, int d, int e, int f, int g,
                                       int h)
{
    const __m128i order = _mm_setr_epi16((short)a, (short)b, (short)c, (short)d, (short)e, (short)f,
                                         (short)g, (short)h);
    return _mm512_shuffle_epi8(
        rows, _mm512_broadcast_i32x4(_mm_add_epi16(_mm_mullo_epi16(order, _mm_set1_epi16(0x0202)),
                                                   _mm_set1_epi16(0x0100))));
}

static ALWAYS_INLINE Words load_words(const int16_t *from, int count)
{
    return count < BLOCK_AREA / PARTS ? _mm512_zextsi256_si512(load256(from)) : load_part(from, 0);
}

static ALWAYS_INLINE void store_words(int16_t *to, int count, Words value)
{
    if (count < BLOCK_AREA / PARTS)
        store256(to, _mm512_castsi512_si256(value));
    else
        store_part(to, 0, value);
}

static ALWAYS_INLINE Words first_word(int value)
{
    return _mm512_zextsi128_si512(_mm_cvtsi32_si128((uint16_t)value));
}

static ALWAYS_INLINE Words where_equal(Words a, Words b, Words then, Words otherwise)
{
    return _mm512_mask_mov_epi16(otherwise, _mm512_cmpeq_epi16_mask(a, b), then);
}

static ALWAYS_INLINE __m256i fold_words(Words value)
{
    return _mm256_add_epi16(_mm512_castsi512_si256(value), _mm512_extracti64x4_epi64(value, 1));
}

static ALWAYS_INLINE __m256i fold_lanes(Words value)
{
    return _mm256_add_epi32(_mm512_castsi512_si256(value), _mm512_extracti64x4_epi64(value, 1));
}

static ALWAYS_INLINE int sum_lanes(Words value)
{
    return _mm_cvtsi128_si32(sum_two(fold_lanes(value), fold_lanes(value)));
}

static ALWAYS_INLINE __m128i sum_four_wide(Words a, Words b, Words c, Words d)
{
    const Words ab = _mm512_add_epi32(_mm512_unpacklo_epi32(a, b), _mm512_unpackhi_epi32(a, b));
    const Words cd = _mm512_add_epi32(_mm512_unpacklo_epi32(c, d), _mm512_unpackhi_epi32(c, d));
    const __m256i all =
        fold_lanes(_mm512_add_epi32(_mm512_unpacklo_epi64(ab, cd), _mm512_unpackhi_epi64(ab, cd)));
    return _mm_add_epi32(_mm256_castsi256_si128(all), _mm256_extracti128_si256(all, 1));
}

static ALWAYS_INLINE Words above_and_below(const Words plane[PARTS], int q)
{
    return q ? _mm512_add_epi16(_mm512_alignr_epi64(plane[1], plane[0], 6),
                                _mm512_shuffle_i64x2(plane[1], plane[1], _MM_SHUFFLE(2, 3, 2, 1)))
             : _mm512_add_epi16(_mm512_shuffle_i64x2(plane[0], plane[0], _MM_SHUFFLE(2, 1, 0, 1)),
                                _mm512_alignr_epi64(plane[1], plane[0], 2));
}

/* Four rows of 16 bytes. */
static ALWAYS_INLINE Words load_four_rows(const uint8_t *row, ptrdiff_t stride)
{
    Words rows = _mm512_broadcast_i32x4(load128(row));
    rows = _mm512_mask_broadcast_i32x4(rows, 0x00f0, load128(row + stride));
    rows = _mm512_mask_broadcast_i32x4(rows, 0x0f00, load128(row + 2 * stride));
    return _mm512_mask_broadcast_i32x4(rows, 0xf000, load128(row + 3 * stride));
}

/* A block of bytes. */
static ALWAYS_INLINE Words load_eight_rows(const uint8_t *row, ptrdiff_t stride)
{
    Words rows = _mm512_broadcastq_epi64(load64(row));
    UNROLL
    for (int y = 1; y < BLOCK; y++)
        rows = _mm512_mask_broadcastq_epi64(rows, (__mmask8)(1 << y), load64(row + y * stride));
    return rows;
}

#endif
