/* A NoiseSample for every tube of a grid. */

SHARED int line_varies[4 * TUBE_MAX]; /* [side][t] */

#include "kernels/gpu/tube.inc"

/* Sides 0 and 1 are the first and last rows, 2 and 3 the first and last columns. */
FUNCTION bool side_varies(int side, int t)
{
    const int edge = side % 2 * (BLOCK - 1);
    const Line line = side < 2 ? read_line(cube_index(t, edge, 0), 1, BLOCK)
                               : read_line(cube_index(t, 0, edge), ROW_PITCH, BLOCK);
    bool varies = false;
    UNROLL
    for (int i = 1; i < BLOCK; i++)
        varies = varies || line.at[i] != line.at[0];
    return varies;
}

FUNCTION bool touches_constant_area()
{
    int all_vary = 1;
    for (int side = 0; side < 4; side++) {
        int varies = 0;
        for (int t = 0; t < params.blocks; t++)
            varies |= line_varies[side * TUBE_MAX + t];
        all_vary &= varies;
    }
    return all_vary == 0;
}

FUNCTION void run()
{
    load_tube();
    if (major() < 4 && minor() < params.blocks)
        line_varies[THREAD] = side_varies(major(), minor()) ? 1 : 0;
    BARRIER();
    const Line coefficients = transform_tube();

    const int fast_planes = params.blocks / 2;
    float slow = 0.0f, fast = 0.0f;
    UNROLL
    for (int t = 1; t < TUBE_MAX; t++) {
        const float power = coefficients.at[t] * coefficients.at[t];
        slow += t < fast_planes ? power : 0.0f;
        fast += t < fast_planes ? 0.0f : power;
    }

    const int result = (GROUP_Y * params.columns + GROUP_X) * SAMPLE_WORDS;
    const int bands = result + 1 + THREAD;
    if (THREAD == 0)
        store_float(BUFFER_RESULT, result, touches_constant_area() ? -1.0f : brightness());
    store_float(BUFFER_RESULT, bands, coefficients.at[0] * coefficients.at[0]);
    store_float(BUFFER_RESULT, bands + BLOCK_AREA, slow / to_float(imax(fast_planes - 1, 1)));
    store_float(BUFFER_RESULT, bands + 2 * BLOCK_AREA, fast / to_float(imax(fast_planes, 1)));
}

KERNEL_END(measure)
