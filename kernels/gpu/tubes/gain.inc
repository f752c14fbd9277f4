/* The trained gain. A word of magnitudes has the tube's in its low half, and the guide's in its
 * high one, so that one addition does for both. */

SHARED int magnitudes[LONGEST * BLOCK_AREA]; /* laid out like a cube */
SHARED int plane_sums[LONGEST];
SHARED int biases[MAX_UNITS * LONGEST]; /* of a unit's sum, the part that a plane shares */

#include "kernels/gpu/tubes/tube.inc"

STRUCT(NoiseScale)
{
    int inverse, cap;
};

FUNCTION NoiseScale noise_scale(int inverse)
{
    NoiseScale level;
    level.inverse = inverse;
    level.cap = divide(65535, inverse);
    return level;
}

FUNCTION int inverse_level()
{
    return constant(noise_level(block_at(0).level));
}

/* From an array of 16-bit numbers. */
FUNCTION int constant_half(int at, int index)
{
    return low_half(constant(at + (index >> 1)) >> 16 * (index & 1));
}

FUNCTION uint inverse_spectrum(int t)
{
    return to_uint(constant_half(params.noise + NOISE_AT_SPECTRUM, t * BLOCK_AREA + THREAD)) &
           0xffffu;
}

FUNCTION int magnitude(int coefficient, NoiseScale level, uint inverse)
{
    const uint levelled = to_uint(imin(iabs(coefficient), level.cap) * level.inverse);
    return imin(to_int(levelled * inverse >> 16), MAGNITUDE_LIMIT);
}

/* The map is coarse, and a clean tube may lie in a noisy cell of it. Has barriers. */
FUNCTION NoiseScale own_scale(Zoom zoom)
{
    const int last = blocks() - 1,
              inverse = imin(inverse_level() >> zoom.bits, INVERSE_LEVEL_LIMIT);
    const int sum =
        group_sum(magnitude(cubes[own_index(last)], noise_scale(inverse), inverse_spectrum(last)));
    const int at = params.noise + NOISE_AT_SHARE;
    const int share = imin(constant(at) + (sum * constant(at + 1) >> SHARE_BITS), SHARE_ALL);
    return noise_scale(imin(divide(inverse * SHARE_ALL, share), INVERSE_LEVEL_LIMIT));
}

/* Fills `magnitudes`, and returns the means of this thread's in planes 1 and up. */
FUNCTION int find_magnitudes(NoiseScale level)
{
    const NoiseScale doubled = noise_scale(2 * level.inverse);
    int moving = 0;
    for (int t = 0; t < blocks(); t++) {
        const uint inverse = inverse_spectrum(t);
        int both = magnitude(cubes[own_index(t)], level, inverse);
        if (guided())
            both |= magnitude(cubes[own_index(GUIDE_CUBE + t)], doubled, inverse) << 16;
        magnitudes[own_index(t)] = both;
        moving += t > 0 ? both : 0;
    }
    return times(moving & 0xffff, params.moving_share) | times(moving >> 16, params.moving_share)
                                                             << 16;
}

FUNCTION int unit_at(int t, int unit)
{
    return params.noise + ((t > 0 ? SET_MOVING : SET_STILL) * MAX_UNITS + unit) * UNIT_WORDS;
}

/* Starts and ends with a barrier. */
FUNCTION void sum_planes()
{
    BARRIER();
    for (int t = major(); t < blocks(); t += BLOCK) {
        int sum = 0;
        ROLLED
        for (int u = 0; u < BLOCK; u++)
            sum += magnitudes[cube_index(t, minor(), u)];
        thread_sums[t * BLOCK + minor()] = sum;
    }
    BARRIER();
    if (THREAD < blocks())
        plane_sums[THREAD] = sum_of_eight(THREAD * BLOCK);
    BARRIER();
}

/* Ends with a barrier. */
FUNCTION void find_biases()
{
    int tube = 0, guide = 0;
    for (int t = 0; t < blocks(); t++) {
        const int both = plane_sums[t];
        tube += 4 * (both & 0xffff);
        guide += 4 * (both >> 16);
    }
    for (int i = THREAD; i < params.units * blocks(); i += GROUP_SIZE) {
        const int t = i & (blocks() - 1), unit = unit_at(t, i >> params.kind), both = plane_sums[t];
        const Quad broad = load_quad(BUFFER_CONSTANTS, unit + UNIT_BROAD);
        biases[i] =
            constant_half(unit + UNIT_TIME, t) + times(4 * (both & 0xffff), low_half(broad.x)) +
            times(tube >> params.kind, broad.x >> 16) + times(4 * (both >> 16), low_half(broad.y)) +
            times(guide >> params.kind, broad.y >> 16);
    }
    BARRIER();
}

/* An index that is at most one out of range, reflected about the first or last entry. */
FUNCTION int mirror(int index, int count)
{
    return imax(index < count ? iabs(index) : count - 2, 0) & (count - 1);
}

FUNCTION int magnitude_near(int t, int down, int right)
{
    return magnitudes[cube_index(t, mirror(major() + down, BLOCK), mirror(minor() + right, BLOCK))];
}

