#ifndef KERNELS_CPU_ARM_NEON_H
#define KERNELS_CPU_ARM_NEON_H

#include <arm_neon.h>

#include "base/common.h"

/* Arrays of vectors stay in registers only if the loops over them are unrolled. */
#define UNROLL _Pragma("GCC unroll 16")

#endif
