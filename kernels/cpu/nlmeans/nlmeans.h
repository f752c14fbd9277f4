/* Non-local means: layers.c warps a window onto one picture, and nlmeans.c averages over it. */
#ifndef KERNELS_CPU_NLMEANS_NLMEANS_H
#define KERNELS_CPU_NLMEANS_NLMEANS_H

#include "kernels/cpu/nlmeans/nlmeans_dsp.h"
#include "kernels/cpu/tubes/tube.h"

/* Search and patch reach this far beyond a plane, where its edge repeats. */
#define LAYER_REACH (MAX_SEARCH_RADIUS + MAX_PATCH_RADIUS)
/* NlmeansDsp.weigh reads further, and ignores what it finds. */
#define LAYER_BORDER (3 * BLOCK + MAX_SEARCH_RADIUS)

typedef struct Layer {
    Surface samples;
    Surface noise_left, trust; /* by cell, with a border of one */
} Layer;

/* One plane of a window. The surfaces may be larger than it. */
typedef struct Stack {
    const NlmeansDsp *dsp;
    PlaneShape shape;
    int count, anchor;
    const Layer *layers;
    Surface scales; /* of differences, for every sample of the anchor */
} Stack;

/* Fills a row of cells in every layer, and the border beside it. */
void stack_warp_row(const Stack *stack, const TubeSpan *span, int row);

/* Takes `amount` of the noise out of the tile of `plane` whose corner is (x, y). */
void nlmeans_tile(const Surface *plane, const Stack *stack, const NlmeansWeights *rule, int amount,
                  int x, int y);

#endif
