#ifndef KERNELS_CPU_X86_AVX2_H
#define KERNELS_CPU_X86_AVX2_H

#include <immintrin.h>
#include <stdint.h>

#include "base/common.h"

/* Arrays of vectors stay in registers only if the loops over them are unrolled. */
#define UNROLL _Pragma("GCC unroll 16")

static ALWAYS_INLINE __m128i load64(const void *from)
{
    return _mm_loadl_epi64((const __m128i *)from);
}

static ALWAYS_INLINE __m128i load128(const void *from)
{
    return _mm_loadu_si128((const __m128i *)from);
}

static ALWAYS_INLINE __m256i load256(const void *from)
{
    return _mm256_loadu_si256((const __m256i *)from);
}

static ALWAYS_INLINE void store256(void *to, __m256i value)
{
    _mm256_storeu_si256((__m256i *)to, value);
}

/* Sixteen 16-bit values, as bytes. */
static ALWAYS_INLINE void store_bytes(uint8_t *to, __m256i words)
{
    _mm_storeu_si128((__m128i *)to, _mm_packus_epi16(_mm256_castsi256_si128(words),
                                                     _mm256_extracti128_si256(words, 1)));
}

/* The sums of the 32-bit lanes of each. Unpacking is faster than the horizontal additions. */
static ALWAYS_INLINE __m128i sum_four(__m256i a, __m256i b, __m256i c, __m256i d)
{
    const __m256i ab = _mm256_add_epi32(_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
    const __m256i cd = _mm256_add_epi32(_mm256_unpacklo_epi32(c, d), _mm256_unpackhi_epi32(c, d));
    const __m256i all =
        _mm256_add_epi32(_mm256_unpacklo_epi64(ab, cd), _mm256_unpackhi_epi64(ab, cd));
    return _mm_add_epi32(_mm256_castsi256_si128(all), _mm256_extracti128_si256(all, 1));
}

/* In the first two lanes. */
static ALWAYS_INLINE __m128i sum_two(__m256i a, __m256i b)
{
    const __m256i ab = _mm256_add_epi32(_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
    const __m128i half = _mm_add_epi32(_mm256_castsi256_si128(ab), _mm256_extracti128_si256(ab, 1));
    return _mm_add_epi32(half, _mm_unpackhi_epi64(half, half));
}

#endif
