#include "kernels/tables.h"

#include <math.h>
#include <string.h>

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

void tables_init(Tables *tables)
{
    memset(tables, 0, sizeof(*tables));
    for (int shift = 0; shift < BASIS_SHIFTS; shift++) {
        Matrix m;
        shifted_dct(m, (double)(shift - BASIS_UNSHIFTED) / BASIS_SHIFTS);
        for (int k = 0; k < BLOCK; k++)
            for (int i = 0; i < BLOCK; i++)
                tables->basis[shift][k][i] = tables->transposed[shift][i][k] = (float)m[k][i];
    }
    for (int kind = 0; kind < TUBE_KINDS; kind++)
        for (int k = 0; k < 1 << kind; k++)
            for (int t = 0; t < 1 << kind; t++)
                tables->temporal[kind][k][t] = (float)dct(1 << kind, k, t);
    for (int y = 0; y < BLOCK; y++)
        for (int x = 0; x < BLOCK; x++)
            tables->window[y][x] =
                (float)pow(sin(M_PI * (y + 0.5) / BLOCK) * sin(M_PI * (x + 0.5) / BLOCK), 0.7);
}
