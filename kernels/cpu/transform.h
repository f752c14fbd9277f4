#ifndef KERNELS_CPU_TRANSFORM_H
#define KERNELS_CPU_TRANSFORM_H

#include "kernels/cpu/dsp.h"

/* Dsp.transform, in place on samples that are already loaded. */
void transform_cube(Cube *cube, const TubeBlocks *blocks, const Tables *tables);

#endif
