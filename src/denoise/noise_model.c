#include "src/denoise/noise_model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "src/denoise/quantile.h"

#define MAX_CORRELATION 0.7f
/* Picture leaks into low frequencies, so their power is held to these multiples of others'. */
#define SLOW_EXCESS      1.15f
#define MEAN_EXCESS      1.5f
#define STILL_EXCESS     2.5f
#define NEIGHBOUR_WEIGHT 0.15f

void noise_lingering(float out[TUBE_MAX], float correlation, int length)
{
    for (int k = 0; k < length; k++) {
        /* `earlier` is the basis function before t, each value decayed by its distance. */
        float earlier = 0, variance = 0;
        for (int t = 0; t < length; t++) {
            const float basis = cosf((float)M_PI * ((float)t + 0.5f) * (float)k / (float)length);
            variance += basis * (basis + 2 * earlier);
            earlier = correlation * (earlier + basis);
        }
        out[k] = variance * (k ? 2.0f : 1.0f) / (float)length;
    }
}

static void band_means(float out[BANDS], const float planes[TUBE_MAX], int length)
{
    memset(out, 0, BANDS * sizeof(float));
    for (int t = 0; t < length; t++)
        out[band_of(t, length)] += planes[t] / (float)band_planes(band_of(t, length), length);
}

/* The variance by temporal plane of lingering noise that would give the slow band its typical
 * lead over the fast one. Misaligned picture adds to that lead, but only at a few frequencies. */
static void fit_lingering(float planes[TUBE_MAX], const NoiseSummary *pool, int length)
{
    float leads[BLOCK_AREA];
    for (int f = 0; f < BLOCK_AREA; f++)
        leads[f] = pool->band[BAND_SLOW][f] / (pool->band[BAND_FAST][f] + POWER_FLOOR);
    const float lead = quantile(leads, BLOCK_AREA, 0.5f);

    float low = 0, high = MAX_CORRELATION;
    for (int round = 0; round < 10; round++) {
        const float middle = (low + high) / 2;
        float means[BANDS];
        noise_lingering(planes, middle, length);
        band_means(means, planes, length);
        if (means[BAND_SLOW] < lead * means[BAND_FAST])
            low = middle;
        else
            high = middle;
    }
    noise_lingering(planes, low, length);
}

/* Fades and flicker move the blocks' means far more than noise does. */
static void limit_mean(float band[BLOCK_AREA])
{
    band[0] = fmin2(band[0], MEAN_EXCESS * fmax2(band[1], band[BLOCK]));
}

static void temporal_spectrum(NoiseModel *out, const NoiseSummary *pool, float scale, int length)
{
    float planes[TUBE_MAX], means[BANDS], bands[BANDS][BLOCK_AREA];
    fit_lingering(planes, pool, length);
    band_means(means, planes, length);

    /* Each band as the variance of a sample that it implies. */
    for (int f = 0; f < BLOCK_AREA; f++)
        bands[BAND_FAST][f] = scale * pool->band[BAND_FAST][f] / means[BAND_FAST];
    limit_mean(bands[BAND_FAST]);
    for (int f = 0; f < BLOCK_AREA; f++) {
        const float fast = bands[BAND_FAST][f];
        const float slow = length > 2 ? scale * pool->band[BAND_SLOW][f] / means[BAND_SLOW] : fast;
        bands[BAND_SLOW][f] = fmin2(slow, SLOW_EXCESS * fast);
        bands[BAND_STILL][f] =
            fmin2(bands[BAND_SLOW][f], scale * pool->band[BAND_STILL][f] / planes[0]);
    }
    for (int t = 0; t < length; t++)
        for (int f = 0; f < BLOCK_AREA; f++)
            out->spectrum[t][f] = planes[t] * bands[band_of(t, length)][f];
}

/* In a still, only its falling towards high frequencies tells picture from noise. */
static void still_spectrum(NoiseModel *out, const NoiseSummary *pool, float scale)
{
    float sorted[BLOCK_AREA];
    memcpy(sorted, pool->band[BAND_STILL], sizeof(sorted));
    const float limit = STILL_EXCESS * quantile(sorted, BLOCK_AREA, 0.5f);
    for (int f = 0; f < BLOCK_AREA; f++)
        out->spectrum[0][f] = scale * fmin2(pool->band[BAND_STILL][f], limit);
}

/* A bin with few tubes to trust leans on its neighbours. */
static float bin_level(const NoiseSummary *pool, int bin)
{
    float log_power = 0, trust = 0;
    for (int other = 0; other < BRIGHTNESS_BINS; other++) {
        const float nearness = powf(NEIGHBOUR_WEIGHT, (float)abs(other - bin));
        log_power += nearness * pool->log_power[other];
        trust += nearness * pool->trust[other];
    }
    return expf(log_power / trust / 2);
}

void noise_model(NoiseModel *out, const NoiseSummary *pool, int length)
{
    float trust = 0, tubes = 0;
    for (int bin = 0; bin < BRIGHTNESS_BINS; bin++) {
        trust += pool->trust[bin];
        tubes += pool->tubes[bin];
    }
    noise_white(out, 0);
    if (trust == 0)
        return;

    if (length > 1)
        temporal_spectrum(out, pool, 1 / trust, length);
    else
        still_spectrum(out, pool, 1 / trust);

    float variance = 0, power = 0;
    for (int i = 0; i < length * BLOCK_AREA; i++)
        variance += out->spectrum[i / BLOCK_AREA][i % BLOCK_AREA] / (float)(length * BLOCK_AREA);
    for (int bin = 0; bin < BRIGHTNESS_BINS; bin++) {
        out->level[bin] = bin_level(pool, bin);
        power += out->level[bin] * out->level[bin] * pool->tubes[bin] / tubes;
    }
    out->sigma = sqrtf(variance * power);
}

void noise_white(NoiseModel *out, float sigma)
{
    for (int t = 0; t < TUBE_MAX; t++)
        for (int f = 0; f < BLOCK_AREA; f++)
            out->spectrum[t][f] = 1;
    for (int bin = 0; bin < BRIGHTNESS_BINS; bin++)
        out->level[bin] = sigma;
    out->sigma = sigma;
}

void noise_table(NoiseTable *out, const NoiseModel *model, float strength, int depth)
{
    for (int t = 0; t < TUBE_MAX; t++)
        for (int f = 0; f < BLOCK_AREA; f++)
            out->inverse_spectrum[t][f] = 1 / sqrtf(model->spectrum[t][f] + POWER_FLOOR);
    for (int bin = 0; bin < BRIGHTNESS_BINS; bin++)
        out->level[bin] =
            ldexpf(fmax2(model->level[bin] * strength, sqrtf(POWER_FLOOR)), depth - 8);
}
