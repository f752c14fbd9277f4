/*
 * The gain as it was trained. The kernels have time for only a few units, so these are fitted to
 * the noise at hand: each weight is a sum over the noise's traits.
 */
#ifndef SRC_DENOISE_NOISE_TRAINED_GAIN_H
#define SRC_DENOISE_NOISE_TRAINED_GAIN_H

#include "kernels/recipe.h"
#include "src/denoise/noise/noise_model.h"

enum {
    TRAIT_ONE, /* is always 1 */
    TRAIT_LEVEL,
    TRAIT_COARSENESS,
    TRAIT_FROZEN,
    TRAIT_DETAIL, /* of the picture, against the noise */
    TRAIT_UNREST, /* what changes along the tubes, against the noise */
    NOISE_TRAITS,
};

/* Tubes of one block have a set of their own. */
#define SET_LONE     GAIN_SETS
#define TRAINED_SETS (GAIN_SETS + 1)

/* The weights are for inputs that have been centred and scaled, so that one rate trains all. */
typedef struct Dials {
    float bias, by_radius;       /* a unit's bias rises with the spatial frequency, */
    float by_spectrum, by_plane; /* and with the noise at that frequency and in that plane */
    float by_picture;            /* and with the picture at that frequency */
    float local[LOCAL_INPUTS], broad[BROAD_INPUTS];
    float to_gain, to_trust;
} Dials;

typedef struct TrainedUnit {
    float position[BLOCK_AREA], time[2 * TUBE_MAX]; /* the second by the tube's length plus t */
    Dials dials[NOISE_TRAITS];
} TrainedUnit;

typedef struct TrainedGain {
    int units;
    TrainedUnit unit[TRAINED_SETS][MAX_UNITS];
} TrainedGain;

extern const TrainedGain trained_gains[MODELS];

/* What a gain is fitted to. All are about 0 for usual noise. */
typedef struct Circumstances {
    int length; /* of the tubes */
    float traits[NOISE_TRAITS];
    float spectrum[GAIN_SETS][BLOCK_AREA], planes[TUBE_MAX]; /* logarithms of the noise */
    float picture[GAIN_SETS][BLOCK_AREA];
} Circumstances;

typedef struct FittedUnit {
    Dials dials;
    float position[BLOCK_AREA], time[TUBE_MAX]; /* with the dials' biases in them */
} FittedUnit;

/* An input counts as (input - centre) * slope. */
typedef struct Scaling {
    float centre, slope;
} Scaling;

Scaling gain_local_scaling(int input);
Scaling gain_broad_scaling(int input);

static inline int trained_set(int set, int length)
{
    return set == SET_STILL && length == 1 ? SET_LONE : set;
}

static inline float radius_of(int frequency)
{
    const int steps = frequency / BLOCK + frequency % BLOCK;
    return (float)steps / (BLOCK - 1) - 1;
}

void gain_circumstances(Circumstances *out, const NoiseModel *model, int length, float strength);
void gain_fit_unit(FittedUnit *out, const TrainedUnit *unit, const Circumstances *given, int set);

/* Sets the table's units. */
void gain_fit(NoiseTable *out, const TrainedGain *gain, const Circumstances *given);

#endif
