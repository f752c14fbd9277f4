#include "src/denoise/noise/noise_model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"

/* Inside a band, noise that lingers falls from plane to plane by these powers of the ratio between
 * the bands. They fit a correlation of about 0.6 from frame to frame. */
#define SLOW_TILT  0.43f
#define FAST_TILT  0.1f
#define MOST_RATIO 8
/* Of the first plane's lead over the next, what a tube of twice the length adds. */
#define LONG_LEAD 0.7f
/* A bin with less of the picture has no figure of its own. */
#define SCARCE_SHARE 0.02f

void noise_white(NoiseModel *out, float sigma, bool chroma)
{
    *out = (NoiseModel){1, chroma, .cells = {.step = BLOCK, 1, 1}, .map = {sigma}, .frozen = 1};
    for (int i = 0; i < BANDS * BLOCK_AREA; i++)
        out->variance[i / BLOCK_AREA][i % BLOCK_AREA] = 1;
    /* Chroma seldom has fine detail. */
    for (int i = 1; chroma && i < CLASSES; i++) {
        out->picture[BAND_STILL][i] = class_sizes[i] > 3 ? -1.2f : -0.2f;
        out->picture[BAND_SLOW][i] = -0.3f;
    }
    for (int i = 0; i < COUNT_OF(out->by_place); i++)
        out->by_place[i] = sigma;
    for (int bin = 0; bin < BRIGHTNESS_BINS; bin++) {
        out->curve[bin] = 1;
        out->power[bin] = sigma * sigma / BRIGHTNESS_BINS;
        out->share[bin] = 1.0f / BRIGHTNESS_BINS;
    }
}

/* The profile's own picture and map say nothing of this video's. A brightness that it lacks gets
 * the level of the nearest that it has. */
void noise_from_profile(NoiseModel *out, const avd_profile *profile, int plane)
{
    const avd_noise *noise = &profile->noise[plane];
    noise_white(out, noise->sigma, plane > 0);
    out->length = BLOCK;
    memcpy(out->variance, profile->spectra[plane], sizeof(out->variance));
    for (int bin = 0; bin < BRIGHTNESS_BINS; bin++) {
        for (int other = 0, nearest = BRIGHTNESS_BINS; other < BRIGHTNESS_BINS; other++) {
            if (noise->by_brightness[other] < 0 || abs(other - bin) >= nearest)
                continue;
            nearest = abs(other - bin);
            out->curve[bin] = noise->by_brightness[other] / (noise->sigma + POWER_FLOOR);
        }
    }
}

