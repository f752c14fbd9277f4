/* The trained gain, in the pieces that the trainer needs too. */
#ifndef KERNELS_CPU_GAIN_H
#define KERNELS_CPU_GAIN_H

#include "base/common.h"
#include "kernels/cpu/dsp.h"

typedef struct Magnitudes {
    Cube cube, excess;
    float frequency[BLOCK_AREA], plane[TUBE_MAX], tube;
    int length;
} Magnitudes;

void gain_magnitudes(Magnitudes *out, const Cube *cube, int length, const NoiseTable *noise,
                     float inverse_level);

/* The inputs for every coefficient of temporal plane t. */
void gain_inputs(float out[GAIN_INPUTS][BLOCK_AREA], const Magnitudes *magnitudes, int t);

/* Every unit's weighted sum, and their combination, clamped to [0, 1]. */
void gain_evaluate(float out[BLOCK_AREA], float units[GAIN_UNITS][BLOCK_AREA],
                   const float weight[GAIN_UNITS][GAIN_INPUTS],
                   float inputs[GAIN_INPUTS][BLOCK_AREA], const float excess[BLOCK_AREA]);

/* With what sign a rectified unit counts. */
static inline float gain_unit_sign(int unit)
{
    return unit & 1 ? 1.0f : -1.0f;
}

/* A smooth step. It reaches 1, so strong detail is kept exactly, and it needs no division. */
static inline float gain_curve(float z)
{
    return z * z * (3 - 2 * z);
}

/* An index that is at most one out of range, reflected about the first or last entry. */
static inline int mirror(int index, int length)
{
    return index < 0 ? 1 : index < length ? index : length - 2;
}

#endif
