#ifndef KERNELS_TABLES_H
#define KERNELS_TABLES_H

#include "kernels/types.h"

typedef struct Turn {
    int16_t cosine, sine; /* over 2^15 */
} Turn;

typedef struct Tables {
    /* Orthonormal DCTs, [shift][frequency][sample], moved by shift - BASIS_UNSHIFTED eighths. */
    _Alignas(64) int16_t basis[BASIS_SHIFTS][BLOCK][BLOCK];
    int16_t transposed[BASIS_SHIFTS][BLOCK][BLOCK];
    /* The same, with every two columns interleaved into one row. */
    int16_t basis_pairs[BASIS_SHIFTS][BLOCK / 2][BLOCK][2];
    int16_t transposed_pairs[BASIS_SHIFTS][BLOCK / 2][BLOCK][2];
    /* [n / 2 + k][t] is the DCT of length n at frequency 2k + 1. Each stands twice, as a word. */
    int16_t odd[TUBE_MAX][TUBE_MAX / 2][2];
    Turn turns[2 * TURN_STEPS];  /* from none to a right angle */
    uint16_t window[BLOCK_AREA]; /* over 2^16 */
} Tables;

void tables_init(Tables *tables);

/* log2 of a tube's length. */
static inline int tube_kind(int length)
{
    return __builtin_ctz(length);
}

#endif
