/* A word holds a pair of inputs as bytes, which one instruction weighs. Inputs that do not vary
 * with time, or only with time, are weighed once for a set of planes. */
#include "kernels/cpu/tubes/gain.h"
#include "kernels/cpu/x86/words.h"

typedef __m256i Plane[QUARTERS];

typedef struct Scale {
    __m256i inverse_level, cap;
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

static ALWAYS_INLINE __m256i magnitude(__m256i coefficients, Scale scale, const Gain *gain, int t,
                                       int q)
{
    const __m256i levelled = _mm256_mullo_epi16(
        _mm256_min_epu16(_mm256_abs_epi16(coefficients), scale.cap), scale.inverse_level);
    return _mm256_min_epu16(
        _mm256_mulhi_epu16(levelled, load_quarter(gain->noise->inverse_spectrum[t], q)),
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
    const __m256i zero = _mm256_setzero_si256();
    __m256i planes[TUBE_MAX], tube = zero;
    Plane all = {0};
    for (int t = 0; t < length; t++) {
        __m256i sum = zero;
        UNROLL
        for (int q = 0; q < QUARTERS; q++) {
            out->own[t][q] = magnitude(load_quarter(cube->at[t], q), scale, gain, t, q);
            sum = _mm256_add_epi16(sum, out->own[t][q]);
            all[q] = _mm256_add_epi16(all[q], out->own[t][q]);
        }
        planes[t] = sum;
    }
    for (int t = length; t < 8; t++)
        planes[t] = zero;
    const __m128i later = length > 8 ? sum_each(planes + 8) : _mm_setzero_si128();
    out->planes = _mm256_slli_epi16(_mm256_setr_m128i(sum_each(planes), later), 2);

    UNROLL
    for (int q = 0; q < QUARTERS; q++) {
        tube = _mm256_add_epi16(tube, all[q]);
        out->frequency[q] =
            _mm256_slli_epi16(_mm256_mulhrs_epi16(_mm256_sub_epi16(all[q], out->own[0][q]),
                                                  words(moving_share(length))),
                              8);
    }
    const __m128i total = sum_two(_mm256_madd_epi16(tube, words(4)), zero);
    out->tube = _mm256_broadcastw_epi16(_mm_srl_epi32(total, _mm_cvtsi32_si128(tube_kind(length))));
}

static ALWAYS_INLINE __m256i left_and_right(__m256i rows)
{
    return _mm256_add_epi16(permute_row(rows, 1, 0, 1, 2, 3, 4, 5, 6),
                            permute_row(rows, 1, 2, 3, 4, 5, 6, 7, 6));
}

/* Loads move rows across halves more cheaply than shuffles do. */
static ALWAYS_INLINE __m256i above_and_below(const Plane plane, int q)
{
    const __m128i *rows = (const __m128i *)&plane[q];
    const __m256i above = q ? load256(rows - 1) : _mm256_permute4x64_epi64(plane[q], 0x4e);
    const __m256i below =
        q + 1 < QUARTERS ? load256(rows + 1) : _mm256_permute4x64_epi64(plane[q], 0x4e);
    return _mm256_add_epi16(above, below);
}

/* `low`, and the mean of four in the high bytes. */
static ALWAYS_INLINE __m256i pair_with_mean(__m256i low, __m256i sum_of_four)
{
    return _mm256_or_si256(low, _mm256_and_si256(_mm256_slli_epi16(sum_of_four, 6), words(0xff00)));
}

static ALWAYS_INLINE __m256i own_and_around(const Plane own, int q)
{
    return pair_with_mean(own[q],
                          _mm256_add_epi16(left_and_right(own[q]), above_and_below(own, q)));
}

static ALWAYS_INLINE __m256i still_and_frequency(const Described *in, int set, int q)
{
    const __m256i still =
        set == SET_MOVING ? in->own[0][q]
                          : _mm256_srli_epi16(left_and_right(above_and_below(in->own[0], q)), 2);
    return _mm256_or_si256(still, in->frequency[q]);
}

static ALWAYS_INLINE __m256i weigh(__m256i sum, __m256i pair, const GainUnit *unit, int input)
{
    int16_t weights;
    memcpy(&weights, &unit->local[input], sizeof(weights));
    return _mm256_add_epi16(sum, _mm256_maddubs_epi16(pair, words(weights)));
}

static ALWAYS_INLINE __m256i add_share(__m256i sum, __m256i value, int16_t share)
{
    return _mm256_add_epi16(sum, _mm256_mulhrs_epi16(value, words(share)));
}

static ALWAYS_INLINE void prepare_units(Units *out, const Described in[2], const Gain *gain,
                                        int set, bool guided)
{
    Plane pairs[2];
    UNROLL
    for (int i = 0; i < (1 + guided) * QUARTERS; i++)
        pairs[i / QUARTERS][i % QUARTERS] =
            still_and_frequency(&in[i / QUARTERS], set, i % QUARTERS);

    out->unit = gain->noise->unit[set];
    out->count = gain->noise->units;
    for (int u = 0; u < out->count; u++) {
        const GainUnit *unit = &out->unit[u];
        __m256i by_plane = load256(unit->time);
        UNROLL
        for (int i = 0; i <= guided; i++) {
            by_plane =
                add_share(by_plane, in[i].planes, unit->broad[i * BROAD_GUIDE + BROAD_PLANE]);
            by_plane = add_share(by_plane, in[i].tube, unit->broad[i * BROAD_GUIDE + BROAD_TUBE]);
        }
        Plane sums;
        UNROLL
        for (int q = 0; q < QUARTERS; q++) {
            sums[q] = weigh(load_quarter(unit->position, q), pairs[0][q], unit, INPUT_STILL);
            if (guided)
                sums[q] = weigh(sums[q], pairs[1][q], unit, INPUT_GUIDE + INPUT_STILL);
        }
        UNROLL
        for (int q = 0; q < QUARTERS; q++)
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
    for (int q = 0; q < QUARTERS; q++) {
        __m256i sum = _mm256_add_epi16(units->by_position[u][q], words(units->by_plane[u][t]));
        sum = weigh(sum, pairs[0][q], unit, INPUT_OWN);
        if (guided) {
            sum = weigh(sum, pairs[1][q], unit, INPUT_GUIDE + INPUT_OWN);
            sum = weigh(sum, pairs[2][q], unit, INPUT_SURPRISE);
        }
        if (rectified)
            sum = _mm256_max_epi16(sum, _mm256_setzero_si256());
        verdict->gains[q] = add_share(verdict->gains[q], sum, unit->to_gain);
        if (guided)
            verdict->trusts[q] = add_share(verdict->trusts[q], sum, unit->to_trust);
    }
}

/* Returns `kept` plus the squared gains. */
static ALWAYS_INLINE __m256i isolate_plane(__m256i kept, Cube *cube, const Cube *guide,
                                           const Described in[2], const Units *units,
                                           const Gain *gain, Scale scale, int t, bool guided)
{
    Plane pairs[3], largest;
    UNROLL
    for (int q = 0; q < QUARTERS; q++) {
        pairs[0][q] = own_and_around(in->own[t], q);
        largest[q] = in->own[t][q];
        if (!guided)
            continue;
        const __m256i surprise = magnitude(
            _mm256_subs_epi16(load_quarter(cube->at[t], q), load_quarter(guide->at[t], q)), scale,
            gain, t, q);
        largest[q] = _mm256_max_epi16(largest[q], surprise);
        const __m256i along = _mm256_add_epi16(in->own[mirror(t - 1, gain->length)][q],
                                               in->own[mirror(t + 1, gain->length)][q]);
        pairs[1][q] = own_and_around(in[1].own[t], q);
        pairs[2][q] = pair_with_mean(surprise, _mm256_add_epi16(along, along));
    }

    Verdict verdict = {0};
    add_unit(&verdict, units, 0, t, pairs, false, guided);
    for (int u = 1; u < units->count; u++)
        add_unit(&verdict, units, u, t, pairs, true, guided);

    const __m256i limit = words(GAIN_LIMIT);
    UNROLL
    for (int q = 0; q < QUARTERS; q++) {
        __m256i coefficients = load_quarter(cube->at[t], q);
        if (guided) {
            const __m256i trust =
                _mm256_max_epi16(_mm256_min_epi16(verdict.trusts[q], limit), words(-GAIN_LIMIT));
            coefficients = _mm256_subs_epi16(
                coefficients, _mm256_mulhrs_epi16(load_quarter(guide->at[t], q),
                                                  _mm256_slli_epi16(trust, 15 - GAIN_BITS)));
        }
        const __m256i least =
            _mm256_srli_epi16(_mm256_cmpeq_epi16(largest[q], words(MAGNITUDE_LIMIT)), 1);
        const __m256i share = _mm256_min_epi16(_mm256_max_epi16(verdict.gains[q], least), limit);
        const __m256i rest = _mm256_slli_epi16(_mm256_sub_epi16(limit, share), 15 - GAIN_BITS);
        store_quarter(cube->at[t], q, _mm256_mulhrs_epi16(coefficients, rest));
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
    __m256i kept = _mm256_setzero_si256();
    for (int t = 0; t < gain.length; t++) {
        if (t < 2)
            prepare_units(&units, in, &gain, t ? SET_MOVING : SET_STILL, guided);
        kept = isolate_plane(kept, cube, guide, in, &units, &gain, scale, t, guided);
    }
    return _mm_cvtsi128_si32(sum_two(kept, kept));
}

static int isolate_noise(Cube *cube, const Cube *guide, const Gain *gain)
{
    return guide ? isolate(cube, guide, gain, true) : isolate(cube, NULL, gain, false);
}

void dsp_init_gain_avx2(Dsp *dsp)
{
    dsp->isolate_noise = isolate_noise;
}
