#include "kernels/cpu/tubes/guide.h"
#include "kernels/cpu/x86/words.h"

static ALWAYS_INLINE __m256i add_dot(__m256i sum, const int16_t *a, const int16_t *b)
{
    UNROLL
    for (int q = 0; q < QUARTERS; q++)
        sum = add_products(sum, load_quarter(a, q), load_quarter(b, q));
    return sum;
}

static void fit_guide(Cube *luma, const Cube *chroma, int length)
{
    __m256i products = _mm256_setzero_si256(), squares = products;
    store_quarter(luma->at[0], 0, _mm256_insert_epi16(load_quarter(luma->at[0], 0), 0, 0));
    for (int t = 0; t < length; t++) {
        products = add_dot(products, luma->at[t], chroma->at[t]);
        squares = add_dot(squares, luma->at[t], luma->at[t]);
    }
    const __m128i sums = sum_two(products, squares);
    const __m256i factor = words(guide_factor(_mm_cvtsi128_si32(sums), _mm_extract_epi32(sums, 1)));
    for (int q = 0; q < length * QUARTERS; q++)
        store_quarter(luma->at, q, _mm256_mulhrs_epi16(load_quarter(luma->at, q), factor));
}

static inline Turn find_turn(const int16_t *a, const int16_t *b, const Tables *tables)
{
    const __m256i zero = _mm256_setzero_si256();
    const __m128i sums =
        sum_two(_mm256_sub_epi32(add_dot(zero, a, a), add_dot(zero, b, b)), add_dot(zero, a, b));
    return turn_for(_mm_cvtsi128_si32(sums), 2 * _mm_extract_epi32(sums, 1), tables);
}

static inline void turn_rows(int16_t *a, int16_t *b, int count, Turn turn)
{
    const __m256i cosine = words(turn.cosine), sine = words(turn.sine);
    UNROLL
    for (int q = 0; q < count / (2 * BLOCK); q++) {
        const __m256i first = load_quarter(a, q), second = load_quarter(b, q);
        store_quarter(a, q,
                      _mm256_add_epi16(_mm256_mulhrs_epi16(first, cosine),
                                       _mm256_mulhrs_epi16(second, sine)));
        store_quarter(b, q,
                      _mm256_sub_epi16(_mm256_mulhrs_epi16(second, cosine),
                                       _mm256_mulhrs_epi16(first, sine)));
    }
}

static void concentrate(Mixing *out, Cube *pilot, int length, int sweeps, const Tables *tables)
{
    concentrate_in_batches(out, pilot, length, sweeps, tables, find_turn, turn_rows);
}

static void mix(Cube *cube, const Mixing *mixing, int length)
{
    __m256i pairs[TUBE_MAX / 2][2 * QUARTERS];
    for (int t = 0; t + 1 < length; t += 2) {
        UNROLL
        for (int q = 0; q < QUARTERS; q++) {
            const __m256i even = load_quarter(cube->at[t], q),
                          odd = load_quarter(cube->at[t + 1], q);
            pairs[t / 2][q] = _mm256_unpacklo_epi16(even, odd);
            pairs[t / 2][QUARTERS + q] = _mm256_unpackhi_epi16(even, odd);
        }
    }
    for (int k = 1; k < length; k++) {
        __m256i sums[2 * QUARTERS];
        UNROLL
        for (int i = 0; i < 2 * QUARTERS; i++)
            sums[i] = _mm256_set1_epi32(1 << MIXING_BITS >> 1);
        for (int t = 0; t + 1 < length; t += 2) {
            UNROLL
            for (int i = 0; i < 2 * QUARTERS; i++)
                sums[i] = add_products(sums[i], splat_pair(&mixing->at[k][t]), pairs[t / 2][i]);
        }
        UNROLL
        for (int q = 0; q < QUARTERS; q++)
            store_quarter(cube->at[k], q,
                          _mm256_packs_epi32(_mm256_srai_epi32(sums[q], MIXING_BITS),
                                             _mm256_srai_epi32(sums[QUARTERS + q], MIXING_BITS)));
    }
}

void dsp_init_guide_avx2(Dsp *dsp)
{
    dsp->fit_guide = fit_guide;
    dsp->concentrate = concentrate;
    dsp->mix = mix;
}
