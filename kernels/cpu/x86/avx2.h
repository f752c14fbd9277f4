#ifndef KERNELS_CPU_X86_AVX2_H
#define KERNELS_CPU_X86_AVX2_H

#include <immintrin.h>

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

#endif
