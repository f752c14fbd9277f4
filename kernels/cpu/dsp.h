/* The tube routines with vector versions. Each is plain C first; faster ones replace entries. */
#ifndef KERNELS_CPU_DSP_H
#define KERNELS_CPU_DSP_H

#include "kernels/cpu/features.h"
#include "kernels/surface.h"
#include "kernels/tables.h"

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

typedef struct Dsp {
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

void dsp_init(Dsp *dsp, unsigned features);

void dsp_init_transform_c(Dsp *dsp);
void dsp_init_gain_c(Dsp *dsp);
void dsp_init_aggregate_c(Dsp *dsp);

void dsp_init_transform_avx2(Dsp *dsp);
void dsp_init_gain_avx2(Dsp *dsp);
void dsp_init_aggregate_avx2(Dsp *dsp);

#endif
