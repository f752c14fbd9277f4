/* The trained gain, in the pieces that its other versions and the trainer need too. */
#ifndef KERNELS_CPU_TUBES_GAIN_H
#define KERNELS_CPU_TUBES_GAIN_H

#include <stdbool.h>

#include "kernels/cpu/tubes/dsp.h"

typedef struct GainInputs {
    int16_t local[TUBE_MAX][LOCAL_INPUTS][BLOCK_AREA];
    int16_t broad[TUBE_MAX][BROAD_INPUTS];
} GainInputs;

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
