/* A cell takes the vector of the one above it. */

KERNEL_BEGIN(MotionParams)

#include "kernels/gpu/motion/motion.inc"

FUNCTION void run()
{
    const int cell = group_of_direction() * GROUP_SIZE + THREAD;
    if (cell >= cell_count())
        return;
    const Pair place = place_of(cell),
               parent = own_vector(params.source, place.x >> 1, place.y >> 1);
    store_pair(own_field(params.vectors), place, pair_of(2 * parent.x, 2 * parent.y));
}

KERNEL_END(inherit)
