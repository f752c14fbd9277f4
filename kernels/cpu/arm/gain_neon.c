/* Inputs are bytes, two rows to a vector, and widen as they are weighed. What the planes of a set
 * have in common is weighed only once. */
#include "kernels/cpu/arm/rows.h"
#include "kernels/cpu/tubes/gain.h"

#define PAIRS (BLOCK / 2)

typedef uint8x16_t Plane[PAIRS];

typedef struct Scale {
    uint16x8_t inverse_level, cap;
} Scale;

/* The magnitudes of a cube, or of its guide. */
typedef struct Described {
    Plane own[TUBE_MAX], frequency;
    int16_t planes[TUBE_MAX], tube;
} Described;

/* A unit's sums before the inputs that differ from plane to plane. */
typedef struct Bias {
    int16_t by_position[BLOCK_AREA], by_plane[TUBE_MAX];
} Bias;

typedef struct Units {
    Bias bias[MAX_UNITS];
    const GainUnit *unit;
    int count;
} Units;

/* Two rows of a plane: their inputs, and what the units make of them. */
typedef struct RowPair {
    uint8x16_t own, around, guide_own, guide_around, surprise, along;
    int16x8_t gains[2], trusts[2];
} RowPair;

static ALWAYS_INLINE Scale scale_for(int inverse_level)
{
    return (Scale){vdupq_n_u16((uint16_t)inverse_level),
                   vdupq_n_u16((uint16_t)(UINT16_MAX / inverse_level))};
}

static ALWAYS_INLINE uint16x8_t row_magnitudes(int16x8_t coefficients, Scale scale,
                                               const uint16_t *inverse_spectrum)
{
    const uint16x8_t inverse = vld1q_u16(inverse_spectrum);
    const uint16x8_t capped = vminq_u16(vreinterpretq_u16_s16(vabsq_s16(coefficients)), scale.cap);
    const uint16x8_t levelled = vmulq_u16(capped, scale.inverse_level);
    return vuzp2q_u16(
        vreinterpretq_u16_u32(vmull_u16(vget_low_u16(levelled), vget_low_u16(inverse))),
        vreinterpretq_u16_u32(vmull_high_u16(levelled, inverse)));
}

static ALWAYS_INLINE uint8x16_t pair_magnitudes(int16x8_t upper, int16x8_t lower, Scale scale,
                                                const Gain *gain, int t, int p)
{
    const uint16_t *inverse_spectrum = &gain->noise->inverse_spectrum[t][2L * BLOCK * p];
    const uint8x16_t bytes =
        vqmovn_high_u16(vqmovn_u16(row_magnitudes(upper, scale, inverse_spectrum)),
                        row_magnitudes(lower, scale, inverse_spectrum + BLOCK));
    return vminq_u8(bytes, vdupq_n_u8(MAGNITUDE_LIMIT));
}

static void describe(Described *out, const Cube *cube, const Gain *gain, int inverse_level)
{
    const Scale scale = scale_for(inverse_level);
    const int length = gain->length;
    uint16x8_t all[BLOCK] = {0};
    int tube = 0;
    vst1q_s16(out->planes, vdupq_n_s16(0));
    for (int t = 0; t < length; t++) {
        uint16x8_t sums = vdupq_n_u16(0);
        UNROLL
        for (int p = 0; p < PAIRS; p++) {
            const uint8x16_t own = pair_magnitudes(
                load_row(cube->at[t], 2 * p), load_row(cube->at[t], 2 * p + 1), scale, gain, t, p);
            out->own[t][p] = own;
            sums = vpadalq_u8(sums, own);
            all[2 * p] = vaddw_u8(all[2 * p], vget_low_u8(own));
            all[2 * p + 1] = vaddw_high_u8(all[2 * p + 1], own);
        }
        const int plane = 4 * vaddvq_u16(sums);
        out->planes[t] = (int16_t)plane;
        tube += plane;
    }
    out->tube = (int16_t)(tube >> tube_kind(length));

    const int16_t share = moving_share(length);
    UNROLL
    for (int p = 0; p < PAIRS; p++) {
        const uint16x8_t upper = vsubw_u8(all[2 * p], vget_low_u8(out->own[0][p]));
        const uint16x8_t lower = vsubw_high_u8(all[2 * p + 1], out->own[0][p]);
        out->frequency[p] =
            vuzp1q_u8(vreinterpretq_u8_s16(vqrdmulhq_n_s16(vreinterpretq_s16_u16(upper), share)),
                      vreinterpretq_u8_s16(vqrdmulhq_n_s16(vreinterpretq_s16_u16(lower), share)));
    }
}

