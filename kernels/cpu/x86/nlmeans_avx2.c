#include "kernels/cpu/nlmeans/nlmeans_dsp.h"
#include "kernels/cpu/x86/avx2.h"

#define LANES 16

/* Unsigned, unless an operation says otherwise. */
typedef __m256i Lanes;

static ALWAYS_INLINE Lanes all(int value)
{
    return _mm256_set1_epi16((int16_t)value);
}

static ALWAYS_INLINE Lanes load_lanes(const void *from)
{
    return load256(from);
}

static ALWAYS_INLINE void store_lanes(void *to, Lanes lanes)
{
    store256(to, lanes);
}

/* One row of a cell, in the first lanes. */
static ALWAYS_INLINE Lanes load_cell(const void *from)
{
    return _mm256_zextsi128_si256(load128(from));
}

static ALWAYS_INLINE Lanes load_cell_bytes(const uint8_t *from)
{
    return _mm256_zextsi128_si256(_mm_cvtepu8_epi16(load64(from)));
}

static ALWAYS_INLINE void store_cell(void *to, Lanes lanes)
{
    _mm_storeu_si128(to, _mm256_castsi256_si128(lanes));
}

/* Every lane gets the value of its cell. */
static ALWAYS_INLINE Lanes spread_cells(const uint16_t *cells)
{
    return _mm256_blend_epi32(all(cells[0]), all(cells[1]), 0xf0);
}

static ALWAYS_INLINE Lanes plus(Lanes a, Lanes b)
{
    return _mm256_add_epi16(a, b);
}

static ALWAYS_INLINE Lanes minus(Lanes a, Lanes b)
{
    return _mm256_sub_epi16(a, b);
}

static ALWAYS_INLINE Lanes capped_plus(Lanes a, Lanes b)
{
    return _mm256_adds_epu16(a, b);
}

static ALWAYS_INLINE Lanes floored_minus(Lanes a, Lanes b)
{
    return _mm256_subs_epu16(a, b);
}

static ALWAYS_INLINE Lanes least(Lanes a, Lanes b)
{
    return _mm256_min_epu16(a, b);
}

static ALWAYS_INLINE Lanes apart(Lanes a, Lanes b)
{
    return _mm256_abs_epi16(_mm256_sub_epi16(a, b));
}

static ALWAYS_INLINE Lanes low_product(Lanes a, Lanes b)
{
    return _mm256_mullo_epi16(a, b);
}

static ALWAYS_INLINE Lanes high_product(Lanes a, Lanes b)
{
    return _mm256_mulhi_epu16(a, b);
}

/* Signed, and over 2^15. */
static ALWAYS_INLINE Lanes rounded_product(Lanes a, Lanes b)
{
    return _mm256_mulhrs_epi16(a, b);
}

static ALWAYS_INLINE Lanes not_negative(Lanes lanes)
{
    return _mm256_max_epi16(lanes, all(0));
}

/* Signed. */
static ALWAYS_INLINE void add_products(int32_t *sums, Lanes a, Lanes b)
{
    const __m256i low = _mm256_permute4x64_epi64(_mm256_mullo_epi16(a, b), 0xd8);
    const __m256i high = _mm256_permute4x64_epi64(_mm256_mulhi_epi16(a, b), 0xd8);
    store256(sums, _mm256_add_epi32(load256(sums), _mm256_unpacklo_epi16(low, high)));
    store256(sums + 8, _mm256_add_epi32(load256(sums + 8), _mm256_unpackhi_epi16(low, high)));
}

#include "kernels/cpu/nlmeans/nlmeans_template.h"

void dsp_init_nlmeans_avx2(NlmeansDsp *dsp)
{
    *dsp = (NlmeansDsp){warp, cell_distance, weigh};
}
