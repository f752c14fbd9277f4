/* The trained gain. */

/* A thread has so many of its coefficients in registers at a time. */
#define BATCH (LONGEST < 8 ? LONGEST : 8)

SHARED int biases[MAX_UNITS * LONGEST]; /* of a unit's sum, the part that a plane shares */
SHARED int points[2 * BLOCK_AREA];

#include "kernels/gpu/tubes/magnitudes.inc"

FUNCTION int set_offset(int t)
{
    return (t > 0 ? SET_MOVING : SET_STILL) * MAX_UNITS * UNIT_WORDS;
}

/* What a unit makes of the means of a cube's magnitudes. */
FUNCTION int broad_part(int cube, int t, int weights)
{
    return times(4 * plane_total(cube, t), low_half(weights)) +
           times(4 * total(TALLY_CUBE + cube) >> length_bits(), weights >> 16);
}

FUNCTION void find_biases()
{
    for (int i = THREAD; i < params.units * LONGEST; i += GROUP_SIZE) {
        const int t = i & (LONGEST - 1),
                  unit = params.noise + set_offset(t) + quotient(i, LONGEST) * UNIT_WORDS;
        const Quad broad = load_quad(BUFFER_CONSTANTS, unit, UNIT_BROAD / 4);
        biases[i] = load_half(BUFFER_CONSTANTS, unit, 2 * UNIT_TIME + t) +
                    broad_part(0, t, broad.x) + (guided() ? broad_part(CUBES - 1, t, broad.y) : 0);
    }
}

/* A word for each plane of a batch. Local inputs are four to the word, in their weights' order. */
STRUCT(Batch)
{
    int at[BATCH];
};

/* `sum` is that of the thread's magnitudes in the cube. */
FUNCTION Batch cube_inputs(int cube, int first, int sum)
{
    const int still = magnitudes[magnitude_index(THREAD, cube, 0)] & 255;
    const int temporal = still << 16 | times(sum - still, params.moving_share) << 24;
    Batch inputs;
    int even = 0, odd = 0;
    UNROLL
    for (int t = 0; t < BATCH; t++) {
        if ((t & 3) == 0) {
            const int word = (first + t) >> 2,
                      own = magnitudes[magnitude_index(THREAD, cube, word)];
            const int around = neighbours(cube, word, 0, 1);
            even = (own & EVEN_BYTES) | (around & EVEN_BYTES) << 8;
            odd = (own >> 8 & EVEN_BYTES) | (around & ~EVEN_BYTES);
        }
        inputs.at[t] = (((t & 1) != 0 ? odd : even) >> 8 * (t & 2) & 0xffff) | temporal;
    }
    if (first == 0)
        inputs.at[0] += ((neighbours(cube, 0, 1, 1) & 255) - still) * 65536;
    return inputs;
}

FUNCTION Batch other_inputs(int first, NoiseScale level)
{
    Batch inputs;
    int along = 0;
    UNROLL
    for (int t = 0; t < BATCH; t++) {
        if ((t & 3) == 0)
            along = neighbours_in_time((first + t) >> 2);
        const int surprise =
            saturate(cubes[own_index(first + t)] - cubes[own_index(GUIDE_CUBE + first + t)]);
        inputs.at[t] = magnitude(surprise, level, inverse_spectrum(first + t)) |
                       (along >> 8 * (t & 3) & 255) << 8;
    }
    return inputs;
}

/* Keeps of a coefficient the part that is noise. Returns its gain. */
FUNCTION int isolate_coefficient(int t, int gain_sum, int trust_sum, bool forced)
{
    int coefficient = cubes[own_index(t)];
    if (guided()) {
        const int trust =
            iclip(low_half(trust_sum), -GAIN_LIMIT, GAIN_LIMIT) * (1 << (15 - GAIN_BITS));
        coefficient = saturate(coefficient - times(cubes[own_index(GUIDE_CUBE + t)], trust));
    }
    const int gain = forced ? GAIN_LIMIT : iclip(low_half(gain_sum), 0, GAIN_LIMIT);
    cubes[own_index(t)] = round_shift(coefficient * (GAIN_LIMIT - gain), GAIN_BITS);
    return gain;
}