static ALWAYS_INLINE uint8x16_t left_plus_right(uint8x16_t rows)
{
    const uint8x16_t left = {1, 0, 1, 2, 3, 4, 5, 6, 9, 8, 9, 10, 11, 12, 13, 14};
    const uint8x16_t right = {1, 2, 3, 4, 5, 6, 7, 6, 9, 10, 11, 12, 13, 14, 15, 14};
    return vaddq_u8(vqtbl1q_u8(rows, left), vqtbl1q_u8(rows, right));
}

static ALWAYS_INLINE uint8x16_t above(const Plane plane, int p)
{
    return vextq_u8(plane[imax(p - 1, 0)], plane[p], BLOCK);
}

static ALWAYS_INLINE uint8x16_t below(const Plane plane, int p)
{
    return vextq_u8(plane[p], plane[imin(p + 1, PAIRS - 1)], BLOCK);
}

/* Two magnitudes fit a byte, and the halving add keeps the ninth bit. */
static ALWAYS_INLINE uint8x16_t mean_of_four(uint8x16_t two, uint8x16_t other_two)
{
    return vshrq_n_u8(vhaddq_u8(two, other_two), 1);
}

static ALWAYS_INLINE uint8x16_t around(const Plane plane, int p)
{
    return mean_of_four(left_plus_right(plane[p]), vaddq_u8(above(plane, p), below(plane, p)));
}

static ALWAYS_INLINE uint8x16_t still(const Plane first, int set, int p)
{
    if (set == SET_MOVING)
        return first[p];
    return mean_of_four(left_plus_right(above(first, p)), left_plus_right(below(first, p)));
}

/* A unit's first fields come in one vector: the local weights, to_gain and to_trust. */
_Static_assert(offsetof(GainUnit, local) == 0 && offsetof(GainUnit, to_gain) == 12 &&
                   offsetof(GainUnit, to_trust) == 14,
               "the lanes below are wrong");
#define TO_GAIN_LANE           6
#define TO_TRUST_LANE          7
#define WEIGHT(weights, input) vdupq_laneq_s8(weights, input)

static ALWAYS_INLINE int8x16_t load_weights(const GainUnit *unit)
{
    return vld1q_s8((const int8_t *)unit);
}

static ALWAYS_INLINE void weigh(int16x8_t sums[2], uint8x16_t values, int8x16_t weight)
{
    const int8x16_t bytes = vreinterpretq_s8_u8(values);
    sums[0] = vmlal_s8(sums[0], vget_low_s8(bytes), vget_low_s8(weight));
    sums[1] = vmlal_high_s8(sums[1], bytes, weight);
}

static ALWAYS_INLINE int16x8_t add_share(int16x8_t sums, int16x8_t values, int16_t share)
{
    return vaddq_s16(sums, vqrdmulhq_n_s16(values, share));
}

static ALWAYS_INLINE void weigh_planes(Bias *out, const GainUnit *unit, const Described in[2],
                                       int length, bool guided)
{
    for (int t = 0; t < length; t += 8) {
        int16x8_t sums = vld1q_s16(&unit->time[t]);
        UNROLL
        for (int i = 0; i <= guided; i++) {
            const int16_t *broad = &unit->broad[i * BROAD_GUIDE];
            sums = add_share(sums, vld1q_s16(&in[i].planes[t]), broad[BROAD_PLANE]);
            sums = add_share(sums, vdupq_n_s16(in[i].tube), broad[BROAD_TUBE]);
        }
        vst1q_s16(&out->by_plane[t], sums);
    }
}