static float total(const float *values, int count)
{
    float sum = 0;
    for (int i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

static void add_scaled(float *sums, const float *values, int count, float factor)
{
    for (int i = 0; i < count; i++)
        sums[i] += factor * values[i];
}

/* A model with little noise, as of black frames, says little of the noise's shape. */
void noise_pool(NoiseModel *out, const NoiseModel *const *models, const float *weights, int count)
{
    float all_weights = 0, all_says = 0;
    for (int i = 0; i < count; i++) {
        all_weights += weights[i];
        all_says += weights[i] * sqrtf(total(models[i]->power, BRIGHTNESS_BINS) + POWER_FLOOR);
    }
    *out = (NoiseModel){models[0]->length, models[0]->chroma, .cells = models[0]->cells};
    for (int i = 0; i < count; i++) {
        const NoiseModel *model = models[i];
        const float weight = weights[i] / all_weights;
        const float say =
            weights[i] * sqrtf(total(model->power, BRIGHTNESS_BINS) + POWER_FLOOR) / all_says;
        for (int band = 0; band < BANDS; band++) {
            add_scaled(out->variance[band], model->variance[band], BLOCK_AREA, say);
            add_scaled(out->picture[band], model->picture[band], CLASSES, say);
        }
        add_scaled(out->curve, model->curve, BRIGHTNESS_BINS, say);
        out->frozen += say * model->frozen;
        add_scaled(out->map, model->map, out->cells.columns * out->cells.rows, weight);
        add_scaled(out->by_place, model->by_place, COUNT_OF(out->by_place), weight);
        add_scaled(out->power, model->power, BRIGHTNESS_BINS, weight);
        add_scaled(out->share, model->share, BRIGHTNESS_BINS, weight);
    }
}

/* For a frequency in time that counts in the planes of a tube of 8. */
static float moving_variance(float slow, float fast, float frequency)
{
    const float ratio = fclip(slow / (fast + POWER_FLOOR), 1, MOST_RATIO);
    if (frequency > 3.5f)
        return fast * powf(ratio, FAST_TILT * (5.5f - frequency));
    const float step = powf(ratio, SLOW_TILT);
    return slow * powf(step, 2 - frequency) * 3 / (step + 1 + 1 / step);
}

void noise_planes(float (*out)[BLOCK_AREA], const NoiseModel *model, int length)
{
    for (int f = 0; f < BLOCK_AREA; f++) {
        const float slow = model->variance[BAND_SLOW][f], fast = model->variance[BAND_FAST][f];
        float *first = &out[0][f];
        *first = model->variance[BAND_STILL][f];
        for (int t = 1; t < length; t++)
            out[t][f] = length < BLOCK
                            ? model->variance[band_of(t, length)][f]
                            : moving_variance(slow, fast, (float)(t * BLOCK) / (float)length);
        if (length > model->length)
            *first += LONG_LEAD * fmax2(*first - out[1][f], 0);
        else if (length < model->length)
            *first = (*first + slow * (float)band_planes(BAND_SLOW, model->length) +
                      fast * (float)band_planes(BAND_FAST, model->length)) /
                     (float)model->length;
    }
}

float noise_curve_at(const float curve[BRIGHTNESS_BINS], float brightness)
{
    const float position =
        fclip(brightness * BRIGHTNESS_BINS / BRIGHTNESS_RANGE - 0.5f, 0, BRIGHTNESS_BINS - 1);
    const int bin = imin((int)position, BRIGHTNESS_BINS - 2);
    return curve[bin] + (curve[bin + 1] - curve[bin]) * (position - (float)bin);
}

/* The correlation of neighbours that a frequency of a DCT brings with it. */
static float likeness(int frequency, int length)
{
    return frequency
               ? cosf((float)M_PI * (float)frequency / (float)length) - 1 / (float)(length - 1)
               : 1;
}

void noise_describe(avd_noise *out, const NoiseModel *model)
{
    *out = (avd_noise){0};
    if (!model->length) /* of a plane that is left alone */
        return;
    float planes[TUBE_MAX][BLOCK_AREA], along[BLOCK];
    noise_planes(planes, model, model->length);
    for (int u = 0; u < BLOCK; u++)
        along[u] = likeness(u, BLOCK);
    float all = POWER_FLOOR, in_space = 0, in_time = 0;
    for (int t = 0; t < model->length; t++) {
        const float plane = total(planes[t], BLOCK_AREA);
        all += plane;
        in_time += model->length > 1 ? plane * likeness(t, model->length) : 0;
        for (int f = 0; f < BLOCK_AREA; f++)
            in_space += planes[t][f] * (along[f % BLOCK] + along[f / BLOCK]) / 2;
    }
    const float shares = total(model->share, BRIGHTNESS_BINS) + POWER_FLOOR;
    *out = (avd_noise){sqrtf(total(model->power, BRIGHTNESS_BINS) / shares),
                       fmax2(in_space / all, 0),
                       fmax2(in_time / all, 0),
                       {0}};
    for (int bin = 0; bin < BRIGHTNESS_BINS; bin++)
        out->by_brightness[bin] = model->share[bin] < SCARCE_SHARE * shares
                                      ? -1
                                      : sqrtf(model->power[bin] / model->share[bin]);
}
