/* How far each coefficient stands above the noise. A word has those of four planes. */

#define CUBE_WORDS ((LONGEST + 3) / 4)

#define TALLY_SCALE    0
#define TALLY_PRODUCTS 1
#define TALLY_CHANGE   1 /* of a pilot, which has no products */
#define TALLY_SQUARES  2
#define TALLY_POINTS   3
#define TALLY_KEPT     4
#define TALLY_CUBE     5
#define TALLY_PLANES                                                                               \
    (TALLY_CUBE + CUBES) /* two for each word: its even planes and its odd ones                    \
                          */
#define TALLIES (TALLY_PLANES + 2 * CUBES * CUBE_WORDS)

#define EVEN_BYTES 0xff00ff

SHARED int magnitudes[BLOCK_AREA * CUBES * CUBE_WORDS];

#include "kernels/gpu/tubes/tube.inc"

STRUCT(NoiseScale)
{
    int inverse;
    int limit; /* of its product with a coefficient */
};

/* Up to INVERSE_LEVEL_LIMIT, any limit near this one gives the same magnitudes. */
FUNCTION NoiseScale noise_scale(int inverse)
{
    NoiseScale level;
    level.inverse = inverse;
    level.limit = 65535;
    return level;
}

FUNCTION NoiseScale guide_scale(NoiseScale level)
{
    NoiseScale doubled;
    doubled.inverse = 2 * level.inverse;
    doubled.limit = quotient(65535, doubled.inverse) * doubled.inverse;
    return doubled;
}

FUNCTION int inverse_level()
{
    return constant(noise_level(block_at(0).level));
}

FUNCTION uint inverse_spectrum(int t)
{
    return to_uint(load_half(BUFFER_CONSTANTS, params.noise + NOISE_AT_SPECTRUM,
                             t * BLOCK_AREA + THREAD)) &
           0xffffu;
}

FUNCTION int magnitude(int coefficient, NoiseScale level, uint inverse)
{
    const uint levelled = to_uint(imin(iabs(coefficient) * level.inverse, level.limit));
    return imin(to_int(levelled * inverse >> 16), MAGNITUDE_LIMIT);
}

/* The map is coarse, and a clean tube may lie in a noisy cell of it. Has a barrier. */
FUNCTION NoiseScale own_scale(Zoom zoom)
{
    const int last = blocks() - 1,
              inverse = imin(inverse_level() >> zoom.bits, INVERSE_LEVEL_LIMIT);
    post_sum(TALLY_SCALE,
             magnitude(cubes[own_index(last)], noise_scale(inverse), inverse_spectrum(last)));
    BARRIER();
    const int at = params.noise + NOISE_AT_SHARE;
    const int share =
        imin(constant(at) + (total(TALLY_SCALE) * constant(at + 1) >> SHARE_BITS), SHARE_ALL);
    return noise_scale(imin(quotient(inverse * SHARE_ALL, share), INVERSE_LEVEL_LIMIT));
}

FUNCTION int magnitude_index(int frequency, int cube, int word)
{
    return (frequency * CUBES + cube) * CUBE_WORDS + word;
}

/* Fills a cube's `magnitudes`, and posts their sums. Returns the sum of this thread's. */
FUNCTION int find_magnitudes(int cube, NoiseScale level)
{
    int sum = 0;
    ROLLED
    for (int word = 0; word < CUBE_WORDS; word++) {
        int four = 0;
        UNROLL
        for (int i = 0; i < (LONGEST < 4 ? LONGEST : 4); i++) {
            const int t = 4 * word + i;
            four += magnitude(cubes[own_index(cube * GUIDE_CUBE + t)], level, inverse_spectrum(t))
                    << 8 * i;
        }
        magnitudes[magnitude_index(THREAD, cube, word)] = four;
        sum = dot_bytes(four, 0x01010101, sum);
        ROLLED
        for (int odd = 0; odd < 2; odd++)
            post_sum(TALLY_PLANES + 2 * (cube * CUBE_WORDS + word) + odd,
                     four >> 8 * odd & EVEN_BYTES);
    }
    post_sum(TALLY_CUBE + cube, sum);
    return sum;
}

FUNCTION int plane_total(int cube, int t)
{
    return total(TALLY_PLANES + 2 * (cube * CUBE_WORDS + (t >> 2)) + (t & 1)) >> 8 * (t & 2) &
           0xffff;
}

/* A step from a spatial frequency, which turns back at the first and last. */
FUNCTION int mirror(int index, int step)
{
    return step < 0             ? iabs(index - 1)
           : step == 0          ? index
           : index == BLOCK - 1 ? BLOCK - 2
                                : index + 1;
}

FUNCTION uint magnitudes_near(int cube, int word, int down, int right)
{
    return to_uint(magnitudes[magnitude_index(
        mirror(team(), down) * BLOCK + mirror(member(), right), cube, word)]);
}

/* The means of the neighbours at (down, right) and at its three turns by a right angle. A byte
 * holds the sum of two. */
FUNCTION int neighbours(int cube, int word, int down, int right)
{
    const uint a =
        magnitudes_near(cube, word, down, right) + magnitudes_near(cube, word, -right, down);
    const uint b =
        magnitudes_near(cube, word, -down, -right) + magnitudes_near(cube, word, right, -down);
    return to_int(((a & b) + ((a ^ b) >> 1 & 0x7f7f7f7fu)) >> 1 & 0x7f7f7f7fu);
}

/* The means of the neighbours in temporal frequency. The first and last planes have only one. */
FUNCTION int neighbours_in_time(int word)
{
    const int at = magnitude_index(THREAD, 0, word), last = blocks() - 1;
    const uint own = to_uint(magnitudes[at]);
    const uint sums = shift_bytes(word > 0 ? to_uint(magnitudes[at - 1]) : 0u, own, 3) +
                      shift_bytes(own, word < CUBE_WORDS - 1 ? to_uint(magnitudes[at + 1]) : 0u, 1);
    const uint ends = (word == 0 ? 255u : 0u) | (word == last >> 2 ? 255u << 8 * (last & 3) : 0u);
    return to_int(last == 0 ? own : (sums & ends) | (sums >> 1 & 0x7f7f7f7fu & ~ends));
}
