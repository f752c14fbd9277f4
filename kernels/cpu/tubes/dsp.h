/* The tube routines with vector versions. Each is plain C first; faster ones replace entries, and
 * give the same bits. */
#ifndef KERNELS_CPU_TUBES_DSP_H
#define KERNELS_CPU_TUBES_DSP_H

#include "kernels/cpu/features.h"
#include "kernels/surface.h"
#include "kernels/tables.h"

/* [t][v * BLOCK + u]: the coefficients of a tube, or the noise found in its blocks. */
typedef struct Cube {
    _Alignas(64) int16_t at[TUBE_MAX][BLOCK_AREA];
} Cube;

/* The blocks of a tube, in planes that share one stride. */
typedef struct TubeBlocks {
    const void *samples[TUBE_MAX];
    ptrdiff_t stride;
    int depth, length;
    /* Samples of over 8 bits are taken as 16 bits around zero, less `centre`, times 2^zoom. */
    int centre, zoom;
    int backdrop;                                 /* taken off every block's first coefficient */
    uint8_t shift_x[TUBE_MAX], shift_y[TUBE_MAX]; /* which bases */
} TubeBlocks;

/* The block that a tube looks for, at 8 bits. Rows y and y + BLOCK / 2 lie side by side. */
typedef struct Template {
    _Alignas(64) int16_t samples[BLOCK_AREA];         /* times 16 */
    int16_t slope_x[BLOCK_AREA], slope_y[BLOCK_AREA]; /* over two pixels, less their mean */
    int32_t xx, xy, yy;                               /* sums of the slopes' products */
} Template;

static inline int template_row(int y)
{
    return y % (BLOCK / 2) * 2 + y / (BLOCK / 2);
}

/* A template less the window that it is compared with, summed. */
typedef struct Comparison {
    int32_t squares, sum, along_x, along_y;
} Comparison;

/* An orthonormal matrix that makes new temporal planes of the old. */
typedef struct Mixing {
    _Alignas(32) int16_t at[TUBE_MAX][TUBE_MAX];
} Mixing;

/* What decides how much of a coefficient is noise. */
typedef struct Gain {
    const NoiseTable *noise;
    int inverse_level;
    int length;
} Gain;

/* What a tube counts for at each sample of its blocks, in the two forms that a sum needs. */
typedef struct Shares {
    _Alignas(64) int16_t fractions[BLOCK_AREA]; /* of SHARE_ONE, over 2^15 */
    uint32_t weights[BLOCK_AREA];               /* at WEIGHT_SHIFT */
} Shares;

typedef struct SampleRange {
    int low, high;
} SampleRange;

typedef struct Dsp {
    /* The means of `count` blocks that lie side by side. */
    void (*cell_means)(uint16_t *out, const void *samples, ptrdiff_t stride, int depth, int count);

    void (*load_template)(Template *out, const void *samples, ptrdiff_t stride, int depth);
    /* With the window that lies (x, y) sixteenths of a pixel on from `samples`. It may read
     * into a surface's slack. */
    void (*compare)(Comparison *out, const Template *template, const void *samples,
                    ptrdiff_t stride, int depth, int x, int y);

    /* Of samples of over 8 bits, as they are stored. */
    SampleRange (*sample_range)(const TubeBlocks *blocks);
    void (*transform)(Cube *out, const TubeBlocks *blocks, const Tables *tables);
    /* From coefficients to samples of REMOVED_BITS. */
    void (*invert)(Cube *cube, const TubeBlocks *blocks, const Tables *tables);

    /* Scales luma's coefficients to predict chroma's. */
    void (*fit_guide)(Cube *luma, const Cube *chroma, int length);
    /* Turns the planes after the first, pair by pair, to gather their energy in the fewest. */
    void (*concentrate)(Mixing *out, Cube *pilot, int length, int sweeps, const Tables *tables);
    void (*mix)(Cube *cube, const Mixing *mixing, int length);

    int (*sum_magnitudes)(const Cube *cube, const Gain *gain, int t);
    /* Keeps of each coefficient the part that is noise. Returns the sum of the squared gains.
     * `guide` is NULL unless the gain needs one. */
    int (*isolate_noise)(Cube *cube, const Cube *guide, const Gain *gain);

    void (*share)(Shares *out, int weight, const Tables *tables);
    /* The stride counts words. */
    void (*accumulate)(uint32_t *sums, ptrdiff_t stride, const int16_t block[BLOCK_AREA],
                       const Shares *shares);
    /* Subtracts `amount` of the accumulated noise, and clears the sums, which have no holes. */
    void (*resolve_row)(void *out, const void *samples, uint32_t *sums, int width, int depth,
                        int amount);
} Dsp;

void dsp_init(Dsp *dsp, unsigned features);

void dsp_init_tracking_c(Dsp *dsp);
void dsp_init_transform_c(Dsp *dsp);
void dsp_init_guide_c(Dsp *dsp);
void dsp_init_gain_c(Dsp *dsp);
void dsp_init_aggregate_c(Dsp *dsp);

void dsp_init_tracking_avx2(Dsp *dsp);
void dsp_init_transform_avx2(Dsp *dsp);
void dsp_init_spectrum_avx2(Dsp *dsp);
void dsp_init_aggregate_avx2(Dsp *dsp);

void dsp_init_tracking_avx512(Dsp *dsp);
void dsp_init_transform_avx512(Dsp *dsp);
void dsp_init_spectrum_avx512(Dsp *dsp);
void dsp_init_aggregate_avx512(Dsp *dsp);

void dsp_init_tracking_neon(Dsp *dsp);
void dsp_init_transform_neon(Dsp *dsp);
void dsp_init_guide_neon(Dsp *dsp);
void dsp_init_gain_neon(Dsp *dsp);
void dsp_init_aggregate_neon(Dsp *dsp);

#endif
