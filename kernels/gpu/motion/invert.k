/* A cell's forward vector undoes the backward vector of the place that it probably moves to. */

KERNEL_BEGIN(MotionParams)

#include "kernels/gpu/motion/motion.inc"

FUNCTION void run()
{
    const int cell = group_of_direction() * GROUP_SIZE + THREAD;
    if (cell >= cell_count())
        return;
    const int shift = VECTOR_SHIFT + 3, centre = BLOCK * VECTOR_ONE / 2;
    const Pair place = place_of(cell), here = own_vector(params.vectors, place.x, place.y);
    const Pair there = own_vector(params.vectors, place.x + ((centre - here.x) >> shift),
                                  place.y + ((centre - here.y) >> shift));
    store_pair(params.vectors.forward, place, pair_of(-there.x, -there.y));
}

KERNEL_END(invert)
