/* The guide's routines, for a file that has included words.h or words512.h. */
#ifndef KERNELS_CPU_X86_GUIDE_TEMPLATE_H
#define KERNELS_CPU_X86_GUIDE_TEMPLATE_H

#include "kernels/cpu/tubes/guide.h"

static ALWAYS_INLINE Words add_dot(Words sum, const int16_t *a, const int16_t *b)
{
    UNROLL
    for (int q = 0; q < PARTS; q++)
        sum = add_products(sum, load_part(a, q), load_part(b, q));
    return sum;
}

static void fit_guide(Cube *luma, const Cube *chroma, int length)
{
    Words products = words(0), squares = products;
    store_part(luma->at[0], 0, WIDE_BITS(andnot)(first_word(-1), load_part(luma->at[0], 0)));
    for (int t = 0; t < length; t++) {
        products = add_dot(products, luma->at[t], chroma->at[t]);
        squares = add_dot(squares, luma->at[t], luma->at[t]);
    }
    const __m128i sums = sum_two(fold_lanes(products), fold_lanes(squares));
    const Words factor = words(guide_factor(_mm_cvtsi128_si32(sums), _mm_extract_epi32(sums, 1)));
    for (int q = 0; q < length * PARTS; q++)
        store_part(luma->at, q, WIDE(mulhrs_epi16)(load_part(luma->at, q), factor));
}

static inline Turn find_turn(const int16_t *a, const int16_t *b, const Tables *tables)
{
    const Words zero = words(0);
    const __m128i sums =
        sum_two(fold_lanes(WIDE(sub_epi32)(add_dot(zero, a, a), add_dot(zero, b, b))),
                fold_lanes(add_dot(zero, a, b)));
    return turn_for(_mm_cvtsi128_si32(sums), 2 * _mm_extract_epi32(sums, 1), tables);
}

static inline void turn_rows(int16_t *a, int16_t *b, int count, Turn turn)
{
    const Words cosine = words(turn.cosine), sine = words(turn.sine);
    UNROLL
    for (int at = 0; at < count; at += BLOCK_AREA / PARTS) {
        const Words first = load_words(a + at, count), second = load_words(b + at, count);
        store_words(
            a + at, count,
            WIDE(add_epi16)(WIDE(mulhrs_epi16)(first, cosine), WIDE(mulhrs_epi16)(second, sine)));
        store_words(
            b + at, count,
            WIDE(sub_epi16)(WIDE(mulhrs_epi16)(second, cosine), WIDE(mulhrs_epi16)(first, sine)));
    }
}

static void concentrate(Mixing *out, Cube *pilot, int length, int sweeps, const Tables *tables)
{
    concentrate_in_batches(out, pilot, length, sweeps, tables, find_turn, turn_rows);
}

static void mix(Cube *cube, const Mixing *mixing, int length)
{
    Words pairs[TUBE_MAX / 2][2 * PARTS];
    for (int t = 0; t + 1 < length; t += 2) {
        UNROLL
        for (int q = 0; q < PARTS; q++) {
            const Words even = load_part(cube->at[t], q), odd = load_part(cube->at[t + 1], q);
            pairs[t / 2][q] = WIDE(unpacklo_epi16)(even, odd);
            pairs[t / 2][PARTS + q] = WIDE(unpackhi_epi16)(even, odd);
        }
    }
    for (int k = 1; k < length; k++) {
        Words sums[2 * PARTS];
        UNROLL
        for (int i = 0; i < 2 * PARTS; i++)
            sums[i] = WIDE(set1_epi32)(1 << MIXING_BITS >> 1);
        for (int t = 0; t + 1 < length; t += 2) {
            UNROLL
            for (int i = 0; i < 2 * PARTS; i++)
                sums[i] = add_products(sums[i], splat_pair(&mixing->at[k][t]), pairs[t / 2][i]);
        }
        UNROLL
        for (int q = 0; q < PARTS; q++)
            store_part(cube->at[k], q,
                       WIDE(packs_epi32)(WIDE(srai_epi32)(sums[q], MIXING_BITS),
                                         WIDE(srai_epi32)(sums[PARTS + q], MIXING_BITS)));
    }
}

#endif
