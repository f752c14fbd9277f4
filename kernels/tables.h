#ifndef KERNELS_TABLES_H
#define KERNELS_TABLES_H

#include "kernels/types.h"

typedef struct Tables {
    /* Orthonormal DCTs, [shift][frequency][sample], moved by shift - BASIS_UNSHIFTED eighths. */
    _Alignas(64) float basis[BASIS_SHIFTS][BLOCK][BLOCK];
    float transposed[BASIS_SHIFTS][BLOCK][BLOCK];
    float temporal[TUBE_KINDS][TUBE_MAX][TUBE_MAX]; /* [kind][frequency][block] */
    float window[BLOCK][BLOCK];
} Tables;

void tables_init(Tables *tables);

/* log2 of a tube's length. */
static inline int tube_kind(int length)
{
    return __builtin_ctz(length);
}

/* By kind. The trainer generates them. */
extern const GainModel gain_models[TUBE_KINDS];

#endif
