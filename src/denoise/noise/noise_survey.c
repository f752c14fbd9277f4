#include "src/denoise/noise/noise_survey.h"

#include <math.h>
#include <string.h>

#include "src/denoise/noise/inset.h"
#include "src/denoise/noise/layer.h"
#include "src/denoise/noise/safeguards.h"

/* The figures for people leave out what has under this share of the picture's mean power. */
#define CLEAN_SHARE 0.1f

static float power_of(float logarithm)
{
    return expf(fclip(logarithm, -20, 20));
}

/* Inside a class, the spectrum is as the chosen tubes have it. Returns the mean variance. */
static float fill_variances(NoiseModel *out, const float spectrum[POWERS], const Estimate *estimate,
                            const NoiseSurvey *survey)
{
    const int length = out->length;
    const float to_steps = ldexpf(1, 2 * (8 - survey->depth));
    float detail[BLOCK_AREA] = {0}, classes[CLASSES], mean = 0;
    for (int i = 0; i < survey->grid.columns * survey->grid.rows; i++)
        for (int band = BAND_SLOW; band < BANDS; band++)
            add_rows(detail, band_or_last(survey_sample(survey, i), band, length),
                     &(float){to_steps * estimate->says[i]}, 1, BLOCK_AREA);
    for (int f = 0; f < BLOCK_AREA; f++)
        detail[f] = fmax2(detail[f], LEAST_POWER);
    class_means(classes, detail);
    for (int band = 0; band < BANDS; band++) {
        const int known = band_planes(band, length) ? band : band_of(length - 1, length);
        for (int f = 0; f < BLOCK_AREA; f++) {
            out->variance[band][f] = power_of(spectrum[known * CLASSES + class_of[f]]) * detail[f] /
                                     classes[class_of[f]];
            mean += out->variance[band][f] * (float)band_planes(band, length);
        }
    }
    mean /= (float)(length * BLOCK_AREA);
    for (int band = 0; band < BANDS; band++)
        for (int f = 0; f < BLOCK_AREA; f++)
            out->variance[band][f] /= mean;
    return mean;
}

/* The power that the model gives a measured tube, or 0 if that touches a constant area. */
static float tube_power(const NoiseModel *model, const NoiseSurvey *survey, int i)
{
    const int column = imin(i % survey->grid.columns, model->cells.columns - 1);
    const int row = imin(i / survey->grid.columns, model->cells.rows - 1);
    const float brightness = survey_sample(survey, i)->brightness;
    const float level =
        model->map[row * model->cells.columns + column] * noise_curve_at(model->curve, brightness);
    return brightness < 0 ? 0 : level * level;
}

/* `mean` is the logarithm of the spectrum's mean. */
static void fill_picture(NoiseModel *model, const float spectrum[POWERS], float mean,
                         const Estimate *estimate, const NoiseSurvey *survey)
{
    static const float usual[BANDS] = {1.2f, 0.3f, 0.1f};
    float sums[POWERS] = {0}, count = 1e-3f;
    for (int n = 0; n < survey->grid.columns * survey->grid.rows; n++) {
        const float power = tube_power(model, survey, n);
        if (power <= 0)
            continue;
        const float level = logf(power) - mean;
        for (int i = 0; i < POWERS; i++)
            sums[i] +=
                fclip(estimate->powers[n][i] - spectrum[i] - level, -3, 5) - usual[i / CLASSES];
        count++;
    }
    for (int i = 0; i < POWERS; i++)
        model->picture[i / CLASSES][i % CLASSES] = sums[i] / count;
}

