/* Block matching on a pyramid. No cell depends on another of its own level. */
#ifndef KERNELS_CPU_MOTION_H
#define KERNELS_CPU_MOTION_H

#include "kernels/cpu/motion_dsp.h"

/* Pyramid levels repeat their edges this far, which stands for repeating them without end. */
#define PYRAMID_BORDER (MATCH_SIZE + 2)

typedef struct MotionSearch {
    const MotionDsp *dsp;
    const Surface *from, *to; /* one level of two pyramids */
    const Surface *parents;   /* the vectors of the level above; NULL at the top */
    int level;
} MotionSearch;

/* Fills row y of pyramid level 0, or of a level from the one below, and the border beside it. */
void pyramid_base_row(const MotionDsp *dsp, const Surface *out, const Surface *luma, int depth,
                      int y);
void pyramid_next_row(const MotionDsp *dsp, const Surface *out, const Surface *below, int y);

/* Each fills one row of cells. */
void motion_search_row(const Surface *out, const MotionSearch *search, int row);
void motion_median_row(const Surface *out, const Surface *vectors, int row);
void motion_match_row(CellMatch *out, const Surface *from, const Surface *to,
                      const Surface *vectors, int row);

#endif
