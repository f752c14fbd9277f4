/* isolate_noise(), for a file that has included words.h or words512.h.
 *
 * A word holds a pair of inputs as bytes, which one instruction weighs. Inputs that do not vary
 * with time, or only with time, are weighed once for a set of planes. */
#ifndef KERNELS_CPU_X86_GAIN_TEMPLATE_H
#define KERNELS_CPU_X86_GAIN_TEMPLATE_H

#include "kernels/cpu/tubes/gain.h"

typedef Words Plane[PARTS];

typedef struct Scale {
    Words inverse_level, cap;
} Scale;

/* The magnitudes of a cube, or of its guide. */
typedef struct Described {
    Plane own[TUBE_MAX];
    Plane frequency; /* in the high bytes */
    __m256i planes;  /* a word for each */
    __m256i tube;
} Described;

/* The units of one set, with all but the local inputs weighed. */
typedef struct Units {
    Plane by_position[MAX_UNITS];
    _Alignas(32) int16_t by_plane[MAX_UNITS][TUBE_MAX];
    const GainUnit *unit;
    int count;
} Units;

static ALWAYS_INLINE Scale scale_for(int inverse_level)
{
    return (Scale){words(inverse_level), words(UINT16_MAX / inverse_level)};
}

static ALWAYS_INLINE Words magnitude(Words coefficients, Scale scale, const Gain *gain, int t,
                                     int q)
{
    const Words levelled = WIDE(mullo_epi16)(
        WIDE(min_epu16)(WIDE(abs_epi16)(coefficients), scale.cap), scale.inverse_level);
    return WIDE(min_epu16)(
        WIDE(mulhi_epu16)(levelled, load_part(gain->noise->inverse_spectrum[t], q)),
        words(MAGNITUDE_LIMIT));
}

/* Word i is the sum of the words of eight[i]. */
static ALWAYS_INLINE __m128i sum_each(const __m256i eight[8])
{
    const __m256i all = _mm256_hadd_epi16(_mm256_hadd_epi16(_mm256_hadd_epi16(eight[0], eight[1]),
                                                            _mm256_hadd_epi16(eight[2], eight[3])),
                                          _mm256_hadd_epi16(_mm256_hadd_epi16(eight[4], eight[5]),
                                                            _mm256_hadd_epi16(eight[6], eight[7])));
    return _mm_add_epi16(_mm256_castsi256_si128(all), _mm256_extracti128_si256(all, 1));
}

static ALWAYS_INLINE void describe(Described *out, const Cube *cube, const Gain *gain, Scale scale)
{
    const int length = gain->length;
    const Words zero = words(0);
    __m256i planes[TUBE_MAX];
    Words tube = zero;
    Plane all = {0};
    for (int t = 0; t < length; t++) {
        Words sum = zero;
        UNROLL
        for (int q = 0; q < PARTS; q++) {
            out->own[t][q] = magnitude(load_part(cube->at[t], q), scale, gain, t, q);
            sum = WIDE(add_epi16)(sum, out->own[t][q]);
            all[q] = WIDE(add_epi16)(all[q], out->own[t][q]);
        }
        planes[t] = fold_words(sum);
    }
    for (int t = length; t < 8; t++)
        planes[t] = _mm256_setzero_si256();
    const __m128i later = length > 8 ? sum_each(planes + 8) : _mm_setzero_si128();
    out->planes = _mm256_slli_epi16(_mm256_setr_m128i(sum_each(planes), later), 2);

    UNROLL
    for (int q = 0; q < PARTS; q++) {
        tube = WIDE(add_epi16)(tube, all[q]);
        out->frequency[q] =
            WIDE(slli_epi16)(WIDE(mulhrs_epi16)(WIDE(sub_epi16)(all[q], out->own[0][q]),
                                                words(moving_share(length))),
                             8);
    }
    out->tube = _mm256_set1_epi16(
        (short)(sum_lanes(WIDE(madd_epi16)(tube, words(4))) >> tube_kind(length)));
}

