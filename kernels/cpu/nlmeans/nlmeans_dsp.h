/* The routines of non-local means, in plain C and for each instruction set. */
#ifndef KERNELS_CPU_NLMEANS_NLMEANS_DSP_H
#define KERNELS_CPU_NLMEANS_NLMEANS_DSP_H

#include <stddef.h>

#include "kernels/cpu/features.h"
#include "kernels/nlmeans_constants.h"
#include "kernels/types.h"

/* A tile's sums stay in the first cache while all its candidates are added. */
#define TILE_WIDTH  64
#define TILE_HEIGHT 32

typedef struct TileSums {
    _Alignas(32) int32_t removed[TILE_HEIGHT][TILE_WIDTH];
    uint16_t weight[TILE_HEIGHT][TILE_WIDTH];
} TileSums;

/* One layer at one offset, for all samples of a tile. Pointers are to the tile's corner. */
typedef struct Candidate {
    const int16_t *own, *other, *scales;
    const uint16_t *noise_left, *trust; /* by cell */
    ptrdiff_t stride, cell_stride;      /* in elements */
    int width, height;
    int patch_radius;
    Falloff falloff;
} Candidate;

typedef struct NlmeansDsp {
    /* A cell of a layer, from the WARP_SOURCE squared samples that start at `source`. */
    void (*warp)(int16_t *out, ptrdiff_t stride, const uint8_t *source, ptrdiff_t source_stride,
                 int depth, int phase_x, int phase_y);
    int (*cell_distance)(const int16_t *own, const int16_t *other, ptrdiff_t stride, int scale);
    /* May round the width up to two cells, and reads a cell further on either side. */
    void (*weigh)(TileSums *sums, const Candidate *candidate);
} NlmeansDsp;

void nlmeans_dsp_init(NlmeansDsp *dsp, unsigned features);

void dsp_init_nlmeans_avx2(NlmeansDsp *dsp);
void dsp_init_nlmeans_neon(NlmeansDsp *dsp);

#endif
