/* A GainModel in floating point, where it can be differentiated. */
#ifndef TRAIN_NETWORK_H
#define TRAIN_NETWORK_H

#include <stdbool.h>

#include "kernels/cpu/tubes/tube.h"

/* Its weights are for inputs that have been centred and scaled, so that one rate suits all. */
typedef struct Unit {
    float position[BLOCK_AREA], time[2 * TUBE_MAX];
    float local[LOCAL_INPUTS], broad[BROAD_INPUTS];
    float to_gain, to_trust;
} Unit;

typedef struct Weights {
    Unit unit[GAIN_SETS][MAX_UNITS];
} Weights;

typedef struct Network {
    int units;
    bool guided;
    Weights value, gradient;
    Weights mean, square; /* Adam's */
} Network;

void network_start(Network *network, int units, bool guided);
void network_quantise(GainModel *out, const Network *network);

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
