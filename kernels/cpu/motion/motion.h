/* The rows of the motion passes that are more, or other, than one routine of MotionDsp. */
#ifndef KERNELS_CPU_MOTION_MOTION_H
#define KERNELS_CPU_MOTION_MOTION_H

#include "kernels/cpu/motion/motion_dsp.h"

/* Fills row y of pyramid level 0, or of a level from the one below, and the border beside it. */
void pyramid_base_row(const MotionDsp *dsp, const Surface *out, const Surface *luma, int depth,
                      int y);
void pyramid_next_row(const MotionDsp *dsp, const Surface *out, const Surface *below, int y);

/* A cell's forward vector undoes the backward vector of the place that it probably moves to. */
void motion_invert_row(const Surface *out, const Surface *backward, int row);

void motion_match_row(CellMatch *out, const Surface *from, const Surface *to,
                      const Surface *vectors, int row);

#endif
