/* The bits that each product of the spatial transform drops. */
#ifndef KERNELS_CPU_TRANSFORM_H
#define KERNELS_CPU_TRANSFORM_H

#include "kernels/constants.h"

/* Samples enter as 16 bits around zero, and are transformed along y first. */
#define FORWARD_Y_SHIFT (BASIS_BITS + 2)
#define FORWARD_X_SHIFT (BASIS_BITS + 6 - COEFFICIENT_BITS)
#define INVERSE_X_SHIFT (BASIS_BITS - 1)
#define INVERSE_Y_SHIFT (BASIS_BITS + 1 + COEFFICIENT_BITS + 8 - REMOVED_BITS)

#endif
