/* The motion kernels' part of params.h, which includes it. */
#ifndef KERNELS_GPU_MOTION_PARAMS_H
#define KERNELS_GPU_MOTION_PARAMS_H

#include "kernels/motion_constants.h"

/* A pyramid level packs four samples in a word, and repeats its edges this far. */
#define BORDER_LEFT  5 /* words */
#define BORDER_RIGHT 7
#define BORDER_ROWS  18

STRUCT(PackedLevel)
{
    int origin; /* of sample (0, 0) */
    int pitch;
    int width, height;
};

/* A level is made from one that is at most this far below, so that few have to wait for others. */
#define MOST_HALVINGS 3

/* A group of the kernel `settle` has a square of cells with this side. */
#define SETTLED_SIDE 8

/* Two fields of vectors, forward then backward, each vector a word with x in its low half. */
STRUCT(FieldPair)
{
    int forward, backward;
    int columns, rows;
};

STRUCT(PyramidParams)
{
    PackedLevel level;
    PackedLevel below; /* to halve */
    int halvings;
    Ring ring; /* to blur */
};

STRUCT(MotionParams)
{
    PackedLevel first, second; /* the two pictures */
    FieldPair source;          /* of the candidates */
    FieldPair vectors;
    int fits;  /* FIT_PARTS fields for the backward direction, then for the forward one */
    int scale; /* of the source: 1 from this level, 2 from the one above, and 0 at the top */
    int level, directions, candidates, steps;
    int matches; /* whether they are wanted of this level */
    int camera_x, camera_y;
};

#endif
