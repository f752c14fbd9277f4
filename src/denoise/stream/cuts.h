/* Finds where scenes start, from how well the motion search matched adjacent pictures. */
#ifndef SRC_DENOISE_STREAM_CUTS_H
#define SRC_DENOISE_STREAM_CUTS_H

#include <stdbool.h>

#include "kernels/types.h"
#include "src/denoise/plan/schedule.h"

/* Means over the cells of a pair of pictures, in 8-bit steps. */
typedef struct Match {
    bool known;
    float mismatch, contrast;
} Match;

Match match_summarise(const CellMatch *cells, int count);

/* Whether matches[CUT_RADIUS], in the middle of its neighbours, lies across a cut. */
bool match_is_cut(const Match matches[2 * CUT_RADIUS + 1]);

#endif
