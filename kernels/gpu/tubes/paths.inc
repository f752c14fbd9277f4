/*
 * Following blocks of the anchor through a span. Half of a group's threads go forward, and half
 * backward. Paths differ much in how many places they compare, so they queue those for the teams.
 */

#define TALLIES 1
#include "kernels/gpu/teams.inc"

#define TEMPLATE_WORDS (2 * BLOCK + 1) /* odd, to spread them over the banks */

SHARED uint templates[GROUP_PATHS * TEMPLATE_WORDS];
SHARED int requests[2 * GROUP_SIZE];
SHARED int answers[4 * GROUP_SIZE];

KERNEL_BEGIN(TraceParams)

#include "kernels/gpu/motion/vectors.inc"
#include "kernels/gpu/tubes/places.inc"

FUNCTION int path_in_group()
{
    return THREAD & (GROUP_PATHS - 1);
}

FUNCTION int own_path()
{
    return GROUP * GROUP_PATHS + path_in_group();
}

FUNCTION int goes_backward()
{
    return THREAD < GROUP_PATHS ? 0 : 1;
}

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

/* A bit for each vector that differs enough from the cell's own, and stays inside the plane. */
FUNCTION int find_rivals(int field, Pair from, Pair own)
{
    int rivals = 0;
    ROLLED
    for (int number = 0; number < RIVALS; number++) {
        const Pair rival = candidate(field, from, number);
        if (iabs(rival.x - own.x) + iabs(rival.y - own.y) >= RIVAL_APART &&
            can_compare(moved(from, rival)))
            rivals |= 1 << number;
    }
    return rivals;
}

/* Has barriers. Returns whether any thread has asked. */
FUNCTION bool compare_places(bool asking, int t, Pair place)
{
    post_vote(0, asking);
    BARRIER();
    const int count = total(0), number = rank_in_vote(0, asking);
    if (asking)
        request_comparison(number, t, place);
    BARRIER();
    if (count == 0)
        return false;
    NEVER_UNROLL
    for (int first = 0; first < count; first += TEAMS)
        serve_request(first + team(), count);
    BARRIER();
    return true;
}

/* In each turn, a thread compares its own next vector. Has barriers. */
FUNCTION Pair track(Tracker tracker, bool follows, int t, int field, Pair from)
{
    const Pair own = candidate(field, from, RIVALS);
    Comparison best = no_comparison();
    Pair place = moved(from, own), there = place;
    int waiting = follows && can_compare(place) ? 1 << RIVALS : 0, to_beat = 0;
    while (compare_places(waiting != 0, t, there)) {
        if (waiting != 0) {
            const Comparison found = read_answer(tracker);
            const bool first = waiting == 1 << RIVALS;
            if (first || found.cost < to_beat) {
                to_beat = found.cost - (first ? quotient(found.cost, 5) + tracker.margin : 0);
                best = found;
                place = there;
            }
            waiting -= 1 << highest_bit(waiting);
            if (first && found.cost > tracker.settled)
                waiting = find_rivals(field, from, own);
        }
        there = moved(from, candidate(field, from, highest_bit(waiting | 1)));
    }
    if (best.cost >= 0)
        place = nudge(place, tracker, best);
    return place;
}

FUNCTION int picture_after(int anchor, int steps)
{
    return anchor + steps * (1 - 2 * goes_backward());
}

FUNCTION bool in_span(int t)
{
    return t >= 0 && t < params.blocks;
}

/* May have a barrier. */
FUNCTION Tracker tracker_for(int anchor, Pair start, int level)
{
    if (params.tracking == TRACK_NOTHING)
        return no_tracker();
    return start_tracking(anchor, start, level);
}

/* From the picture that is one nearer the anchor than `t`. A thread that has no such step to make
 * helps the others, and its result means nothing. May have barriers. */
FUNCTION Pair step_to(Tracker tracker, bool stepping, int t, Pair from)
{
    const int source = stepping ? t - 1 + 2 * goes_backward() : 0;
    const int field =
        (2 * ring_slot(source) + goes_backward()) * params.luma.columns * params.luma.rows;
    if (params.tracking == TRACK_NOTHING)
        return moved(from, candidate(field, from, RIVALS));
    return track(tracker, stepping && tracker.follows, t, field, from);
}
