/* Blocks of 16-bit values. A vector holds two rows. */
#ifndef KERNELS_CPU_X86_WORDS_H
#define KERNELS_CPU_X86_WORDS_H

#include <string.h>

#include "kernels/constants.h"
#include "kernels/cpu/x86/avx2.h"

typedef __m256i Words;
#define PARTS (BLOCK / 2) /* of a block */

/* The templates name instructions through these. */
#define WIDE(name)      _mm256_##name
#define WIDE_BITS(name) _mm256_##name##_si256

static ALWAYS_INLINE __m256i load_part(const void *block, int part)
{
    return load256((const __m256i *)block + part);
}

static ALWAYS_INLINE void store_part(void *block, int part, __m256i value)
{
    store256((__m256i *)block + part, value);
}

static ALWAYS_INLINE __m256i words(int value)
{
    return _mm256_set1_epi16((short)value);
}

/* Two adjacent words in every lane. Unlike one word, they take nothing but a load. */
static ALWAYS_INLINE __m256i splat_pair(const void *pair)
{
    int32_t both;
    memcpy(&both, pair, sizeof(both));
    return _mm256_set1_epi32(both);
}

static ALWAYS_INLINE __m256i add_products(__m256i sum, __m256i a, __m256i b)
{
    return _mm256_add_epi32(sum, _mm256_madd_epi16(a, b));
}

/* Reorders the words of each row. */
static ALWAYS_INLINE __m256i permute_row(__m256i rows, int a, int b, int c, int d, int e, int f,
                                         int g, int h)
{
#define BYTES(word) (short)(0x0202 * (word) + 0x0100)
    return _mm256_shuffle_epi8(
        rows, _mm256_broadcastsi128_si256(_mm_setr_epi16(BYTES(a), BYTES(b), BYTES(c), BYTES(d),
                                                         BYTES(e), BYTES(f), BYTES(g), BYTES(h))));
#undef BYTES
}

/* Two rows of samples of over 8 bits, held to their range. */
static ALWAYS_INLINE __m256i load_deep_rows(const void *first, const void *second, int depth)
{
    return _mm256_min_epu16(_mm256_setr_m128i(load128(first), load128(second)),
                            words((1 << depth) - 1));
}

/* From an array of `count` words, which is at least 16. */
static ALWAYS_INLINE Words load_words(const int16_t *from, int count)
{
    (void)count;
    return load256(from);
}

static ALWAYS_INLINE void store_words(int16_t *to, int count, Words value)
{
    (void)count;
    store256(to, value);
}

static ALWAYS_INLINE Words first_word(int value)
{
    return _mm256_setr_epi32((uint16_t)value, 0, 0, 0, 0, 0, 0, 0);
}

static ALWAYS_INLINE Words where_equal(Words a, Words b, Words then, Words otherwise)
{
    return _mm256_blendv_epi8(otherwise, then, _mm256_cmpeq_epi16(a, b));
}

/* These two leave 256 bits with the same sum of words, or of 32-bit lanes. */
static ALWAYS_INLINE __m256i fold_words(Words value)
{
    return value;
}

static ALWAYS_INLINE __m256i fold_lanes(Words value)
{
    return value;
}

static ALWAYS_INLINE int sum_lanes(Words value)
{
    return _mm_cvtsi128_si32(sum_two(value, value));
}

/* Edges are mirrored. Loads move rows across halves more cheaply than shuffles do. */
static ALWAYS_INLINE __m256i above_and_below(const Words plane[PARTS], int q)
{
    const __m128i *rows = (const __m128i *)&plane[q];
    const __m256i above = q ? load256(rows - 1) : _mm256_permute4x64_epi64(plane[q], 0x4e);
    const __m256i below =
        q + 1 < PARTS ? load256(rows + 1) : _mm256_permute4x64_epi64(plane[q], 0x4e);
    return _mm256_add_epi16(above, below);
}

#endif
