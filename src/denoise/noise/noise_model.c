#include "src/denoise/noise/noise_model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "src/denoise/noise/quantile.h"

#define MAX_CORRELATION 0.7f
/* The most that noise's power is believed to rise from one frequency to the next lower. */
#define STEEPEST_SLOPE 2.0f
/* Picture fills a still's low frequencies, so their power is held to this multiple of others'. */
#define STILL_EXCESS     2.5f
#define NEIGHBOUR_WEIGHT 0.15f
#define SCARCE_SHARE     0.02f

void noise_lingering(float out[TUBE_MAX], float correlation, int length)
{
    for (int k = 0; k < length; k++) {
        /* `earlier` is the basis function before t, each value decayed by its distance. */
        float basis = cosf((float)M_PI * 0.5f * (float)k / (float)length), last = basis;
        const float turn = 4 * basis * basis - 2; /* for the cosine's recurrence */
        float earlier = 0, variance = 0;
        for (int t = 0; t < length; t++) {
            variance += basis * (basis + 2 * earlier);
            earlier = correlation * (earlier + basis);
            const float next = turn * basis - last;
            last = basis;
            basis = next;
        }
        out[k] = variance * (k ? 2.0f : 1.0f) / (float)length;
    }
}

/* What unit noise with this correlation has in each band. */
static void lingering_bands(float out[BANDS], float correlation, int length)
{
    float planes[TUBE_MAX];
    noise_lingering(planes, correlation, length);
    memset(out, 0, BANDS * sizeof(float));
    for (int t = 0; t < length; t++)
        out[band_of(t, length)] += planes[t] / (float)band_planes(band_of(t, length), length);
}

/* The correlation that would give a ring's slow band its typical lead over the fast one. */
static float fit_correlation(const NoiseSummary *pool, int ring, int length)
{
    float leads[BLOCK_AREA];
    int count = 0;
    for (int f = 1; f < BLOCK_AREA; f++)
        if (ring_of(f) == ring)
            leads[count++] = pool->band[BAND_SLOW][f] / (pool->band[BAND_FAST][f] + POWER_FLOOR);
    const float lead = quantile(leads, count, 0.5f);

    float low = 0, high = MAX_CORRELATION;
    for (int round = 0; round < 8; round++) {
        const float middle = (low + high) / 2;
        float bands[BANDS];
        lingering_bands(bands, middle, length);
        if (bands[BAND_SLOW] < lead * bands[BAND_FAST])
            low = middle;
        else
            high = middle;
    }
    return low;
}

/* Fades and flicker move the blocks' means far more than noise does, so the spectrum's slope stands
 * in for their measurement. */
static float variance_of_mean(const float variance[BLOCK_AREA])
{
    const float next = (variance[1] + variance[BLOCK]) / 2;
    return next * fclip(next / (variance[BLOCK + 1] + POWER_FLOOR), 1, STEEPEST_SLOPE);
}

/* Every band implies a variance, and picture can only have raised it. */
static void fit_noise(NoiseModel *out, const NoiseSummary *pool, float scale, int length)
{
    float unit[RINGS][BANDS];
    for (int ring = 0; ring < RINGS; ring++) {
        out->correlation[ring] = fit_correlation(pool, ring, length);
        lingering_bands(unit[ring], out->correlation[ring], length);
    }
    for (int f = 1; f < BLOCK_AREA; f++) {
        float least = INFINITY;
        for (int band = 0; band < BANDS; band++)
            if (band_planes(band, length))
                least = fmin2(least, pool->band[band][f] / unit[ring_of(f)][band]);
        out->variance[f] = scale * least;
    }
    out->variance[0] = variance_of_mean(out->variance);
}

/* In a still, only its falling towards high frequencies tells picture from noise. */
static void still_spectrum(NoiseModel *out, const NoiseSummary *pool, float scale)
{
    float sorted[BLOCK_AREA];
    memcpy(sorted, pool->band[BAND_STILL], sizeof(sorted));
    const float limit = STILL_EXCESS * quantile(sorted, BLOCK_AREA, 0.5f);
    for (int f = 0; f < BLOCK_AREA; f++)
        out->variance[f] = scale * fmin2(pool->band[BAND_STILL][f], limit);
}

/* A bin with few tubes leans on its neighbours. */
static float bin_level(const NoiseSummary *pool, int bin)
{
    float log_power = 0, tubes = 0;
    for (int other = 0; other < BRIGHTNESS_BINS; other++) {
        const float nearness = powf(NEIGHBOUR_WEIGHT, (float)abs(other - bin));
        log_power += nearness * pool->log_power[other];
        tubes += nearness * pool->tubes[other];
    }
    return expf(log_power / tubes / 2);
}

void noise_model(NoiseModel *out, const NoiseSummary *pool, int length)
{
    float tubes = 0;
    for (int bin = 0; bin < BRIGHTNESS_BINS; bin++)
        tubes += pool->tubes[bin];
    noise_white(out, 0);
    if (tubes == 0)
        return;

    if (length > 1)
        fit_noise(out, pool, 1 / tubes, length);
    else
        still_spectrum(out, pool, 1 / tubes);

    float variance = 0, power = 0;
    for (int f = 0; f < BLOCK_AREA; f++)
        variance += out->variance[f] / BLOCK_AREA;
    for (int bin = 0; bin < BRIGHTNESS_BINS; bin++) {
        out->level[bin] = bin_level(pool, bin);
        out->scarce[bin] = pool->tubes[bin] < SCARCE_SHARE * tubes;
        power += out->level[bin] * out->level[bin] * pool->tubes[bin] / tubes;
    }
    out->sigma = sqrtf(variance * power);
}

void noise_white(NoiseModel *out, float sigma)
{
    *out = (NoiseModel){.sigma = sigma};
    for (int f = 0; f < BLOCK_AREA; f++)
        out->variance[f] = 1;
    for (int bin = 0; bin < BRIGHTNESS_BINS; bin++)
        out->level[bin] = sigma;
}

void noise_describe(avd_noise *out, const NoiseModel *model)
{
    /* The correlation of neighbours that each frequency of a block's row brings with it. */
    float likeness[BLOCK] = {1};
    for (int u = 1; u < BLOCK; u++)
        likeness[u] = cosf((float)M_PI * (float)u / BLOCK) - 1.0f / (BLOCK - 1);

    float total = POWER_FLOOR, in_space = 0, in_time = 0;
    for (int f = 0; f < BLOCK_AREA; f++) {
        total += model->variance[f];
        in_space += model->variance[f] * (likeness[f % BLOCK] + likeness[f / BLOCK]) / 2;
        in_time += model->variance[f] * model->correlation[ring_of(f)];
    }
    *out = (avd_noise){model->sigma, fmax2(in_space / total, 0), in_time / total, {0}};
    for (int bin = 0; bin < BRIGHTNESS_BINS; bin++)
        out->by_brightness[bin] =
            model->scarce[bin] ? -1 : model->level[bin] * sqrtf(total / BLOCK_AREA);
}