/* Returns the sum of its squared gains. */
FUNCTION int isolate_batch(int first, int own_sum, int guide_sum, NoiseScale level)
{
    const Batch own = cube_inputs(0, first, own_sum);
    Batch guide, others, gains, trusts;
    UNROLL
    for (int t = 0; t < BATCH; t++)
        guide.at[t] = others.at[t] = gains.at[t] = trusts.at[t] = 0;
    if (guided()) {
        guide = cube_inputs(CUBES - 1, first, guide_sum);
        others = other_inputs(first, level);
    }

    NEVER_UNROLL
    for (int u = 0; u < params.units; u++) {
        const int least = u > 0 ? 0 : -0x7fffffff;
        Quad weights;
        int position;
        UNROLL
        for (int t = 0; t < BATCH; t++) {
            if (t < GAIN_SETS) {
                const int unit = params.noise + u * UNIT_WORDS, set = set_offset(first + t);
                weights = load_quad(BUFFER_CONSTANTS, unit, (set + UNIT_LOCAL) / 4);
                position = load_half(BUFFER_CONSTANTS, unit, 2 * (set + UNIT_POSITION) + THREAD);
            }
            int sum = dot_bytes(weights.x, own.at[t], biases[u * LONGEST + first + t]);
            if (CUBES > 1)
                sum = dot_bytes(weights.z, others.at[t], dot_bytes(weights.y, guide.at[t], sum));
            sum = imax(sum + position, least);
            gains.at[t] += times(sum, low_half(weights.w));
            trusts.at[t] += times(sum, weights.w >> 16);
        }
    }

    int kept = 0;
    UNROLL
    for (int t = 0; t < BATCH; t++) {
        const int gain =
            isolate_coefficient(first + t, gains.at[t], trusts.at[t],
                                imax(own.at[t] & 255, others.at[t] & 255) == MAGNITUDE_LIMIT);
        kept += first + t < blocks() ? gain * gain : 0;
    }
    return kept;
}

/* Has two barriers. Returns the sum of this thread's squared gains. */
FUNCTION int isolate_noise(NoiseScale level)
{
    const int own_sum = find_magnitudes(0, level);
    const int guide_sum = guided() ? find_magnitudes(CUBES - 1, guide_scale(level)) : 0;
    BARRIER();
    find_biases();
    BARRIER();
    int kept = 0;
    NEVER_UNROLL
    for (int first = 0; first < (LONGEST > BATCH ? blocks() : 1); first += BATCH)
        kept += isolate_batch(first, own_sum, guide_sum, level);
    return kept;
}

/* The thread's sample of the first plane. Has a barrier. */
FUNCTION int still_sample()
{
    TEAM_BARRIER();
    points[THREAD] = saturate(
        product(read_row(0, team()), AT_TRANSPOSED, BASIS_UNSHIFTED, member(), INVERSE_X_SHIFT));
    BARRIER();
    Line column;
    UNROLL
    for (int v = 0; v < BLOCK; v++)
        column.at[v] = points[v * BLOCK + member()];
    return saturate(
        product(column, AT_TRANSPOSED, BASIS_UNSHIFTED, team(), INVERSE_Y_SHIFT + POINT_ZOOM));
}

/* A star is under the noise in every frequency, and stands out only as a sample. Has two barriers.
 */
FUNCTION void keep_points(NoiseScale level)
{
    const int value = still_sample(), basis = AT_TRANSPOSED + BASIS_UNSHIFTED * BLOCK_AREA;
    const int size = magnitude(value, level, to_uint(constant(params.noise + NOISE_AT_STILL)));
    const int height =
        value * iclip(size - POINT_MAGNITUDE, 0, 1 << POINT_RAMP_BITS) >> POINT_RAMP_BITS;
    points[BLOCK_AREA + THREAD] = height;
    post_vote(TALLY_POINTS, height != 0);
    BARRIER();
    if (total(TALLY_POINTS) == 0)
        return;
    int coefficient = cubes[own_index(0)];
    NEVER_UNROLL
    for (int i = 0; i < BLOCK_AREA; i++) {
        if (points[BLOCK_AREA + i] == 0)
            continue;
        const int row =
            round_shift(points[BLOCK_AREA + i] * constant(basis + (i & ~7) + team()), BASIS_BITS);
        coefficient -= round_shift(row * constant(basis + (i & 7) * BLOCK + member()), BASIS_BITS);
    }
    cubes[own_index(0)] = low_half(coefficient);
}
