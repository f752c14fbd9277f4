/* The numbers that define the motion search. Macros only, as in constants.h. */
#ifndef KERNELS_MOTION_CONSTANTS_H
#define KERNELS_MOTION_CONSTANTS_H

#include "kernels/constants.h"

/* Motion: one vector per BLOCK x BLOCK cell, found by matching the window centred on it. */
#define MAX_LEVELS        7
#define MAX_MOTION_PASSES (3 * MAX_LEVELS + 1)
#define MATCH_SIZE        16
#define MATCH_MARGIN      4
#define TOP_RADIUS        5 /* of the full search on the coarsest level */
#define REFINE_ROUNDS     2
#define STRAY_COST        60 /* over level + 2: the cost per pixel away from the parent's vector */
#define STRAY_LIMIT       6  /* in pixels; farther costs no more */
#define FLAT_PULL         4000 /* over 4^level: how hard flat windows keep to the parent's vector */
#define FRACTION_LIMIT    10   /* in sixteenths */

#endif
