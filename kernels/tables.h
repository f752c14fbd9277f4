#ifndef KERNELS_TABLES_H
#define KERNELS_TABLES_H

#include "kernels/types.h"

typedef struct Turn {
    int16_t cosine, sine; /* over 2^15 */
} Turn;

/* A matrix as AVX-512 multiplies by it: the columns of a block, and its rows. */
typedef struct WideMatrix {
    /* By half of the rows and by pair of columns, each pair four times. */
    _Alignas(64) int16_t down[2][BLOCK / 2][BLOCK / 2][4][2];
    /* By half of the rows and by turn; row j has its pair of columns j + turn. */
    int16_t across[2][BLOCK / 2][BLOCK / 2][2];
} WideMatrix;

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
    WideMatrix wide_basis[BASIS_SHIFTS], wide_transposed[BASIS_SHIFTS];
} Tables;

void tables_init(Tables *tables);

/* log2 of a tube's length. */
static inline int tube_kind(int length)
{
    return __builtin_ctz(length);
}

#endif
