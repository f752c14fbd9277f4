/* The trained gain, in the pieces that its other versions and the trainer need too. */
#ifndef KERNELS_CPU_TUBES_GAIN_H
#define KERNELS_CPU_TUBES_GAIN_H

#include <stdbool.h>
#include <stdlib.h>

#include "base/common.h"
#include "kernels/cpu/tubes/dsp.h"

typedef struct GainInputs {
    int16_t local[TUBE_MAX][LOCAL_INPUTS][BLOCK_AREA];
    int16_t broad[TUBE_MAX][BROAD_INPUTS];
} GainInputs;

static inline int16_t magnitude_of(int coefficient, int inverse_level, int inverse_spectrum)
{
    const uint16_t levelled =
        (uint16_t)(imin(abs(coefficient), UINT16_MAX / inverse_level) * inverse_level);
    return (int16_t)imin((int)((unsigned)levelled * (uint16_t)inverse_spectrum >> 16),
                         MAGNITUDE_LIMIT);
}

static inline void magnitudes(int16_t *restrict out, const int16_t coefficients[BLOCK_AREA],
                              const uint16_t inverse_spectrum[BLOCK_AREA], int inverse_level)
{
    for (int i = 0; i < BLOCK_AREA; i++)
        out[i] = magnitude_of(coefficients[i], inverse_level, inverse_spectrum[i]);
}

/* Without a guide, the inputs from INPUT_GUIDE and from BROAD_GUIDE on are left unset. */
void gain_inputs(GainInputs *out, const Cube *cube, const Cube *guide, const Gain *gain);

static inline bool gain_is_forced(const GainInputs *in, int t, int i, bool guided)
{
    return (in->local[t][INPUT_OWN][i] == MAGNITUDE_LIMIT) |
           (in->local[t][guided ? INPUT_SURPRISE : INPUT_OWN][i] == MAGNITUDE_LIMIT);
}

/* An index that is at most one out of range, reflected about the first or last entry. */
static inline int mirror(int index, int length)
{
    return length == 1 ? 0 : index < 0 ? 1 : index < length ? index : length - 2;
}

/* What a sum over the planes after the first is multiplied by, over 2^15, to give their mean. */
static inline int16_t moving_share(int length)
{
    return (int16_t)(length > 1 ? INT16_MAX / (length - 1) : 0);
}

#endif
