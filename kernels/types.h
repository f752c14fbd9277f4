/* What kernels read and write. Each is whole 32-bit words, with no padding. */
#ifndef KERNELS_TYPES_H
#define KERNELS_TYPES_H

#include <stdint.h>

#include "kernels/constants.h"

typedef struct Vector {
    int16_t x, y;
} Vector;

enum {
    FORWARD,
    BACKWARD,
    DIRECTIONS
};

/* How well a cell matches the picture before, as variances times BLOCK_AREA^2; and the sums of
 * both blocks. */
typedef struct CellMatch {
    int32_t mismatch; /* of the difference */
    int32_t contrast; /* of each picture, added; what unrelated pictures would give as mismatch */
    int32_t sum, sum_before;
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

/* From the sum of a band's squared coefficients to their mean, in the samples' own steps.
 * `depth` is theirs, less the tube's zoom. */
static inline float band_scale(int band, int length, int depth)
{
    const int planes = band_planes(band, length);
    return planes ? (float)(1 << 2 * (depth + MAX_ZOOM - 8)) /
                        (float)(planes << 2 * (COEFFICIENT_BITS + MAX_ZOOM))
                  : 0;
}

/* Mean squared coefficients of one tube. */
typedef struct NoiseSample {
    float brightness; /* negative if the tube touches a constant area, and says nothing of noise */
    float band[BANDS][BLOCK_AREA];
    /* Sums and not means, by temporal plane: of the coarse frequencies but the first, and of the
     * fine ones. */
    float planes[2][BLOCK];
} NoiseSample;

typedef struct NoiseLevel {
    int32_t inverse;  /* INVERSE_LEVEL_ONE over the loudest coefficient's sigma */
    int32_t variance; /* of a sample */
} NoiseLevel;

/* A block's column is (its x - x) * scale >> MAP_SCALE_BITS, within range. So is its row. */
typedef struct NoiseMap {
    int32_t x, y, scale, columns, rows;
} NoiseMap;

/* A unit is scaled so that its sum fits 16 bits, in whatever order it is added. */
typedef struct GainUnit {
    int8_t local[LOCAL_INPUTS + 2];
    int16_t to_gain, to_trust; /* over 2^15; the trust is the share of the guide that is kept */
    int16_t broad[BROAD_INPUTS + 4]; /* over 2^15 */
    int16_t time[TUBE_MAX];          /* a bias by temporal frequency */
    int16_t position[BLOCK_AREA];    /* and one by spatial frequency */
} GainUnit;

/* What a changing exposure puts into one temporal plane. */
typedef struct Flicker {
    int16_t of_still;    /* over 2^16 */
    int16_t of_backdrop; /* over 2^FLICKER_BITS; into its first coefficient */
} Flicker;

/* All that the kernels know of one plane's noise, for tubes of one length. */
typedef struct NoiseTable {
    GainUnit unit[GAIN_SETS][MAX_UNITS]; /* the gain, as fitted to this noise */
    uint16_t inverse_spectrum[TUBE_MAX][BLOCK_AREA];
    NoiseLevel level[NOISE_LEVELS];
    int32_t scale[NOISE_LEVELS]; /* over 2^15: from a layer's steps to 1 / SIGMA_ONE of sigma */
    uint8_t by_brightness[BRIGHTNESS_STEPS], by_cell[MAP_CELLS];
    NoiseMap map;
    /* A tube's share, and what each magnitude in its last plane adds to that, times SHARE_ALL. */
    int32_t least_share, share_slope;
    int32_t inverse_still; /* as the inverse spectrum, for a sample of the first plane */
    int32_t units, unused[2];
    int32_t flickers; /* whether the span's exposure changes, as the next says */
    Flicker flicker[TUBE_MAX];
} NoiseTable;

/* From the distance between two patches to a weight. Each fits 16 bits. */
typedef struct Falloff {
    int32_t allowance; /* the distance that is put down to noise */
    int32_t slope;     /* the likeness lost for each step beyond that, over 2^16 */
    int32_t peak;      /* the weight of a perfect match; under 2^15 */
} Falloff;

/* The candidates of non-local means, and their weights. */
typedef struct NlmeansWeights {
    int32_t search_radius, neighbour_radius; /* in the picture itself, and in the others */
    int32_t search_step; /* between the candidates in the picture itself; they stay within
                            MAX_SEARCH_RADIUS */
    int32_t patch_radius;
    Falloff aligned, displaced; /* for those where the motion leads, and those around them */
} NlmeansWeights;

#endif