static ALWAYS_INLINE void prepare_units(Units *out, const Described in[2], const Gain *gain,
                                        int set, bool guided)
{
    Plane stills[2];
    UNROLL
    for (int i = 0; i < (1 + guided) * PAIRS; i++)
        stills[i / PAIRS][i % PAIRS] = still(in[i / PAIRS].own[0], set, i % PAIRS);

    out->unit = gain->noise->unit[set];
    out->count = gain->noise->units;
    for (int u = 0; u < out->count; u++) {
        const GainUnit *unit = &out->unit[u];
        const int8x16_t weights = load_weights(unit);
        int16x8_t sums[BLOCK];
        UNROLL
        for (int v = 0; v < BLOCK; v++)
            sums[v] = load_row(unit->position, v);
        UNROLL
        for (int p = 0; p < PAIRS; p++) {
            weigh(&sums[2 * p], stills[0][p], WEIGHT(weights, INPUT_STILL));
            weigh(&sums[2 * p], in[0].frequency[p], WEIGHT(weights, INPUT_FREQUENCY));
            if (guided) {
                weigh(&sums[2 * p], stills[1][p], WEIGHT(weights, INPUT_GUIDE + INPUT_STILL));
                weigh(&sums[2 * p], in[1].frequency[p],
                      WEIGHT(weights, INPUT_GUIDE + INPUT_FREQUENCY));
            }
        }
        UNROLL
        for (int v = 0; v < BLOCK; v++)
            store_row(out->bias[u].by_position, v, sums[v]);
        weigh_planes(&out->bias[u], unit, in, gain->length, guided);
    }
}

static ALWAYS_INLINE RowPair gather(const Cube *cube, const Cube *guide, const Described in[2],
                                    const Gain *gain, Scale scale, int t, int p, bool guided)
{
    RowPair pair = {.own = in->own[t][p], .around = around(in->own[t], p)};
    if (!guided)
        return pair;
    pair.guide_own = in[1].own[t][p];
    pair.guide_around = around(in[1].own[t], p);
    pair.surprise = pair_magnitudes(
        vqsubq_s16(load_row(cube->at[t], 2 * p), load_row(guide->at[t], 2 * p)),
        vqsubq_s16(load_row(cube->at[t], 2 * p + 1), load_row(guide->at[t], 2 * p + 1)), scale,
        gain, t, p);
    pair.along =
        vhaddq_u8(in->own[mirror(t - 1, gain->length)][p], in->own[mirror(t + 1, gain->length)][p]);
    return pair;
}

static ALWAYS_INLINE void add_unit(RowPair *pair, const Units *units, int u, int t, int p,
                                   bool rectified, bool guided)
{
    const int8x16_t weights = load_weights(&units->unit[u]);
    const int16x8_t shares = vreinterpretq_s16_s8(weights);
    const Bias *bias = &units->bias[u];
    int16x8_t sums[2];
    UNROLL
    for (int i = 0; i < 2; i++)
        sums[i] =
            vaddq_s16(load_row(bias->by_position, 2 * p + i), vld1q_dup_s16(&bias->by_plane[t]));
    weigh(sums, pair->own, WEIGHT(weights, INPUT_OWN));
    weigh(sums, pair->around, WEIGHT(weights, INPUT_AROUND));
    if (guided) {
        weigh(sums, pair->guide_own, WEIGHT(weights, INPUT_GUIDE + INPUT_OWN));
        weigh(sums, pair->guide_around, WEIGHT(weights, INPUT_GUIDE + INPUT_AROUND));
        weigh(sums, pair->surprise, WEIGHT(weights, INPUT_SURPRISE));
        weigh(sums, pair->along, WEIGHT(weights, INPUT_ALONG));
    }
    UNROLL
    for (int i = 0; i < 2; i++) {
        const int16x8_t active = rectified ? vmaxq_s16(sums[i], vdupq_n_s16(0)) : sums[i];
        pair->gains[i] = vaddq_s16(pair->gains[i], times_lane(active, shares, TO_GAIN_LANE));
        if (guided)
            pair->trusts[i] = vaddq_s16(pair->trusts[i], times_lane(active, shares, TO_TRUST_LANE));
    }
}