static ALWAYS_INLINE Words left_and_right(Words rows)
{
    return WIDE(add_epi16)(permute_row(rows, 1, 0, 1, 2, 3, 4, 5, 6),
                           permute_row(rows, 1, 2, 3, 4, 5, 6, 7, 6));
}

/* `low`, and the mean of four in the high bytes. */
static ALWAYS_INLINE Words pair_with_mean(Words low, Words sum_of_four)
{
    return WIDE_BITS(or)(low, WIDE_BITS(and)(WIDE(slli_epi16)(sum_of_four, 6), words(0xff00)));
}

static ALWAYS_INLINE Words own_and_around(const Plane own, int q)
{
    return pair_with_mean(own[q], WIDE(add_epi16)(left_and_right(own[q]), above_and_below(own, q)));
}

static ALWAYS_INLINE Words still_and_frequency(const Described *in, int set, int q)
{
    const Words still = set == SET_MOVING
                            ? in->own[0][q]
                            : WIDE(srli_epi16)(left_and_right(above_and_below(in->own[0], q)), 2);
    return WIDE_BITS(or)(still, in->frequency[q]);
}

static ALWAYS_INLINE Words weigh(Words sum, Words pair, const GainUnit *unit, int input)
{
    int16_t weights;
    memcpy(&weights, &unit->local[input], sizeof(weights));
    return WIDE(add_epi16)(sum, WIDE(maddubs_epi16)(pair, words(weights)));
}

static ALWAYS_INLINE Words add_share(Words sum, Words value, int16_t share)
{
    return WIDE(add_epi16)(sum, WIDE(mulhrs_epi16)(value, words(share)));
}

static ALWAYS_INLINE void prepare_units(Units *out, const Described in[2], const Gain *gain,
                                        int set, bool guided)
{
    Plane pairs[2];
    UNROLL
    for (int i = 0; i < (1 + guided) * PARTS; i++)
        pairs[i / PARTS][i % PARTS] = still_and_frequency(&in[i / PARTS], set, i % PARTS);

    out->unit = gain->noise->unit[set];
    out->count = gain->noise->units;
    for (int u = 0; u < out->count; u++) {
        const GainUnit *unit = &out->unit[u];
        __m256i by_plane = load256(unit->time);
        UNROLL
        for (int i = 0; i <= guided; i++) {
            const int16_t *broad = &unit->broad[(ptrdiff_t)i * BROAD_GUIDE];
            by_plane = _mm256_add_epi16(
                by_plane,
                _mm256_add_epi16(
                    _mm256_mulhrs_epi16(in[i].planes, _mm256_set1_epi16(broad[BROAD_PLANE])),
                    _mm256_mulhrs_epi16(in[i].tube, _mm256_set1_epi16(broad[BROAD_TUBE]))));
        }
        Plane sums;
        UNROLL
        for (int q = 0; q < PARTS; q++) {
            sums[q] = weigh(load_part(unit->position, q), pairs[0][q], unit, INPUT_STILL);
            if (guided)
                sums[q] = weigh(sums[q], pairs[1][q], unit, INPUT_GUIDE + INPUT_STILL);
        }
        UNROLL
        for (int q = 0; q < PARTS; q++)
            out->by_position[u][q] = sums[q];
        store256(out->by_plane[u], by_plane);
    }
}

typedef struct Verdict {
    Plane gains, trusts;
} Verdict;

static ALWAYS_INLINE void add_unit(Verdict *verdict, const Units *units, int u, int t,
                                   Plane pairs[3], bool rectified, bool guided)
{
    const GainUnit *unit = &units->unit[u];
    UNROLL
    for (int q = 0; q < PARTS; q++) {
        Words sum = WIDE(add_epi16)(units->by_position[u][q], words(units->by_plane[u][t]));
        sum = weigh(sum, pairs[0][q], unit, INPUT_OWN);
        if (guided) {
            sum = weigh(sum, pairs[1][q], unit, INPUT_GUIDE + INPUT_OWN);
            sum = weigh(sum, pairs[2][q], unit, INPUT_SURPRISE);
        }
        if (rectified)
            sum = WIDE(max_epi16)(sum, words(0));
        verdict->gains[q] = add_share(verdict->gains[q], sum, unit->to_gain);
        if (guided)
            verdict->trusts[q] = add_share(verdict->trusts[q], sum, unit->to_trust);
    }
}

