/*
 * If the exposure changes along a tube, each moving plane holds a known share of the still one.
 * That is taken out before the gain. It needs no undoing, since only the noise goes back.
 */
#include "kernels/cpu/fixed.h"
#include "kernels/cpu/tubes/tube.h"

static int first_coefficient(const Cube *cube, Flicker flicker, int t, int light)
{
    return cube->at[t][0] - (cube->at[0][0] * flicker.of_still >> 16) -
           round_shift(light * flicker.of_backdrop, FLICKER_BITS);
}

static int coarse_square(int value)
{
    return (saturate(value) >> 2) * (saturate(value) >> 2);
}

static void subtract(int16_t *restrict plane, const int16_t *restrict still, int16_t share)
{
    for (int i = 0; i < BLOCK_AREA; i++)
        plane[i] = (int16_t)(plane[i] - (int16_t)(still[i] * share >> 16));
}

static void level(Cube *cube, const TubeSpan *span, int light)
{
    for (int t = 1; t < span->length; t++) {
        const int16_t first = (int16_t)(first_coefficient(cube, span->noise->flicker[t], t, light));
        subtract(cube->at[t], cube->at[0], span->noise->flicker[t].of_still);
        cube->at[t][0] = first;
    }
}

void tube_level_flicker(Cube *cube, Cube *pilot, const Tube *tube, const TubeSpan *span)
{
    const TubeBlocks *blocks = &tube->blocks;
    const int light =
        blocks->backdrop + (MEAN_GRAY - MEAN_BLACK + blocks->centre / 4) * (1 << blocks->zoom);
    /* A caption or a burnt-out sky does not follow the exposure. */
    int saving = 0;
    for (int t = 1; t < span->length; t++)
        saving += coarse_square(cube->at[t][0]) -
                  coarse_square(first_coefficient(cube, span->noise->flicker[t], t, light));
    if (saving <= 0)
        return;
    level(cube, span, light);
    if (pilot)
        level(pilot, span, light);
}
