/* Finds where the motion takes every cell of the anchor. A thread has one, in one direction. */

SHARED uint templates[2 * BLOCK * GROUP_SIZE];

KERNEL_BEGIN(TraceParams)

#include "kernels/gpu/tubes/paths.inc"

FUNCTION void store_place(int cell, int t, Pair place)
{
    const int at = (cell * params.blocks + t) * PATH_WORDS;
    store_word(BUFFER_PATHS, at, to_uint(place.x));
    store_word(BUFFER_PATHS, at + 1, to_uint(place.y));
}

FUNCTION void run()
{
    const int cell = GROUP_X * GROUP_SIZE + THREAD, backward = GROUP_Y;
    const int row = cell / params.columns, column = cell - row * params.columns;
    if (row >= params.rows)
        return;

    const int anchor = anchor_of(0), steps = steps_from(anchor, backward);
    const Pair start = pair_of(imin(column * BLOCK, params.ring.width - BLOCK),
                               imin(row * BLOCK, params.ring.height - BLOCK));
    const Tracker tracker = tracker_for(anchor, steps, start, level_at(anchor, start.x, start.y));
    Pair place = pair_of(start.x * PLACE_ONE, start.y * PLACE_ONE);
    for (int i = backward; i <= steps; i++) {
        const int t = anchor + i * (1 - 2 * backward);
        if (i > 0)
            place = step_to(tracker, t, backward, place);
        store_place(cell, t, place);
    }
}

KERNEL_END(follow)