/* The mean of the neighbours at (down, right) and at its three turns by a right angle. */
FUNCTION int neighbours(int t, int down, int right)
{
    const int sum = magnitude_near(t, down, right) + magnitude_near(t, -right, down) +
                    magnitude_near(t, -down, -right) + magnitude_near(t, right, -down);
    return sum >> 2 & 0xff00ff;
}

/* Four local inputs to the word, in the order of their weights. */
STRUCT(Inputs)
{
    int own, guide, others;
};

FUNCTION Inputs local_inputs(int t, int still, int frequency, NoiseScale level)
{
    const int spatial = magnitudes[own_index(t)] | neighbours(t, 0, 1) << 8;
    const int temporal = still | frequency << 8;
    Inputs inputs;
    inputs.own = (spatial & 0xffff) | (temporal & 0xffff) << 16;
    inputs.guide = spatial >> 16 | (temporal & ~0xffff);
    inputs.others = 0;
    if (guided()) {
        const int surprise = saturate(cubes[own_index(t)] - cubes[own_index(GUIDE_CUBE + t)]);
        const int along = magnitudes[own_index(mirror(t - 1, blocks()))] +
                          magnitudes[own_index(mirror(t + 1, blocks()))];
        inputs.others = magnitude(surprise, level, inverse_spectrum(t)) | (along & 0xfe) << 7;
    }
    return inputs;
}

/* Keeps of the thread's coefficient in one plane the part that is noise. Returns its gain. */
FUNCTION int isolate_coefficient(int t, Inputs inputs)
{
    int gain = 0, trust = 0;
    for (int u = 0; u < params.units; u++) {
        const int unit = unit_at(t, u);
        const Quad weights = load_quad(BUFFER_CONSTANTS, unit + UNIT_LOCAL);
        int sum = biases[u * blocks() + t] + constant_half(unit + UNIT_POSITION, THREAD);
        sum = dot_bytes(weights.x, inputs.own, sum);
        if (guided())
            sum = dot_bytes(weights.z, inputs.others, dot_bytes(weights.y, inputs.guide, sum));
        sum = u > 0 ? imax(sum, 0) : sum;
        gain += times(sum, low_half(weights.w));
        trust += times(sum, weights.w >> 16);
    }

    int coefficient = cubes[own_index(t)];
    if (guided()) {
        trust = iclip(low_half(trust), -GAIN_LIMIT, GAIN_LIMIT) * (1 << (15 - GAIN_BITS));
        coefficient = saturate(coefficient - times(cubes[own_index(GUIDE_CUBE + t)], trust));
    }
    const bool forced = imax(inputs.own & 255, inputs.others & 255) == MAGNITUDE_LIMIT;
    gain = forced ? GAIN_LIMIT : iclip(low_half(gain), 0, GAIN_LIMIT);
    cubes[own_index(t)] = times(coefficient, (GAIN_LIMIT - gain) << (15 - GAIN_BITS));
    return gain;
}

/* Has barriers. Returns the sum of this thread's squared gains. */
FUNCTION int isolate_noise(NoiseScale level)
{
    const int frequency = find_magnitudes(level);
    sum_planes();
    find_biases();

    const int diagonal = neighbours(0, 1, 1), still = magnitudes[own_index(0)];
    int kept = 0;
    for (int t = 0; t < blocks(); t++) {
        const int gain =
            isolate_coefficient(t, local_inputs(t, t > 0 ? still : diagonal, frequency, level));
        kept += gain * gain;
    }
    return kept;
}

/* The thread's sample of the first plane. Has barriers, and uses up `magnitudes`. */
FUNCTION int still_sample()
{
    Line line;
    BARRIER();
    UNROLL
    for (int u = 0; u < BLOCK; u++)
        line.at[u] = cubes[cube_index(0, major(), u)];
    magnitudes[THREAD] = product(line, AT_TRANSPOSED, BASIS_UNSHIFTED, minor(), INVERSE_X_SHIFT);
    BARRIER();
    UNROLL
    for (int v = 0; v < BLOCK; v++)
        line.at[v] = magnitudes[v * BLOCK + minor()];
    return product(line, AT_TRANSPOSED, BASIS_UNSHIFTED, major(), INVERSE_Y_SHIFT + POINT_ZOOM);
}

/* A star is under the noise in every frequency, and stands out only as a sample. Has barriers. */
FUNCTION void keep_points(NoiseScale level)
{
    const int value = still_sample(), basis = AT_TRANSPOSED + BASIS_UNSHIFTED * BLOCK_AREA;
    const int size = magnitude(value, level, to_uint(constant(params.noise + NOISE_AT_STILL)));
    const int height =
        value * iclip(size - POINT_MAGNITUDE, 0, 1 << POINT_RAMP_BITS) >> POINT_RAMP_BITS;
    thread_sums[GROUP_SIZE + THREAD] = height;
    if (group_sum(iabs(height)) == 0)
        return;
    int coefficient = cubes[own_index(0)];
    ROLLED
    for (int i = 0; i < BLOCK_AREA; i++) {
        const int row = round_shift(
            thread_sums[GROUP_SIZE + i] * constant(basis + (i & ~7) + major()), BASIS_BITS);
        coefficient -= round_shift(row * constant(basis + (i & 7) * BLOCK + minor()), BASIS_BITS);
    }
    cubes[own_index(0)] = low_half(coefficient);
}
