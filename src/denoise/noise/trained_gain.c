#include "src/denoise/noise/trained_gain.h"

#include <math.h>

#include "base/common.h"

#define BROAD_ONE   (4 * BLOCK_AREA)
#define USUAL_SIGMA 6.0f

const TrainedGain trained_gains[MODELS] = {
    [MODEL_QUICK] =
        {
#include "kernels/weights/quick.inc"
        },
    [MODEL_LUMA] =
        {
#include "kernels/weights/luma.inc"
        },
    [MODEL_CHROMA] =
        {
#include "kernels/weights/chroma.inc"
        },
    [MODEL_PILOT] =
        {
#include "kernels/weights/pilot.inc"
        },
    [MODEL_WIDE] =
        {
#include "kernels/weights/wide.inc"
        },
};

/* No training has seen noise that is further from the usual. */
static float bounded_log(float ratio)
{
    return logf(fclip(ratio, 0.002f, 50)) / 3;
}

static void find_facts(GainFacts *out, const NoiseModel *model, int length)
{
    avd_noise noise;
    noise_describe(&noise, model);
    *out = (GainFacts){
        .level = logf(fclip(noise.sigma, 0.7f, 40) / USUAL_SIGMA),
        .coarseness = 2 * (noise.coarseness - 0.4f),
        .frozen = model->length > 1 ? 2 * model->frozen - 0.3f : 0,
        .chroma = model->chroma,
        .shortness = (float)(length < BLOCK) / (float)length,
    };
    for (int band = 0; band < BANDS; band++) {
        class_means(out->noise[band], model->variance[band]);
        for (int i = 0; i < CLASSES; i++) {
            out->noise[band][i] = bounded_log(out->noise[band][i]);
            out->picture[band][i] = model->picture[band][i] / (band == BAND_STILL ? 2 : 1);
        }
    }
}

void gain_circumstances(Circumstances *out, const NoiseModel *model, int length)
{
    *out = (Circumstances){.length = (float)length};
    find_facts(&out->facts, model, length);
    float variances[TUBE_MAX][BLOCK_AREA], planes[TUBE_MAX] = {0};
    noise_planes(variances, model, length);
    for (int t = 0; t < length; t++) {
        for (int f = 0; f < BLOCK_AREA; f++)
            planes[t] += (variances[t][f] + POWER_FLOOR) / BLOCK_AREA;
        out->planes[t] = bounded_log(planes[t]);
    }
    for (int set = 0; set < GAIN_SETS; set++) {
        const int t = set == SET_MOVING ? length / 2 : 0;
        const float *picture = out->facts.picture[set == SET_MOVING ? BAND_SLOW : BAND_STILL];
        for (int f = 0; f < BLOCK_AREA; f++) {
            out->spectrum[set][f] = bounded_log(variances[t][f] / planes[t]);
            out->picture[set][f] = picture[class_of[f]];
        }
    }
}

static void fit_unit(FittedUnit *out, const TrainedUnit *unit, const float traits[GAIN_TRAITS],
                     const Circumstances *given, int set)
{
    Dials dials;
    LAYER_RUN((float *)&dials, unit->dials, traits);
    *out = (FittedUnit){.weights = dials.weights};
    for (int f = 0; f < BLOCK_AREA; f++) {
        const int steps = f / BLOCK + f % BLOCK;
        out->position[f] = unit->position[f] + dials.by_class[class_of[f]] +
                           dials.by_radius * ((float)steps / (BLOCK - 1) - 1) +
                           dials.by_spectrum * given->spectrum[set][f] +
                           dials.by_picture * given->picture[set][f];
    }
    const int length = (int)given->length;
    for (int t = set == SET_MOVING; t < (set == SET_MOVING ? length : 1); t++)
        out->time[t] = unit->time[length + t] + dials.by_plane * given->planes[t];
}

/* Pure noise has a mean magnitude of 0.8. */
static Scaling scaling(bool of_guide, float spread, int one)
{
    return (Scaling){(of_guide ? 0.5f : 0.8f) * MAGNITUDE_ONE * (float)one,
                     1 / ((of_guide ? 2.0f : 1.0f) * spread * MAGNITUDE_ONE * (float)one)};
}

