#include "src/denoise/repair/flicker.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "src/denoise/noise/quantile.h"

enum {
    MOST_PICTURES = 2 * FLICKER_RADIUS + 1,
    LEAST_PICTURES = 5,
    MEDIAN_RADIUS = 4,
};

/* Flicker counts from this many steps, beyond the error of its measurement. */
#define LEAST_FLICKER 0.15f
/* A layer is left alone if this share of its figures is steady. */
#define COMMON_SHARE 0.65f
/* In standard deviations of the flicker: a picture that is further off shows something else. */
#define REACH 4.5f
/* A slope is believed from this many of its standard errors on. */
#define SLOPE_CERTAINTY 2.5f

/* One figure of the exposure, by picture. */
typedef struct Series {
    float values[MOST_PICTURES];
    int count, at;
} Series;

static float median_of(const float *values, int count)
{
    float copy[MOST_PICTURES];
    memcpy(copy, values, count * sizeof(float));
    return quantile(copy, count, 0.5f);
}

/* A fade, a step and a slow drift are all their own running median. Only what goes up and down
 * again leaves it, and only what does so often is flicker. Returns its standard deviation. */
static float unrest_of(const Series *series)
{
    float distances[MOST_PICTURES];
    for (int t = 1; t < series->count - 1; t++) {
        const int radius = imin(imin(t, series->count - 1 - t), MEDIAN_RADIUS);
        distances[t - 1] =
            fabsf(series->values[t] - median_of(series->values + t - radius, 2 * radius + 1));
    }
    /* Regular flicker moves the median too, and would count double. */
    float sum = 0, squares = 0;
    for (int t = 0; t < series->count; t++) {
        sum += series->values[t] / (float)series->count;
        squares += series->values[t] * series->values[t] / (float)series->count;
    }
    return fmin2(1.3f * quantile(distances, series->count - 2, 0.65f),
                 sqrtf(fmax2(squares - sum * sum, 0)));
}

typedef struct Line {
    float level, slope; /* at the series' own picture */
} Line;

/* One step of reweighted least squares. */
static Line refit(Line line, const Series *series, float unrest)
{
    float weights = 1e-6f, times = 0, squares = 0, values = 1e-6f * line.level, products = 0;
    for (int t = 0; t < series->count; t++) {
        const float time = (float)(t - series->at), far = time / (FLICKER_RADIUS + 3);
        const float error = (series->values[t] - line.level - line.slope * time) / (REACH * unrest);
        const float weight = (1 - far * far) * fmax2(1 - error * error * error * error, 0);
        weights += weight;
        times += weight * time;
        squares += weight * time * time;
        values += weight * series->values[t];
        products += weight * time * series->values[t];
    }
    const float middle = times / weights, spread = squares - middle * times + 1e-3f;
    const float slope = (products - middle * values) / spread;
    const float chance = SLOPE_CERTAINTY * SLOPE_CERTAINTY * unrest * unrest / spread;
    line.slope = slope * fmax2(1 - chance / (slope * slope + 1e-9f), 0);
    line.level = values / weights - line.slope * middle;
    return line;
}

static float flicker_of(const Series *series, float unrest)
{
    const int first = iclip(series->at - LEAST_PICTURES / 2, 0, series->count - LEAST_PICTURES);
    Line line = {median_of(series->values + first, LEAST_PICTURES), 0};
    for (int round = 0; round < 4; round++)
        line = refit(line, series, unrest);
    return fclip(series->values[series->at] - line.level, -REACH * unrest, REACH * unrest);
}

/* Some figures of the exposure that are judged together, since any one may be off by chance. */
static float find_layer(float *out, const ExposureChange *const *changes, int count, int at,
                        size_t offset, int figures)
{
    Series series[EXPOSURE_BANDS];
    float unrests[EXPOSURE_BANDS], beliefs[EXPOSURE_BANDS], sorted[EXPOSURE_BANDS];
    const int first = (int)(offset / sizeof(float));
    for (int i = 0; i < figures; i++) {
        float doubt = LEAST_FLICKER;
        series[i] = (Series){.count = count, .at = at};
        for (int t = 1; t < count; t++) {
            series[i].values[t] =
                series[i].values[t - 1] + ((const float *)&changes[t]->change)[first + i];
            doubt += ((const float *)&changes[t]->doubt)[first + i] / (float)(count - 1);
        }
        unrests[i] = unrest_of(&series[i]);
        sorted[i] = beliefs[i] = fclip(unrests[i] / doubt - 1, 0, 1);
    }
    const float common = quantile(sorted, figures, COMMON_SHARE);
    float sum = 0;
    for (int i = 0; i < figures; i++) {
        const float belief = fmin2(beliefs[i], common);
        out[first + i] = belief > 0 ? belief * flicker_of(&series[i], unrests[i]) : 0;
        sum += belief * unrests[i];
    }
    return sum / (float)figures;
}

float flicker_find(Exposure *out, const ExposureChange *const *changes, int count, int at)
{
    *out = (Exposure){0};
    if (count < LEAST_PICTURES)
        return 0;
    float *figures = (float *)out, whole = 0;
    for (int i = 0; i < 2 * AVD_MAX_PLANES; i++) {
        const float unrest = find_layer(figures, changes, count, at, i * sizeof(float), 1);
        whole += i % AVD_MAX_PLANES ? 0 : unrest;
    }
    const float tiles = find_layer(figures, changes, count, at, offsetof(Exposure, tiles),
                                   EXPOSURE_ROWS * EXPOSURE_COLUMNS);
    const float bands =
        find_layer(figures, changes, count, at, offsetof(Exposure, bands), EXPOSURE_BANDS);
    return sqrtf(whole * whole + tiles * tiles + bands * bands) / GAIN_REFERENCE;
}
