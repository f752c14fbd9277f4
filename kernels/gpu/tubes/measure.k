/* A NoiseSample for every tube of a grid. */

#define LONGEST SHORT_TUBE
#define CUBES   1
#define TALLIES 1

#include "kernels/gpu/tubes/tube.inc"

/* Sides 0 and 1 are the first and last rows, 2 and 3 the first and last columns. */
FUNCTION bool side_varies(int side, int t)
{
    const Block block = block_at(t);
    const int down = side >> 1, right = 1 - down, edge = (side & 1) * (BLOCK - 1);
    const int x = block.x + edge * down, y = block.y + edge * right;
    const int first = word_index(params.ring, t, x, y);
    const int start = x * sample_bits() & 31,
              step = down != 0 ? 32 * row_words(params.ring) : sample_bits();
    const uint corner = load_word(BUFFER_SAMPLES, first) >> start;
    uint differences = 0u;
    ROLLED
    for (int i = 1; i < BLOCK; i++) {
        const int bit = start + i * step;
        differences |= load_later(BUFFER_SAMPLES, first, bit >> 5) >> (bit & 31) ^ corner;
    }
    return sample_in(differences, 0) != 0;
}

/* A bar or a clipped area that reaches into a block covers one of its sides. So this counts the
 * blocks in which each side varies, in a byte each. */
FUNCTION void post_sides()
{
    const int side = THREAD & 3, t = THREAD >> 2;
    post_sum(0, t < blocks() && side_varies(side, t) ? 1 << 8 * side : 0);
}

FUNCTION bool touches_constant_area()
{
    const int counts = total(0);
    return (counts & 0xff) == 0 || (counts & 0xff00) == 0 || (counts & 0xff0000) == 0 ||
           counts >> 24 == 0;
}

/* Only the last product can round, however a compiler orders them. */
FUNCTION float band_mean(uint squares, float scale, Zoom zoom)
{
    return scale * to_float(1 << 2 * (MAX_ZOOM - zoom.bits)) * to_float(to_int(squares));
}

/* NoiseSample.planes: a team has one. */
FUNCTION void store_planes(int at, Zoom zoom)
{
    const Line row = read_row(team(), member());
    int low = 0, high = 0;
    UNROLL
    for (int u = 0; u < BLOCK; u++) {
        low += u < COARSE_SIDE && (u > 0 || member() > 0) ? row.at[u] * row.at[u] : 0;
        high += u < COARSE_SIDE ? 0 : row.at[u] * row.at[u];
    }
    const int coarse = team_sum(member() < COARSE_SIDE ? low : 0);
    const int fine = team_sum(member() < COARSE_SIDE ? high : high + low);
    if (member() < 2)
        store_float(BUFFER_RESULT, at + member() * BLOCK + team(),
                    band_mean(to_uint(member() == 0 ? coarse : fine), params.still_scale, zoom));
}

FUNCTION void measure_tube()
{
    load_path();
    post_sides();
    const Zoom zoom = choose_zoom(INVERSE_LEVEL_ONE << MAX_ZOOM);
    transform_tube(zoom);

    uint still = 0u, slow = 0u, fast = 0u;
    ROLLED
    for (int t = 0; t < LONGEST; t++) {
        const int coefficient = cubes[own_index(t)];
        const uint square = to_uint(coefficient * coefficient);
        still += t == 0 ? square : 0u;
        slow += t > 0 && t < blocks() >> 1 ? square : 0u;
        fast += t > 0 && t >= blocks() >> 1 ? square : 0u;
    }

    const int result = GROUP * SAMPLE_WORDS, bands = result + 1 + THREAD;
    if (THREAD == 0)
        store_float(BUFFER_RESULT, result,
                    to_float(touches_constant_area() ? -1 : block_at(0).level));
    store_float(BUFFER_RESULT, bands, band_mean(still, params.still_scale, zoom));
    store_float(BUFFER_RESULT, bands + BLOCK_AREA, band_mean(slow, params.slow_scale, zoom));
    store_float(BUFFER_RESULT, bands + 2 * BLOCK_AREA, band_mean(fast, params.fast_scale, zoom));
    BARRIER();
    store_planes(result + 1 + 3 * BLOCK_AREA, zoom);
}

FUNCTION void run()
{
    RUN_TUBE(measure_tube());
}

KERNEL_END(measure)

#undef LONGEST
#undef CUBES
