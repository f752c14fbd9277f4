#include "kernels/tables.h"

#include <math.h>
#include <string.h>

#include "base/common.h"

typedef double Matrix[BLOCK][BLOCK];

static double dct(int length, int frequency, double position)
{
    return sqrt((frequency ? 2.0 : 1.0) / length) *
           cos(M_PI * (position + 0.5) * frequency / length);
}

/* Replaces m by the nearest orthonormal matrix (Newton-Schulz). Its norm must be under sqrt(3). */
static void orthonormalise(Matrix m)
{
    for (int round = 0; round < 50; round++) {
        Matrix next;
        for (int row = 0; row < BLOCK; row++) {
            for (int i = 0; i < BLOCK; i++)
                next[row][i] = 1.5 * m[row][i];
            for (int other = 0; other < BLOCK; other++) {
                double overlap = 0;
                for (int i = 0; i < BLOCK; i++)
                    overlap += m[row][i] * m[other][i];
                for (int i = 0; i < BLOCK; i++)
                    next[row][i] -= 0.5 * overlap * m[other][i];
            }
        }
        memcpy(m, next, sizeof(next));
    }
}

/*
 * A DCT of samples that lie `shift` pixels off. It aligns blocks without interpolating them, so
 * noise keeps its spectrum. Low frequencies hold the picture, and are weighted to move least.
 */
static void shifted_dct(Matrix m, double shift)
{
    for (int k = 0; k < BLOCK; k++) {
        double mean = 0;
        for (int i = 0; i < BLOCK; i++) {
            m[k][i] = dct(BLOCK, k, i - shift);
            mean += m[k][i] / BLOCK;
        }
        for (int i = 0; k && i < BLOCK; i++)
            m[k][i] = (m[k][i] - mean) / ((1 + 0.3 * k) * (1 + 0.3 * k));
    }
    orthonormalise(m);
}

static int16_t fixed(double value, int bits)
{
    return (int16_t)imin((int)lrint(ldexp(value, bits)), INT16_MAX);
}

static void set_wide(WideMatrix *matrix, int row, int column, int16_t entry)
{
    for (int copy = 0; copy < 4; copy++)
        matrix->down[row / 4][column / 2][row % 4][copy][column % 2] = entry;
    matrix->across[row / 4][(column / 2 - row) & 3][row % 4][column % 2] = entry;
}

static void init_basis(Tables *tables, int shift)
{
    Matrix m;
    shifted_dct(m, (double)(shift - BASIS_UNSHIFTED) / BASIS_SHIFTS);
    for (int k = 0; k < BLOCK; k++) {
        /* Rounding errors are carried along, so that no brightness leaks into other frequencies. */
        double carried = 0;
        for (int i = 0; i < BLOCK; i++) {
            const int16_t entry = fixed(m[k][i] + carried, BASIS_BITS);
            carried += k ? m[k][i] - ldexp(entry, -BASIS_BITS) : 0;
            tables->basis[shift][k][i] = tables->transposed[shift][i][k] = entry;
            tables->basis_pairs[shift][i / 2][k][i % 2] = entry;
            tables->transposed_pairs[shift][k / 2][i][k % 2] = entry;
            set_wide(&tables->wide_basis[shift], k, i, entry);
            set_wide(&tables->wide_transposed[shift], i, k, entry);
        }
    }
}

static double window(int position)
{
    return pow(sin(M_PI * (position + 0.5) / BLOCK), 0.6);
}

void tables_init(Tables *tables)
{
    memset(tables, 0, sizeof(*tables));
    for (int shift = 0; shift < BASIS_SHIFTS; shift++)
        init_basis(tables, shift);
    for (int half = 1; half < TUBE_MAX; half *= 2)
        for (int k = 0; k < half; k++)
            for (int t = 0; t < 2 * half; t++)
                tables->odd[half + k][t / 2][t % 2] = fixed(dct(2 * half, 2 * k + 1, t >> 1), 15);
    for (int i = 0; i < 2 * TURN_STEPS; i++) {
        const double x = TURN_STEPS - (i + 0.5), angle = atan2(TURN_STEPS - fabs(x), x) / 2;
        tables->turns[i] = (Turn){fixed(cos(angle), 15), fixed(sin(angle), 15)};
    }
    for (int i = 0; i < BLOCK_AREA; i++)
        tables->window[i] = (uint16_t)lrint(ldexp(window(i / BLOCK) * window(i % BLOCK), 16));
}
