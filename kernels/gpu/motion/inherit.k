/* A cell takes the vector of the one above it. */

KERNEL_BEGIN(MotionParams)

#include "kernels/gpu/motion/motion.inc"

FUNCTION void run()
{
    if (!has_cell())
        return;
    const Pair place = own_place(), parent = own_vector(params.source, place.x >> 1, place.y >> 1);
    store_pair(own_field(params.vectors), pair_of(2 * parent.x, 2 * parent.y));
}

KERNEL_END(inherit)
