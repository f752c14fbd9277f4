/* Finds where scenes start, from how well the motion search matched adjacent pictures.
 * A jump in the noise starts one too, since a tube can have only one level. */
#ifndef SRC_DENOISE_STREAM_CUTS_H
#define SRC_DENOISE_STREAM_CUTS_H

#include <stdbool.h>

#include "base/pool.h"
#include "kernels/surface.h"
#include "kernels/types.h"
#include "src/denoise/plan/schedule.h"

/* The fine detail of a picture's flattest parts, and of their change. Both rise with the noise. */
typedef struct Roughness {
    float picture, change;
} Roughness;

/* Of a pair of pictures, in 8-bit steps. */
typedef struct Match {
    bool known;
    float mismatch, contrast; /* means over the cells */
    float brightening;        /* the factor by which the exposure has changed */
    Roughness roughness;      /* of the second */
} Match;

Match match_summarise(const CellMatch *cells, int count);
Roughness roughness_of(const Surface *before, const Surface *luma, int depth, Pool *pool);

/* Whether matches[CUT_RADIUS], in the middle of its neighbours, lies across a cut. */
bool match_is_cut(const Match matches[2 * CUT_RADIUS + 1]);

#endif
