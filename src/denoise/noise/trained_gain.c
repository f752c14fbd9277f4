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

void gain_circumstances(Circumstances *out, const NoiseModel *model, int length, float strength)
{
    avd_noise noise;
    noise_describe(&noise, model);
    *out = (Circumstances){
        length, .traits = {
                    [TRAIT_ONE] = 1,
                    [TRAIT_LEVEL] = logf(fclip(strength * noise.sigma, 0.7f, 40) / USUAL_SIGMA) / 2,
                    [TRAIT_COARSENESS] = 1.5f * (noise.coarseness - 0.4f),
                    [TRAIT_FROZEN] = model->length > 1 ? model->frozen - 0.3f : 0,
                }};
    float variances[TUBE_MAX][BLOCK_AREA], planes[TUBE_MAX] = {0};
    noise_planes(variances, model, length);
    for (int t = 0; t < length; t++) {
        for (int f = 0; f < BLOCK_AREA; f++)
            planes[t] += (variances[t][f] + POWER_FLOOR) / BLOCK_AREA;
        out->planes[t] = bounded_log(planes[t]);
    }
    for (int set = 0; set < GAIN_SETS; set++) {
        const int t = set == SET_MOVING ? length / 2 : 0;
        const float *picture = model->picture[set == SET_MOVING ? BAND_SLOW : BAND_STILL];
        for (int f = 0; f < BLOCK_AREA; f++) {
            out->spectrum[set][f] = bounded_log(variances[t][f] / planes[t]);
            out->picture[set][f] = picture[class_of[f]] / (set == SET_MOVING ? 1 : 2);
            out->traits[set == SET_MOVING ? TRAIT_UNREST : TRAIT_DETAIL] +=
                out->picture[set][f] / BLOCK_AREA;
        }
    }
}

void gain_fit_unit(FittedUnit *out, const TrainedUnit *unit, const Circumstances *given, int set)
{
    *out = (FittedUnit){0};
    Dials *dials = &out->dials;
    for (int trait = 0; trait < NOISE_TRAITS; trait++)
        for (size_t i = 0; i < sizeof(*dials) / sizeof(float); i++)
            ((float *)dials)[i] += given->traits[trait] * ((const float *)&unit->dials[trait])[i];
    for (int f = 0; f < BLOCK_AREA; f++)
        out->position[f] = unit->position[f] + dials->by_radius * radius_of(f) +
                           dials->by_spectrum * given->spectrum[set][f] +
                           dials->by_picture * given->picture[set][f];
    for (int t = set == SET_MOVING; t < (set == SET_MOVING ? given->length : 1); t++)
        out->time[t] =
            unit->time[given->length + t] + dials->bias + dials->by_plane * given->planes[t];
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
        add_input(&range, unit->dials.local[i], gain_local_scaling(i), MAGNITUDE_LIMIT);
        scale = fmin2(
            scale, INT8_MAX / (fabsf(unit->dials.local[i]) * gain_local_scaling(i).slope + 1e-9f));
    }
    for (int i = 0; i < BROAD_INPUTS; i++)
        add_input(&range, unit->dials.broad[i], gain_broad_scaling(i), MAGNITUDE_LIMIT * BROAD_ONE);
    return fmin2(scale, 27000 / (fmax2(-range.low, range.high) + 1e-3f));
}

static int16_t word(float value)
{
    return (int16_t)lrintf(fclip(value, -INT16_MAX, INT16_MAX));
}

static void quantise_unit(GainUnit *out, const FittedUnit *unit)
{
    const float scale = unit_scale(unit);
    float centre = 0;
    for (int i = 0; i < LOCAL_INPUTS; i++) {
        out->local[i] = (int8_t)word(unit->dials.local[i] * gain_local_scaling(i).slope * scale);
        centre += (float)out->local[i] * gain_local_scaling(i).centre;
    }
    for (int i = 0; i < BROAD_INPUTS; i++) {
        out->broad[i] =
            word(ldexpf(unit->dials.broad[i] * gain_broad_scaling(i).slope * scale, 15));
        centre += ldexpf(out->broad[i], -15) * gain_broad_scaling(i).centre;
    }
    for (int i = 0; i < BLOCK_AREA; i++)
        out->position[i] = word(unit->position[i] * scale);
    for (int t = 0; t < TUBE_MAX; t++)
        out->time[t] = word(unit->time[t] * scale - centre);
    out->to_gain = word(ldexpf(unit->dials.to_gain / scale, 15 + GAIN_BITS));
    out->to_trust = word(ldexpf(unit->dials.to_trust / scale, 15 + GAIN_BITS));
}

void gain_fit(NoiseTable *out, const TrainedGain *gain, const Circumstances *given)
{
    out->units = gain->units;
    for (int set = 0; set < imin(given->length, GAIN_SETS); set++) {
        for (int u = 0; u < gain->units; u++) {
            FittedUnit fitted;
            gain_fit_unit(&fitted, &gain->unit[trained_set(set, given->length)][u], given, set);
            quantise_unit(&out->unit[set][u], &fitted);
        }
    }
}
