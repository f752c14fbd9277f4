/* The 3x3 median of each component of the vectors found. */

KERNEL_BEGIN(MotionParams)

#include "kernels/gpu/motion/motion.inc"

STRUCT(Nine)
{
    int at[9];
};

FUNCTION int median3(int a, int b, int c)
{
    return imax(imin(a, b), imin(imax(a, b), c));
}

FUNCTION int median9(Nine values)
{
    int lows = -0x8000, highs = 0x7fff, middles[3];
    UNROLL
    for (int i = 0; i < 3; i++) {
        const int a = values.at[i], b = values.at[i + 3], c = values.at[i + 6];
        lows = imax(lows, imin(imin(a, b), c));
        highs = imin(highs, imax(imax(a, b), c));
        middles[i] = median3(a, b, c);
    }
    return median3(lows, median3(middles[0], middles[1], middles[2]), highs);
}

FUNCTION void run()
{
    if (!has_cell())
        return;
    const Pair place = own_place();
    Nine xs, ys;
    UNROLL
    for (int i = 0; i < 9; i++) {
        const Pair vector = own_vector(params.found, place.x + i % 3 - 1, place.y + i / 3 - 1);
        xs.at[i] = vector.x;
        ys.at[i] = vector.y;
    }
    store_pair(own_field(params.vectors), pair_of(median9(xs), median9(ys)));
}

KERNEL_END(median)
