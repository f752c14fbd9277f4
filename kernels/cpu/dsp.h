/* The routines that have vector versions. Each is plain C first; faster ones replace entries. */
#ifndef KERNELS_CPU_DSP_H
#define KERNELS_CPU_DSP_H

#include "kernels/surface.h"
#include "kernels/tables.h"

enum {
    CPU_AVX2 = 1 << 0, /* with FMA */
};

/* [t][v * BLOCK + u]: samples of a tube, or their coefficients. */
typedef struct Cube {
    _Alignas(64) float at[TUBE_MAX][BLOCK_AREA];
} Cube;

/* The blocks of a tube, in planes that share one stride. */
typedef struct TubeBlocks {
    const void *samples[TUBE_MAX];
    ptrdiff_t stride;
    Element element;
    int length;
    uint8_t shift_x[TUBE_MAX], shift_y[TUBE_MAX]; /* which bases */
} TubeBlocks;

/* A window to search for. Rows y and y + MATCH_SIZE / 2 lie side by side. */
typedef struct Patch {
    _Alignas(32) uint8_t rows[MATCH_SIZE / 2][2][MATCH_SIZE];
} Patch;

static inline int patch_offset(int difference_of_sums)
{
    return (difference_of_sums + MATCH_SIZE * MATCH_SIZE / 2) >> 8;
}

/* The order of ssd_cross()'s results. */
enum {
    CROSS_CENTRE,
    CROSS_LEFT,
    CROSS_RIGHT,
    CROSS_UP,
    CROSS_DOWN,
    CROSS_POINTS
};

typedef struct Dsp {
    /* [1 2 1] both ways over rows[0..2], reduced to 8 bits, with the ends repeated. */
    void (*blur_row)(uint8_t *out, const void *const rows[3], int width, int depth);
    /* Means of 2x2 samples. */
    void (*halve_row)(uint8_t *out, const uint8_t *in, ptrdiff_t stride, int width);

    /* Loads the window at a, made as bright as the one at b, so that flicker is not motion. */
    void (*load_patch)(Patch *out, const uint8_t *a, const uint8_t *b, ptrdiff_t stride);
    /* Differences from the window at b, from the 3x3 windows around it in raster order, and
     * squared from it and its four neighbours. */
    int (*sad)(const Patch *a, const uint8_t *b, ptrdiff_t stride);
    void (*sad_3x3)(int out[9], const Patch *a, const uint8_t *b, ptrdiff_t stride);
    void (*ssd_cross)(int out[CROSS_POINTS], const Patch *a, const uint8_t *b, ptrdiff_t stride);

    void (*transform)(Cube *out, const TubeBlocks *blocks, const Tables *tables);
    /* Keeps of each coefficient the part that is noise. Returns the sum of the squared gains. */
    float (*isolate_noise)(Cube *cube, int length, const GainModel *model, const NoiseTable *noise,
                           float inverse_level);
    void (*invert)(Cube *cube, const TubeBlocks *blocks, const Tables *tables);

    /* Adds block * scale, under the window times `weight`. */
    void (*accumulate)(Accumulator *sums, ptrdiff_t stride, const float block[BLOCK_AREA],
                       float scale, float weight, const Tables *tables);
    /* Subtracts the accumulated noise from the samples, and clears the accumulators. */
    void (*resolve_row)(void *samples, Accumulator *sums, int width, int depth);
} Dsp;

/* What this processor offers. */
unsigned cpu_features(void);

void dsp_init(Dsp *dsp, unsigned features);

void dsp_init_pyramid_c(Dsp *dsp);
void dsp_init_match_c(Dsp *dsp);
void dsp_init_transform_c(Dsp *dsp);
void dsp_init_gain_c(Dsp *dsp);
void dsp_init_aggregate_c(Dsp *dsp);

void dsp_init_pyramid_avx2(Dsp *dsp);
void dsp_init_match_avx2(Dsp *dsp);
void dsp_init_transform_avx2(Dsp *dsp);
void dsp_init_gain_avx2(Dsp *dsp);
void dsp_init_aggregate_avx2(Dsp *dsp);

#endif
