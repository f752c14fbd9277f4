#include "src/denoise/noise/noise_table.h"

#include <math.h>

#include "base/common.h"
#include "kernels/nlmeans_constants.h"

/* The mean magnitude of a Gaussian coefficient, less what rounding down takes from it. */
#define NOISE_MAGNITUDE (0.8f * MAGNITUDE_ONE - 0.5f)
/* A tube keeps its whole level unless its last plane is this many times quieter than that. */
#define QUIET_MARGIN 1.3f

/* The exposure's standard deviation in a span: below the first it is not worth the time, and the
 * second keeps a tube's energy within what the guide's routines can add up. */
#define LEAST_FLICKER 0.004f
#define MOST_FLICKER  0.25f

static int rounded(float value, float low, float high)
{
    return (int)(fclip(value, low, high) + 0.5f);
}

/* Writes how far each value lies below the highest, and returns that one. */
static float count_down(uint8_t *out, const float *values, int count)
{
    float highest = POWER_FLOOR;
    for (int i = 0; i < count; i++)
        highest = fmax2(highest, values[i]);
    for (int i = 0; i < count; i++)
        out[i] = (uint8_t)rounded(LEVELS_PER_OCTAVE * log2f(highest / (values[i] + POWER_FLOOR)), 0,
                                  NOISE_LEVELS - 1);
    return highest;
}

/* Returns the level that has the number 0. */
static float fill_map(NoiseTable *out, const NoiseModel *model)
{
    const Grid *cells = &model->cells;
    out->map = (NoiseMap){cells->x, cells->y, ceil_div(1 << MAP_SCALE_BITS, cells->step),
                          cells->columns, cells->rows};
    float curve[BRIGHTNESS_STEPS];
    for (int step = 0; step < BRIGHTNESS_STEPS; step++)
        curve[step] = noise_curve_at(model->curve,
                                     ((float)step + 0.5f) * BRIGHTNESS_RANGE / BRIGHTNESS_STEPS);
    return count_down(out->by_brightness, curve, BRIGHTNESS_STEPS) *
           count_down(out->by_cell, model->map, cells->columns * cells->rows);
}

static uint16_t inverse_of(float variance, float loudest)
{
    return (uint16_t)rounded(INVERSE_SPECTRUM_ONE * sqrtf(loudest / (variance + POWER_FLOOR)), 1,
                             UINT16_MAX);
}

void noise_table(NoiseTable *out, const NoiseModel *model, int length, float strength)
{
    float variances[TUBE_MAX][BLOCK_AREA], loudest = POWER_FLOOR, still = 0;
    noise_planes(variances, model, length);
    for (int t = 0; t < length; t++)
        for (int f = 0; f < BLOCK_AREA; f++)
            loudest = fmax2(loudest, variances[t][f]);
    for (int f = 0; f < BLOCK_AREA; f++) {
        still += variances[0][f] / BLOCK_AREA;
        for (int t = 0; t < length; t++)
            out->inverse_spectrum[t][f] = inverse_of(variances[t][f], loudest);
    }
    out->flickers = false;
    out->inverse_still = inverse_of(still, loudest);
    out->least_share = rounded(model->frozen * SHARE_ALL, LEAST_SHARE, SHARE_ALL);
    out->share_slope =
        rounded(QUIET_MARGIN * strength * SHARE_ALL * SHARE_ALL / (BLOCK_AREA * NOISE_MAGNITUDE), 0,
                INT16_MAX);

    const float highest = strength * fill_map(out, model);
    for (int i = 0; i < NOISE_LEVELS; i++) {
        const float level = highest * exp2f((float)-i / LEVELS_PER_OCTAVE) + POWER_FLOOR;
        out->level[i] = (NoiseLevel){
            rounded(INVERSE_LEVEL_ONE / (level * sqrtf(loudest)), 1,
                    INVERSE_LEVEL_LIMIT << MAX_ZOOM),
            rounded(256 * level * level, 0, VARIANCE_LIMIT),
        };
        out->scale[i] =
            rounded(SIGMA_ONE * 32768 / (level * (1 << (LAYER_BITS - 8))), 1, INT16_MAX);
    }
}

void noise_table_flicker(NoiseTable *out, const float *exposures, int length)
{
    float shares[TUBE_MAX] = {0}, sum = 0, squares = 0;
    for (int t = 0; t < length; t++)
        sum += exposures[t];
    for (int k = 1; k < length; k++) {
        for (int t = 0; t < length; t++)
            shares[k] += (float)M_SQRT2 * exposures[t] / sum *
                         cosf((float)M_PI * ((float)t + 0.5f) * (float)k / (float)length);
        squares += shares[k] * shares[k];
    }
    out->flickers = sqrtf(squares) > LEAST_FLICKER;
    for (int k = 1; out->flickers && k < length; k++) {
        const float share = shares[k] * fmin2(MOST_FLICKER / sqrtf(squares), 1);
        out->flicker[k] = (Flicker){
            (int16_t)lrintf(ldexpf(share, 16)),
            (int16_t)lrintf(ldexpf(share * sqrtf((float)length), FLICKER_BITS)),
        };
    }
}
