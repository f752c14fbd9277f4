/* Filters short tubes that have a guide, but no sweeps. */

#define LONGEST SHORT_TUBE
#define CUBES   2

#include "kernels/gpu/tubes/filter.inc"

KERNEL_END(tubes_guided)

#undef LONGEST
#undef CUBES
