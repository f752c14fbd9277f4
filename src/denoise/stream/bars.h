/* Constant margins, such as letterbox bars or all of a black frame, come back as they were. */
#ifndef SRC_DENOISE_STREAM_BARS_H
#define SRC_DENOISE_STREAM_BARS_H

#include "base/pool.h"
#include "kernels/surface.h"

enum {
    SIDE_TOP,
    SIDE_BOTTOM,
    SIDE_LEFT,
    SIDE_RIGHT,
    SIDES
};

typedef struct Bars {
    int lines[SIDES], value[SIDES];
} Bars;

/* Sets one Bars for each of `count` planes. */
void bars_find(Bars *bars, const Surface *planes, int count, Pool *pool);
Surface bars_inside(const Surface *plane, const Bars *bars);
void bars_restore_row(const Surface *plane, const Bars *bars, int y);

#endif
