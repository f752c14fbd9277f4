/* What kernels read and write. Past Vector, members are 32 bits wide and need no padding. */
#ifndef KERNELS_TYPES_H
#define KERNELS_TYPES_H

#include <stdint.h>

#include "kernels/constants.h"

typedef struct Vector {
    int16_t x, y;
} Vector;

/* How well a cell matches the picture before, as variances times BLOCK_AREA^2. */
typedef struct CellMatch {
    int32_t mismatch; /* of the difference */
    int32_t contrast; /* of each picture, added; what unrelated pictures would give as mismatch */
} CellMatch;

typedef struct PlaneShape {
    int32_t width, height;    /* at least BLOCK */
    int32_t shift_x, shift_y; /* subsampling against luma */
    int32_t depth;
} PlaneShape;

/* Where tubes start: at (x, y) + step * (column, row) of one picture, moved inside the plane. */
typedef struct Grid {
    int32_t anchor; /* which picture of the span */
    int32_t x, y, step, columns, rows;
} Grid;

/* Bands of temporal frequency. A tube of one block has only the first, and of two, no second. */
enum {
    BAND_STILL, /* plane 0 */
    BAND_SLOW,  /* the other planes of the lower half */
    BAND_FAST,  /* the upper half */
    BANDS,
};

static inline int band_of(int plane, int length)
{
    return plane == 0 ? BAND_STILL : plane < length / 2 ? BAND_SLOW : BAND_FAST;
}

static inline int band_planes(int band, int length)
{
    return band == BAND_STILL ? 1 : length / 2 - (band == BAND_SLOW && length > 1);
}

/* Mean squared coefficients of one tube. */
typedef struct NoiseSample {
    float brightness; /* negative if the tube touches a constant area, and says nothing of noise */
    float band[BANDS][BLOCK_AREA];
} NoiseSample;

/* A coefficient's noise is the level at the tube's brightness, over its entry here. */
typedef struct NoiseTable {
    float inverse_spectrum[TUBE_MAX][BLOCK_AREA];
    float level[BRIGHTNESS_BINS]; /* positive, in the samples' own steps, at the bins' centres */
} NoiseTable;

typedef struct GainModel {
    float weight[2][GAIN_UNITS][GAIN_INPUTS]; /* for temporal plane 0, and for the others */
} GainModel;

/* From a sample's steps to those of the accumulators. */
static inline float removed_scale(int depth)
{
    return (float)(1 << REMOVED_BITS) / (float)(1 << depth);
}

typedef struct Accumulator {
    uint32_t removed; /* signed, but unsigned so that it may wrap */
    uint32_t weight;
} Accumulator;

#endif
