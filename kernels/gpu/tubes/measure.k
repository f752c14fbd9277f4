/* A NoiseSample for every tube of a grid. */

#define LONGEST TUBE_MAX
#define CUBES   1

#include "kernels/gpu/tubes/tube.inc"

/* Sides 0 and 1 are the first and last rows, 2 and 3 the first and last columns. */
FUNCTION bool side_varies(int side, int t)
{
    const Block block = block_at(t);
    const int down = side >> 1, right = 1 - down, edge = (side & 1) * (BLOCK - 1);
    const int x = block.x + edge * down, y = block.y + edge * right;
    const int first = ring_sample(t, x, y);
    int differences = 0;
    ROLLED
    for (int i = 1; i < BLOCK; i++)
        differences |= ring_sample(t, x + i * right, y + i * down) ^ first;
    return differences != 0;
}

/* A bar or a clipped area that reaches into a block covers one of its sides. Has barriers. */
FUNCTION bool touches_constant_area()
{
    const int side = THREAD & 3, t = THREAD >> 2;
    int varies = 0;
    if (t < blocks())
        varies = side_varies(side, t) ? 1 << 8 * side : 0;
    const int counts = group_sum(varies);
    return (counts & 0xff) == 0 || (counts & 0xff00) == 0 || (counts & 0xff0000) == 0 ||
           counts >> 24 == 0;
}

/* Only the last product can round, however a compiler orders them. */
FUNCTION float band_mean(uint squares, float scale, Zoom zoom)
{
    return scale * to_float(1 << 2 * (MAX_ZOOM - zoom.bits)) * to_float(to_int(squares));
}

/* Leaves NoiseSample.planes in the sums of each eight threads. Has barriers. */
FUNCTION void sum_plane_rows()
{
    BARRIER();
    int coarse = 0, fine = 0;
    ROLLED
    for (int u = 0; u < BLOCK; u++) {
        const int value = major() < blocks() ? cubes[cube_index(major(), minor(), u)] : 0;
        const int reach = imax(u, minor());
        coarse += reach > 0 && reach < COARSE_SIDE ? value * value : 0;
        fine += reach >= COARSE_SIDE ? value * value : 0;
    }
    thread_sums[THREAD] = coarse;
    thread_sums[GROUP_SIZE + THREAD] = fine;
    BARRIER();
}

FUNCTION void run()
{
    load_path();
    const bool silent = touches_constant_area();
    const Zoom zoom = choose_zoom(INVERSE_LEVEL_ONE << MAX_ZOOM);
    transform_tube(zoom);

    uint still = 0u, slow = 0u, fast = 0u;
    for (int t = 0; t < blocks(); t++) {
        const int coefficient = cubes[own_index(t)];
        const uint square = to_uint(coefficient * coefficient);
        still += t == 0 ? square : 0u;
        slow += t > 0 && t < blocks() >> 1 ? square : 0u;
        fast += t > 0 && t >= blocks() >> 1 ? square : 0u;
    }

    const int result = (GROUP_Y * params.columns + GROUP_X) * SAMPLE_WORDS;
    const int bands = result + 1 + THREAD;
    if (THREAD == 0)
        store_float(BUFFER_RESULT, result, to_float(silent ? -1 : block_at(0).level));
    store_float(BUFFER_RESULT, bands, band_mean(still, params.still_scale, zoom));
    store_float(BUFFER_RESULT, bands + BLOCK_AREA, band_mean(slow, params.slow_scale, zoom));
    store_float(BUFFER_RESULT, bands + 2 * BLOCK_AREA, band_mean(fast, params.fast_scale, zoom));
    sum_plane_rows();
    if (THREAD < 2 * BLOCK)
        store_float(BUFFER_RESULT, bands + 3 * BLOCK_AREA,
                    band_mean(to_uint(sum_of_eight(THREAD * BLOCK)), params.still_scale, zoom));
}

KERNEL_END(measure)

#undef LONGEST
#undef CUBES
