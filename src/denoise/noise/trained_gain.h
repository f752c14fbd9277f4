/*
 * The gain as it was trained. The kernels have time for only a few units, so these are fitted to
 * the video at hand: a small network finds its traits, and each weight is a sum over those.
 * tools/training/gain.py has the same steps.
 */
#ifndef SRC_DENOISE_NOISE_TRAINED_GAIN_H
#define SRC_DENOISE_NOISE_TRAINED_GAIN_H

#include "kernels/recipe.h"
#include "src/denoise/noise/layer.h"
#include "src/denoise/noise/noise_model.h"

#define GAIN_TRAITS 8

/* Tubes of one block have a set of their own. */
#define SET_LONE     GAIN_SETS
#define TRAINED_SETS (GAIN_SETS + 1)

/* For inputs that have been centred and scaled, so that one rate trains all. */
typedef struct UnitWeights {
    float local[LOCAL_INPUTS], broad[BROAD_INPUTS];
    float to_gain, to_trust;
} UnitWeights;

typedef struct Dials {
    float by_radius;             /* a unit's bias rises with the spatial frequency, */
    float by_spectrum, by_plane; /* and with the noise at that frequency and in that plane */
    float by_picture;            /* and with the picture at that frequency */
    float by_class[CLASSES];
    UnitWeights weights;
} Dials;

typedef struct TrainedUnit {
    float position[BLOCK_AREA], time[2 * TUBE_MAX]; /* the second by the tube's length plus t */
    LAYER(dials, GAIN_TRAITS, sizeof(Dials) / sizeof(float));
} TrainedUnit;

/* All are about 0 for usual video. */
typedef struct GainFacts {
    float level, coarseness, frozen, chroma, shortness;
    float noise[BANDS][CLASSES], picture[BANDS][CLASSES];
} GainFacts;

typedef struct TrainedGain {
    int units;
    LAYER(facts, sizeof(GainFacts) / sizeof(float), 32);
    LAYER(traits, 32, GAIN_TRAITS);
    TrainedUnit unit[TRAINED_SETS][MAX_UNITS];
} TrainedGain;

extern const TrainedGain trained_gains[MODELS];

/* What a gain is fitted to. */
typedef struct Circumstances {
    float length; /* of the tubes */
    GainFacts facts;
    float spectrum[GAIN_SETS][BLOCK_AREA], planes[TUBE_MAX]; /* logarithms of the noise */
    float picture[GAIN_SETS][BLOCK_AREA];
} Circumstances;

typedef struct FittedUnit {
    UnitWeights weights;
    float position[BLOCK_AREA], time[TUBE_MAX]; /* its biases */
} FittedUnit;

/* An input counts as (input - centre) * slope. */
typedef struct Scaling {
    float centre, slope;
} Scaling;

Scaling gain_local_scaling(int input);
Scaling gain_broad_scaling(int input);

void gain_circumstances(Circumstances *out, const NoiseModel *model, int length);
void gain_quantise(GainUnit *out, const FittedUnit *unit);

/* Sets the table's units. */
void gain_fit(NoiseTable *out, const TrainedGain *gain, const NoiseModel *model, int length);

#endif
