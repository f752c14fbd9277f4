/* As kernels/cpu/tubes/flicker.c. */

FUNCTION int flicker_in(int t, int still, int light)
{
    const int flicker = constant(params.noise + NOISE_AT_FLICKERS + 1 + t);
    return (still * low_half(flicker) >> 16) + round_shift(light * (flicker >> 16), FLICKER_BITS);
}

FUNCTION int coarse_square(int value)
{
    return (saturate(value) >> 2) * (saturate(value) >> 2);
}

/* May have barriers. */
FUNCTION void level_flicker(Zoom zoom)
{
    if (constant(params.noise + NOISE_AT_FLICKERS) == 0)
        return;
    const int light = tube_backdrop(false, zoom) +
                      (MEAN_GRAY - MEAN_BLACK + (zoom.centre >> 2)) * (1 << zoom.bits);
    BARRIER();
    int saving = 0;
    for (int t = 1; t < blocks(); t++) {
        const int mean = cubes[cube_index(t, 0, 0)];
        saving += coarse_square(mean) - coarse_square(mean - flicker_in(t, cubes[0], light));
    }
    BARRIER();
    const int cube_count = guided() && params.guide == GUIDED_BY_PILOT ? 2 : 1;
    for (int i = 0; saving > 0 && i < cube_count; i++) {
        const int still = cubes[own_index(i * GUIDE_CUBE)];
        for (int t = 1; t < blocks(); t++) {
            const int at = own_index(i * GUIDE_CUBE + t);
            cubes[at] = low_half(cubes[at] - flicker_in(t, still, THREAD == 0 ? light : 0));
        }
    }
}
