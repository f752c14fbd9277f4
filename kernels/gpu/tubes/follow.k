/* Finds where the motion takes every cell of the anchor. */

#include "kernels/gpu/tubes/paths.inc"

FUNCTION void store_place(int t, Pair place)
{
    const int at = (own_path() * params.blocks + t) * PATH_WORDS;
    store_word(BUFFER_PATHS, at, to_uint(place.x));
    store_word(BUFFER_PATHS, at + 1, to_uint(place.y));
}

FUNCTION void run()
{
    const int row = quotient(own_path(), params.columns),
              column = own_path() - row * params.columns;
    const int anchor = params.grids[0];
    const Pair start = pair_of(imin(column * BLOCK, params.ring.width - BLOCK),
                               imin(row * BLOCK, params.ring.height - BLOCK));
    const Tracker tracker = tracker_for(anchor, start, level_at(anchor, start.x, start.y));
    Pair place = pair_of(start.x * PLACE_ONE, start.y * PLACE_ONE);
    for (int i = 0; i <= params.steps; i++) {
        const int t = picture_after(anchor, i);
        const bool wanted = row < params.rows && in_span(t);
        if (i > 0)
            place = step_to(tracker, wanted, t, place);
        if (wanted && i >= goes_backward())
            store_place(t, place);
    }
}

KERNEL_END(follow)
