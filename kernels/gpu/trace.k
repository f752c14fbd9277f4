/* Finds the blocks of every tube of a job's grids. A thread has one tube, in one direction. */

SHARED uint templates[2 * BLOCK * GROUP_SIZE];

KERNEL_BEGIN(TraceParams)

#include "kernels/gpu/places.inc"
#include "kernels/gpu/vectors.inc"

#include "kernels/gpu/tracking.inc"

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

FUNCTION void place_block(int path, int t, Pair place, Pair start, int brightness)
{
    const int eighths_x = round_shift(place.x, PLACE_SHIFT - 3) + BASIS_UNSHIFTED;
    const int eighths_y = round_shift(place.y, PLACE_SHIFT - 3) + BASIS_UNSHIFTED;
    Block block;
    block.x = iclip(eighths_x >> 3, 0, params.ring.width - BLOCK);
    block.y = iclip(eighths_y >> 3, 0, params.ring.height - BLOCK);
    const int outside = iabs(block.x - (eighths_x >> 3)) | iabs(block.y - (eighths_y >> 3));
    const int travelled = iabs(block.x - start.x) | iabs(block.y - start.y);
    block.counted = outside < BLOCK && travelled < TUBE_REACH;
    block.shift_x = iclip(eighths_x - block.x * BASIS_SHIFTS, 0, BASIS_SHIFTS - 1);
    block.shift_y = iclip(eighths_y - block.y * BASIS_SHIFTS, 0, BASIS_SHIFTS - 1);
    block.backdrop = backdrop_at(t, block.x, block.y);
    block.brightness = brightness;
    store_word(BUFFER_PATHS, path + t * PATH_WORDS, pack_corner(block));
    store_word(BUFFER_PATHS, path + t * PATH_WORDS + 1, pack_details(block));
}

/* The thread that goes forward places the anchor's block. */
FUNCTION void follow(int path, int anchor, int backward, Pair start)
{
    const int brightness = brightness_at(anchor, start.x, start.y);
    const int steps = backward != 0 ? anchor : params.blocks - 1 - anchor;
    Tracker tracker = no_tracker();
    if (params.tracking != TRACK_NOTHING && steps > 0)
        tracker = start_tracking(anchor, start, brightness);

    Pair place = pair_of(start.x * PLACE_ONE, start.y * PLACE_ONE);
    const int ahead = 1 - 2 * backward;
    for (int i = backward; i <= steps; i++) {
        const int t = anchor + i * ahead;
        if (i > 0) {
            const int field =
                (2 * ring_slot(t - ahead) + backward) * params.luma.columns * params.luma.rows;
            place = tracker.follows ? track(tracker, t, field, place)
                                    : moved(place, candidate(field, place, RIVALS));
        }
        place_block(path, t, place, start, brightness);
    }
}

FUNCTION void run()
{
    const int tube = GROUP_X * GROUP_SIZE + THREAD, grid = GROUP_Y >> 1, backward = GROUP_Y & 1;
    const int row = tube / params.columns, column = tube - row * params.columns;
    if (row >= params.rows)
        return;

    const int origin = params.grids[grid] >> GRID_ANCHOR_BITS;
    const int anchor = params.grids[grid] & ((1 << GRID_ANCHOR_BITS) - 1);
    const int x = (origin & ((1 << GRID_OFFSET_BITS) - 1)) - BLOCK + column * params.spacing;
    const int y = (origin >> GRID_OFFSET_BITS) - BLOCK + row * params.spacing;
    const int path =
        ((row * params.grid_count + grid) * params.columns + column) * params.blocks * PATH_WORDS;
    if (x < params.ring.width && y < params.ring.height)
        follow(path, anchor, backward,
               pair_of(iclip(x, 0, params.ring.width - BLOCK),
                       iclip(y, 0, params.ring.height - BLOCK)));
    else if (backward == 0)
        store_word(BUFFER_PATHS, path, NO_TUBE);
}

KERNEL_END(trace)
