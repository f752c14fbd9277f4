/* From the fits of a level to its vectors: solves them, and takes the median of each 3x3. */

#define SOLVED_SIDE (SETTLED_SIDE + 2)

SHARED uint solved[SOLVED_SIDE * SOLVED_SIDE];

KERNEL_BEGIN(MotionParams)

#include "kernels/gpu/motion/motion.inc"

#include "kernels/gpu/motion/match.inc"
#include "kernels/gpu/motion/solve.inc"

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

FUNCTION Pair median_around(int column, int row)
{
    Nine xs, ys;
    UNROLL
    for (int i = 0; i < 9; i++) {
        const Pair vector = unpack_pair(solved[(row + i / 3) * SOLVED_SIDE + column + i % 3]);
        xs.at[i] = vector.x;
        ys.at[i] = vector.y;
    }
    return pair_of(median9(xs), median9(ys));
}

FUNCTION void run()
{
    const int columns = params.vectors.columns, rows = params.vectors.rows;
    const int across = (columns + SETTLED_SIDE - 1) / SETTLED_SIDE;
    const int down = quotient(group_of_direction(), across);
    const int left = (group_of_direction() - down * across) * SETTLED_SIDE,
              top = down * SETTLED_SIDE;
    ROLLED
    for (int i = THREAD; i < SOLVED_SIDE * SOLVED_SIDE; i += GROUP_SIZE)
        solved[i] = pack_pair(solve(pair_of(iclip(left + i % SOLVED_SIDE - 1, 0, columns - 1),
                                            iclip(top + i / SOLVED_SIDE - 1, 0, rows - 1))));
    BARRIER();

    const Pair place = pair_of(left + THREAD % SETTLED_SIDE, top + THREAD / SETTLED_SIDE);
    if (place.x >= columns || place.y >= rows)
        return;
    const Pair vector = median_around(place.x - left, place.y - top);
    store_pair(own_field(params.vectors), place, vector);
    if (params.matches != 0 && !goes_forward())
        store_match(place, whole_pixels(vector));
}

KERNEL_END(settle)
