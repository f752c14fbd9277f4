/* A gain that is being trained. */
#ifndef TRAIN_NETWORK_H
#define TRAIN_NETWORK_H

#include <stdbool.h>

#include "kernels/cpu/tubes/tube.h"
#include "src/denoise/noise/trained_gain.h"

typedef struct Network {
    bool guided;
    TrainedGain value, gradient;
    TrainedGain mean, square; /* Adam's */

    Circumstances given;
    FittedUnit fitted[GAIN_SETS][MAX_UNITS], slopes[GAIN_SETS][MAX_UNITS];
} Network;

void network_start(Network *network, int units, bool guided);

/* These go before and after the tubes of one noise. */
void network_fit(Network *network, const NoiseModel *noise, int length);
void network_gather(Network *network);

/* Adds to the gradient. `slopes` times `scale` is the loss's by each coefficient removed. */
void network_backpropagate(Network *network, const Spectrum *spectrum, const Cube *slopes,
                           float scale);

/* No example has far less noise than is measured, but a user who raises the strength claims just
 * that. This adds the gradient of keeping more, in that case, than a soft threshold would. */
void network_imitate_threshold(Network *network, const Spectrum *spectrum, float strength,
                               float importance);

/* Takes a step of Adam, and clears the gradient. */
void network_descend(Network *network, float rate);

#endif
