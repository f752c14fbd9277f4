/* The numbers that define the motion search. Macros only, as in constants.h. */
#ifndef KERNELS_MOTION_CONSTANTS_H
#define KERNELS_MOTION_CONSTANTS_H

#include "kernels/constants.h"

#define MAX_LEVELS    7
#define SPREAD_ROUNDS 2

/* A BLOCK x BLOCK cell chooses its whole pixels by every other row of the window centred on it. */
#define MATCH_SIZE   16
#define MATCH_ROWS   8
#define MATCH_MARGIN 4
#define TOP_RADIUS   5  /* of the full search on the coarsest level */
#define STRAY_COST   30 /* over level + 2: the cost per pixel away from the first candidate */
#define STRAY_LIMIT  6  /* in pixels; farther costs no more */

/* Candidates are the vectors of a cell and of eight around it, and then no motion. */
#define CANDIDATES    10
#define SPREAD_AXIS   3 /* how many cells away they lie, when taken from the same level */
#define SPREAD_CORNER 1

/* A cell has no detail if a window this many pixels aside costs at most so many 16ths of its match.
 * It then takes the camera's vector, if that costs at most so many. */
#define STEADY_ASIDE  4
#define STEADY_DETAIL 24
#define STEADY_SLACK  21

/* A cell's fit is the vector that it chose, and an equation for what to add to that:
 * (FIT_ROW_X; FIT_ROW_Y) * step = FIT_SLOPE. Each part is a pair of 16-bit numbers. */
#define FIT_VECTOR 0
#define FIT_ROW_X  1
#define FIT_ROW_Y  2
#define FIT_SLOPE  3
#define FIT_PARTS  4

/*
 * The equation is divided by
 *     NOISE_FLOOR + squared error + (squared gradient >> CERTAINTY_SHIFT),
 * so that cells which match badly count less, and the diagonal adds up to at most 1280. With the
 * other side held to SLOPE_LIMIT times that divisor, an equation fits 16 bits, and solving the sum
 * of five fits 32.
 */
#define NOISE_FLOOR     256
#define CERTAINTY_SHIFT 6
#define SLOPE_LIMIT     32
#define FLAT_PULL       8  /* added to the diagonal: flat cells keep to the vectors around them */
#define SAME_OBJECT     12 /* in sixteenths: neighbours with closer vectors share their equations */
#define STEP_LIMIT      16 /* in sixteenths */

#endif
