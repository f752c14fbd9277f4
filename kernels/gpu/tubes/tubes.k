/* Filters short tubes that have no guide. */

#define LONGEST SHORT_TUBE
#define CUBES   1

#include "kernels/gpu/tubes/filter.inc"

KERNEL_END(tubes)

#undef LONGEST
#undef CUBES