/* Returns `kept` plus the squared gains. */
static ALWAYS_INLINE Words isolate_plane(Words kept, Cube *cube, const Cube *guide,
                                         const Described in[2], const Units *units,
                                         const Gain *gain, Scale scale, int t, bool guided)
{
    Plane pairs[3], largest;
    UNROLL
    for (int q = 0; q < PARTS; q++) {
        pairs[0][q] = own_and_around(in->own[t], q);
        largest[q] = in->own[t][q];
        if (!guided)
            continue;
        const Words surprise =
            magnitude(WIDE(subs_epi16)(load_part(cube->at[t], q), load_part(guide->at[t], q)),
                      scale, gain, t, q);
        largest[q] = WIDE(max_epi16)(largest[q], surprise);
        const Words along = WIDE(add_epi16)(in->own[mirror(t - 1, gain->length)][q],
                                            in->own[mirror(t + 1, gain->length)][q]);
        pairs[1][q] = own_and_around(in[1].own[t], q);
        pairs[2][q] = pair_with_mean(surprise, WIDE(add_epi16)(along, along));
    }

    Verdict verdict = {0};
    add_unit(&verdict, units, 0, t, pairs, false, guided);
    for (int u = 1; u < units->count; u++)
        add_unit(&verdict, units, u, t, pairs, true, guided);

    const Words limit = words(GAIN_LIMIT);
    UNROLL
    for (int q = 0; q < PARTS; q++) {
        Words coefficients = load_part(cube->at[t], q);
        if (guided) {
            const Words trust =
                WIDE(max_epi16)(WIDE(min_epi16)(verdict.trusts[q], limit), words(-GAIN_LIMIT));
            coefficients = WIDE(subs_epi16)(
                coefficients, WIDE(mulhrs_epi16)(load_part(guide->at[t], q),
                                                 WIDE(slli_epi16)(trust, 15 - GAIN_BITS)));
        }
        const Words share =
            where_equal(largest[q], words(MAGNITUDE_LIMIT), limit,
                        WIDE(min_epi16)(WIDE(max_epi16)(verdict.gains[q], words(0)), limit));
        const Words rest = WIDE(slli_epi16)(WIDE(sub_epi16)(limit, share), 15 - GAIN_BITS);
        store_part(cube->at[t], q, WIDE(mulhrs_epi16)(coefficients, rest));
        kept = add_products(kept, share, share);
    }
    return kept;
}

static ALWAYS_INLINE int isolate(Cube *cube, const Cube *guide, const Gain *shared, bool guided)
{
    const Gain gain = *shared; /* vector stores may alias whatever is not local */
    const Scale scale = scale_for(gain.inverse_level);
    Described in[2];
    describe(&in[0], cube, &gain, scale);
    if (guided)
        describe(&in[1], guide, &gain, scale_for(2 * gain.inverse_level));

    Units units;
    Words kept = words(0);
    for (int t = 0; t < gain.length; t++) {
        if (t < 2)
            prepare_units(&units, in, &gain, t ? SET_MOVING : SET_STILL, guided);
        kept = isolate_plane(kept, cube, guide, in, &units, &gain, scale, t, guided);
    }
    return sum_lanes(kept);
}

static int sum_magnitudes(const Cube *cube, const Gain *gain, int t)
{
    const Scale scale = scale_for(gain->inverse_level);
    Words sum = words(0);
    UNROLL
    for (int q = 0; q < PARTS; q++)
        sum = WIDE(add_epi16)(sum, magnitude(load_part(cube->at[t], q), scale, gain, t, q));
    return sum_lanes(WIDE(madd_epi16)(sum, words(1)));
}

static int isolate_noise(Cube *cube, const Cube *guide, const Gain *gain)
{
    return guide ? isolate(cube, guide, gain, true) : isolate(cube, NULL, gain, false);
}

#endif
