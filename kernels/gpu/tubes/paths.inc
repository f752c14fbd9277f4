/* Following a block of the anchor through a span. The kernel has the shared `templates`. */

#include "kernels/gpu/motion/vectors.inc"
#include "kernels/gpu/tubes/places.inc"

#include "kernels/gpu/tubes/tracking.inc"

/* Vectors are tried from the cell's own, which is number RIVALS, down to 0. */
FUNCTION Pair candidate(int field, Pair from, int number)
{
    const int rival = RIVALS - 1 - number;
    const int reach = rival < 0 ? 0 : RIVAL_DISTANCE * (1 - 2 * (rival & 1));
    const int centre = BLOCK / 2 * PLACE_ONE, cell_shift = PLACE_SHIFT + 3;
    const int column = (from.x + centre) >> (cell_shift - params.luma.shift_x);
    const int row = (from.y + centre) >> (cell_shift - params.luma.shift_y);
    const bool across = (rival & 2) == 0;
    return load_vector(field, params.luma.columns, params.luma.rows, column + (across ? reach : 0),
                       row + (across ? 0 : reach));
}

FUNCTION Pair moved(Pair place, Pair vector)
{
    return pair_of(place.x + vector.x * (PLACE_ONE / VECTOR_ONE >> params.luma.shift_x),
                   place.y + vector.y * (PLACE_ONE / VECTOR_ONE >> params.luma.shift_y));
}

/* A bit for each vector that differs enough from the cell's own. */
FUNCTION int find_rivals(int field, Pair from, Pair own)
{
    int rivals = 0;
    ROLLED
    for (int number = 0; number < RIVALS; number++) {
        const Pair rival = candidate(field, from, number);
        rivals |= iabs(rival.x - own.x) + iabs(rival.y - own.y) < RIVAL_APART ? 0 : 1 << number;
    }
    return rivals;
}

/* Threads skip to their own next rival, so that none waits for a turn that it does not take. */
FUNCTION Pair track(Tracker tracker, int t, int field, Pair from)
{
    Comparison best = no_comparison();
    Pair place = from;
    int to_beat = 0;
    for (int waiting = 1 << RIVALS; waiting != 0;) {
        const int number = highest_bit(waiting);
        const Pair vector = candidate(field, from, number), there = moved(from, vector);
        Comparison found = no_comparison();
        if (can_compare(there))
            found = compare_at(tracker, t, there);
        const bool own = number == RIVALS;
        waiting -= 1 << number;
        if (own && found.cost > tracker.settled)
            waiting = find_rivals(field, from, vector);
        if (own || (found.cost >= 0 && found.cost < to_beat)) {
            to_beat = found.cost - (own ? divide(found.cost, 5) + tracker.margin : 0);
            best = found;
            place = there;
        }
    }
    return nudge(place, tracker, best); /* not at all outside the plane */
}

FUNCTION int anchor_of(int grid)
{
    return params.grids[grid] & ((1 << GRID_ANCHOR_BITS) - 1);
}

FUNCTION int steps_from(int anchor, int backward)
{
    return backward != 0 ? anchor : params.blocks - 1 - anchor;
}

FUNCTION Tracker tracker_for(int anchor, int steps, Pair start, int level)
{
    if (params.tracking == TRACK_NOTHING || steps == 0)
        return no_tracker();
    return start_tracking(anchor, start, level);
}

/* From the picture that is one nearer the anchor than `t`. */
FUNCTION Pair step_to(Tracker tracker, int t, int backward, Pair from)
{
    const int field =
        (2 * ring_slot(t - 1 + 2 * backward) + backward) * params.luma.columns * params.luma.rows;
    return tracker.follows ? track(tracker, t, field, from)
                           : moved(from, candidate(field, from, RIVALS));
}
