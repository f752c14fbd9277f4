#include "src/denoise/noise/noise_table.h"

#include <math.h>

#include "base/common.h"
#include "kernels/nlmeans_constants.h"

static float level_at(const NoiseModel *model, int step)
{
    const float position = fclip(((float)step + 0.5f) * BRIGHTNESS_BINS / BRIGHTNESS_STEPS - 0.5f,
                                 0, BRIGHTNESS_BINS - 1);
    const int bin = imin((int)position, BRIGHTNESS_BINS - 2);
    return model->level[bin] +
           (model->level[bin + 1] - model->level[bin]) * (position - (float)bin);
}

static int rounded(float value, float low, float high)
{
    return (int)(fclip(value, low, high) + 0.5f);
}

void noise_table(NoiseTable *out, const NoiseModel *model, int length, float strength)
{
    float planes[RINGS][TUBE_MAX];
    for (int ring = 0; ring < RINGS; ring++)
        noise_lingering(planes[ring], model->correlation[ring], length);

    float variances[TUBE_MAX][BLOCK_AREA], loudest = POWER_FLOOR, sum = 0;
    for (int t = 0; t < length; t++) {
        for (int f = 0; f < BLOCK_AREA; f++) {
            variances[t][f] = planes[ring_of(f)][t] * model->variance[f] + POWER_FLOOR;
            loudest = fmax2(loudest, variances[t][f]);
            sum += variances[t][f];
        }
    }
    for (int t = 0; t < length; t++)
        for (int f = 0; f < BLOCK_AREA; f++)
            out->inverse_spectrum[t][f] = (uint16_t)rounded(
                INVERSE_SPECTRUM_ONE * sqrtf(loudest / variances[t][f]), 1, UINT16_MAX);

    const float mean = sum / (float)(length * BLOCK_AREA);
    for (int step = 0; step < BRIGHTNESS_STEPS; step++) {
        const float level = level_at(model, step) * strength + POWER_FLOOR;
        out->level[step] = (NoiseLevel){
            rounded(INVERSE_LEVEL_ONE / (level * sqrtf(loudest)), 1,
                    INVERSE_LEVEL_LIMIT << MAX_ZOOM),
            rounded(256 * level * level * mean, 0, VARIANCE_LIMIT),
        };
        const float sigma = level * sqrtf(mean) * (1 << (LAYER_BITS - 8));
        out->scale[step] = rounded(SIGMA_ONE * 32768 / sigma, 1, INT16_MAX);
    }
}
