/* Constant margins, such as letterbox bars or all of a black frame, come back as they were. */
#ifndef DENOISE_BARS_H
#define DENOISE_BARS_H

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

Bars bars_find(const Surface *plane);
void bars_restore(const Surface *plane, const Bars *bars);

#endif
