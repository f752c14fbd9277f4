/* The gain in floating point, as fitted to one crop, and the error's slopes by its weights. */
#ifndef TRAIN_NETWORK_H
#define TRAIN_NETWORK_H

#include <stdbool.h>

#include "kernels/cpu/tubes/tube.h"
#include "src/denoise/noise/trained_gain.h"

typedef struct Network {
    bool guided;
    int units;
    FittedUnit fitted[GAIN_SETS][MAX_UNITS], slopes[GAIN_SETS][MAX_UNITS];
} Network;

/* Adds to the slopes. `slopes` times `scale` is the loss's by each coefficient removed. */
void network_backpropagate(Network *network, const Spectrum *spectrum, const Cube *slopes,
                           float scale);

/* No example has far less noise than is measured, but a user who raises the strength claims just
 * that. This adds the gradient of keeping more, in that case, than a soft threshold would. */
void network_imitate_threshold(Network *network, const Spectrum *spectrum, float strength,
                               float importance);

#endif