/* A class of frequency has the more say the more noise it has, and the means have none. */
static void limit_by_texture(NoiseModel *model, const float spectrum[POWERS], float mean,
                             const Estimate *estimate, const NoiseSurvey *survey)
{
    float excess[2][MAP_CELLS];
    float says[CLASSES] = {0}, all_says = 0;
    for (int i = 1; i < CLASSES; i++)
        all_says += says[i] = power_of(spectrum[i] / 2);
    int count = 0;
    for (int n = 0; n < survey->grid.columns * survey->grid.rows; n++) {
        const float power = tube_power(model, survey, n);
        for (int band = BAND_STILL; power > 0 && band <= BAND_SLOW; band++) {
            float sum = 0;
            for (int i = 0; i < CLASSES; i++)
                sum += says[i] *
                       (estimate->powers[n][band * CLASSES + i] - spectrum[band * CLASSES + i]);
            excess[band][count] = sum / all_says - logf(power) + mean;
        }
        count += power > 0;
    }
    if (count && band_planes(BAND_SLOW, model->length))
        limit_dense_texture(model, excess[BAND_STILL], excess[BAND_SLOW], count);
}

static void fill_figures(NoiseModel *model, const NoiseSurvey *survey, int count)
{
    for (int i = 0; i < COUNT_OF(model->by_place); i++) {
        const int column = (2 * (i % AVD_MAP_SIDE) + 1) * survey->grid.columns / (2 * AVD_MAP_SIDE);
        const int row = (2 * (i / AVD_MAP_SIDE) + 1) * survey->grid.rows / (2 * AVD_MAP_SIDE);
        model->by_place[i] = sqrtf(tube_power(model, survey, row * survey->grid.columns + column));
    }
    float mean = 0;
    for (int i = 0; i < count; i++)
        mean += tube_power(model, survey, i) / (float)count;
    for (int i = 0; i < count; i++) {
        const float power = tube_power(model, survey, i);
        if (power <= CLEAN_SHARE * mean)
            continue;
        const int bin =
            (int)survey_sample(survey, i)->brightness * BRIGHTNESS_BINS / BRIGHTNESS_RANGE;
        model->power[bin] += power / (float)count;
        model->share[bin] += 1 / (float)count;
    }
}

static void survey_area(NoiseModel *out, SurveyScratch *scratch, const NoiseSurvey *survey)
{
    const Estimate *estimate = survey_estimate(scratch, survey);
    *out = (NoiseModel){survey->tube_length, survey->chroma, .cells = survey_cells(survey),
                        .frozen = estimate->frozen};
    float spectrum[POWERS];
    memcpy(spectrum, estimate->spectrum, sizeof(spectrum));
    limit_spectrum(spectrum, out->length);
    const float mean = logf(fill_variances(out, spectrum, estimate, survey));

    for (int bin = 0; bin < BRIGHTNESS_BINS; bin++)
        out->curve[bin] = power_of(estimate->curve[bin] / 2);
    for (int i = 0; i < out->cells.columns * out->cells.rows; i++)
        out->map[i] = power_of((estimate->cells[i] + mean) / 2);
    limit_drawn_cells(out, survey);
    limit_by_texture(out, spectrum, mean, estimate, survey);
    fill_picture(out, spectrum, mean, estimate, survey);
}

static void survey_part(NoiseModel *out, SurveyScratch *scratch, const NoiseSurvey *whole,
                        const Inset *part)
{
    NoiseSurvey survey = *whole;
    survey.samples += (ptrdiff_t)part->top * whole->stride + part->left;
    survey.grid.columns = part->columns + 1;
    survey.grid.rows = part->rows + 1;
    survey_area(out, scratch, &survey);
}

/* An inset and its surround mislead the network about each other, so it then sees each alone. */
void noise_survey(NoiseModel *out, SurveyScratch *scratch, const NoiseSurvey *survey)
{
    survey_area(out, scratch, survey);
    Inset inset, beside;
    if (inset_find(&inset, out)) {
        NoiseModel part;
        if (inset_beside(&beside, &inset, &out->cells)) {
            survey_part(&part, scratch, survey, &beside);
            inset_limit_surround(out, &part);
        }
        survey_part(&part, scratch, survey, &inset);
        inset_merge(out, &part, &inset);
    }
    fill_figures(out, survey, survey->grid.columns * survey->grid.rows);
}