/* Returns `kept` plus the squared gains. */
static ALWAYS_INLINE WideRow keep_noise(WideRow kept, Cube *cube, const Cube *guide,
                                        const RowPair *pair, int t, int p, bool guided)
{
    const int16x8_t limit = vdupq_n_s16(GAIN_LIMIT);
    const uint8x16_t largest = guided ? vmaxq_u8(pair->own, pair->surprise) : pair->own;
    const uint8x16_t forced = vceqq_u8(largest, vdupq_n_u8(MAGNITUDE_LIMIT));
    UNROLL
    for (int i = 0; i < 2; i++) {
        const int v = 2 * p + i;
        int16x8_t coefficients = load_row(cube->at[t], v);
        if (guided) {
            const int16x8_t trust = vmaxq_s16(vminq_s16(pair->trusts[i], limit), vnegq_s16(limit));
            coefficients =
                vqsubq_s16(coefficients, vqrdmulhq_s16(load_row(guide->at[t], v),
                                                       vshlq_n_s16(trust, 15 - GAIN_BITS)));
        }
        const uint8x16_t mask = i ? vzip2q_u8(forced, forced) : vzip1q_u8(forced, forced);
        const int16x8_t least = vandq_s16(vreinterpretq_s16_u8(mask), limit);
        const int16x8_t share = vminq_s16(vmaxq_s16(pair->gains[i], least), limit);
        store_row(
            cube->at[t], v,
            vqrdmulhq_s16(coefficients, vshlq_n_s16(vsubq_s16(limit, share), 15 - GAIN_BITS)));
        kept = add_products(kept, share, share);
    }
    return kept;
}

/* With a guide, the registers hold only half a plane's inputs and sums. */
static ALWAYS_INLINE int isolate_plane(Cube *cube, const Cube *guide, const Described in[2],
                                       const Units *units, const Gain *gain, Scale scale, int t,
                                       bool guided)
{
    const int together = guided ? PAIRS / 2 : PAIRS;
    int total = 0;
    UNROLL
    for (int first = 0; first < PAIRS; first += together) {
        RowPair pairs[PAIRS];
        UNROLL
        for (int i = 0; i < together; i++) {
            pairs[i] = gather(cube, guide, in, gain, scale, t, first + i, guided);
            add_unit(&pairs[i], units, 0, t, first + i, false, guided);
        }
        for (int u = 1; u < units->count; u++) {
            UNROLL
            for (int i = 0; i < together; i++)
                add_unit(&pairs[i], units, u, t, first + i, true, guided);
        }
        WideRow kept = {0};
        UNROLL
        for (int i = 0; i < together; i++)
            kept = keep_noise(kept, cube, guide, &pairs[i], t, first + i, guided);
        total += sum_across(kept);
    }
    return total;
}

static ALWAYS_INLINE int isolate(Cube *cube, const Cube *guide, const Gain *gain, bool guided)
{
    const Scale scale = scale_for(gain->inverse_level);
    Described in[2];
    describe(&in[0], cube, gain, gain->inverse_level);
    if (guided)
        describe(&in[1], guide, gain, 2 * gain->inverse_level);

    Units units;
    int kept = 0;
    for (int t = 0; t < gain->length; t++) {
        if (t < 2)
            prepare_units(&units, in, gain, t ? SET_MOVING : SET_STILL, guided);
        kept += isolate_plane(cube, guide, in, &units, gain, scale, t, guided);
    }
    return kept;
}

static int isolate_noise(Cube *cube, const Cube *guide, const Gain *gain)
{
    return guide ? isolate(cube, guide, gain, true) : isolate(cube, NULL, gain, false);
}

static int sum_magnitudes(const Cube *cube, const Gain *gain, int t)
{
    const Scale scale = scale_for(gain->inverse_level);
    uint16x8_t sums = vdupq_n_u16(0);
    for (int p = 0; p < BLOCK / 2; p++)
        sums =
            vpadalq_u8(sums, pair_magnitudes(load_row(cube->at[t], 2 * p),
                                             load_row(cube->at[t], 2 * p + 1), scale, gain, t, p));
    return vaddvq_u16(sums);
}

void dsp_init_gain_neon(Dsp *dsp)
{
    dsp->sum_magnitudes = sum_magnitudes;
    dsp->isolate_noise = isolate_noise;
}
