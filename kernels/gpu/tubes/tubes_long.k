/* Filters tubes of any recipe. */

#define LONGEST TUBE_MAX
#define CUBES   2

#include "kernels/gpu/tubes/filter.inc"

KERNEL_END(tubes_long)

#undef LONGEST
#undef CUBES