Scaling gain_local_scaling(int input)
{
    const bool single = input < INPUT_SURPRISE && input % 2 == 0;
    return scaling(input >= INPUT_GUIDE && input < INPUT_SURPRISE, single ? 2 : 1, 1);
}

Scaling gain_broad_scaling(int input)
{
    return scaling(input >= BROAD_GUIDE, 0.5f, BROAD_ONE);
}

typedef struct Range {
    float low, high;
} Range;

static void add_table(Range *range, const float *biases, int count)
{
    Range own = {0, 0};
    for (int i = 0; i < count; i++)
        own = (Range){fmin2(own.low, biases[i]), fmax2(own.high, biases[i])};
    *range = (Range){range->low + own.low, range->high + own.high};
}

static void add_input(Range *range, float weight, Scaling scaling, int limit)
{
    const float ends[2] = {-scaling.centre * scaling.slope * weight,
                           ((float)limit - scaling.centre) * scaling.slope * weight};
    add_table(range, ends, 2);
}

/* The largest factor under which no weight and no sum overflows, rounding included. */
static float unit_scale(const FittedUnit *unit)
{
    Range range = {0, 0};
    float scale = INFINITY;
    add_table(&range, unit->position, BLOCK_AREA);
    add_table(&range, unit->time, TUBE_MAX);
    for (int i = 0; i < LOCAL_INPUTS; i++) {
        add_input(&range, unit->weights.local[i], gain_local_scaling(i), MAGNITUDE_LIMIT);
        scale =
            fmin2(scale,
                  INT8_MAX / (fabsf(unit->weights.local[i]) * gain_local_scaling(i).slope + 1e-9f));
    }
    for (int i = 0; i < BROAD_INPUTS; i++)
        add_input(&range, unit->weights.broad[i], gain_broad_scaling(i),
                  MAGNITUDE_LIMIT * BROAD_ONE);
    return fmin2(scale, 27000 / (fmax2(-range.low, range.high) + 1e-3f));
}

static int16_t word(float value)
{
    return (int16_t)lrintf(fclip(value, -INT16_MAX, INT16_MAX));
}

void gain_quantise(GainUnit *out, const FittedUnit *unit)
{
    const float scale = unit_scale(unit);
    float centre = 0;
    for (int i = 0; i < LOCAL_INPUTS; i++) {
        out->local[i] = (int8_t)word(unit->weights.local[i] * gain_local_scaling(i).slope * scale);
        centre += (float)out->local[i] * gain_local_scaling(i).centre;
    }
    for (int i = 0; i < BROAD_INPUTS; i++) {
        out->broad[i] =
            word(ldexpf(unit->weights.broad[i] * gain_broad_scaling(i).slope * scale, 15));
        centre += ldexpf(out->broad[i], -15) * gain_broad_scaling(i).centre;
    }
    for (int i = 0; i < BLOCK_AREA; i++)
        out->position[i] = word(unit->position[i] * scale);
    for (int t = 0; t < TUBE_MAX; t++)
        out->time[t] = word(unit->time[t] * scale - centre);
    out->to_gain = word(ldexpf(unit->weights.to_gain / scale, 15 + GAIN_BITS));
    out->to_trust = word(ldexpf(unit->weights.to_trust / scale, 15 + GAIN_BITS));
}

void gain_fit(NoiseTable *out, const TrainedGain *gain, const NoiseModel *model, int length)
{
    Circumstances given;
    gain_circumstances(&given, model, length);
    float hidden[COUNT_OF(gain->facts[0])], traits[GAIN_TRAITS];
    LAYER_RUN(hidden, gain->facts, (const float *)&given.facts);
    rectify(hidden, COUNT_OF(hidden));
    LAYER_RUN(traits, gain->traits, hidden);
    for (int i = 0; i < GAIN_TRAITS; i++)
        traits[i] = tanhf(traits[i]);

    out->units = gain->units;
    for (int set = 0; set < imin(length, GAIN_SETS); set++) {
        for (int u = 0; u < gain->units; u++) {
            FittedUnit fitted;
            fit_unit(&fitted, &gain->unit[length > 1 ? set : SET_LONE][u], traits, &given, set);
            gain_quantise(&out->unit[set][u], &fitted);
        }
    }
}
