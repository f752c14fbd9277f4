/* Finds the blocks of every tube of a job's grids. A thread has one tube, in one direction. */

SHARED uint templates[2 * BLOCK * GROUP_SIZE];

KERNEL_BEGIN(TraceParams)

#include "kernels/gpu/tubes/paths.inc"

FUNCTION void place_block(int path, int t, Pair place, int level)
{
    const int eighths_x = round_shift(place.x, PLACE_SHIFT - 3) + BASIS_UNSHIFTED;
    const int eighths_y = round_shift(place.y, PLACE_SHIFT - 3) + BASIS_UNSHIFTED;
    Block block;
    block.x = iclip(eighths_x >> 3, 0, params.ring.width - BLOCK);
    block.y = iclip(eighths_y >> 3, 0, params.ring.height - BLOCK);
    const int outside = iabs(block.x - (eighths_x >> 3)) | iabs(block.y - (eighths_y >> 3));
    block.counted = outside < BLOCK;
    block.shift_x = iclip(eighths_x - block.x * BASIS_SHIFTS, 0, BASIS_SHIFTS - 1);
    block.shift_y = iclip(eighths_y - block.y * BASIS_SHIFTS, 0, BASIS_SHIFTS - 1);
    block.backdrop = backdrop_at(t, block.x, block.y);
    block.level = level;
    store_word(BUFFER_PATHS, path + t * PATH_WORDS, pack_corner(block));
    store_word(BUFFER_PATHS, path + t * PATH_WORDS + 1, pack_details(block));
}

/* The thread that goes forward places the anchor's block. */
FUNCTION void follow(int path, int anchor, int backward, Pair start)
{
    const int level = level_at(anchor, start.x, start.y);
    const int steps = steps_from(anchor, backward);
    const Tracker tracker = tracker_for(anchor, steps, start, level);
    Pair place = pair_of(start.x * PLACE_ONE, start.y * PLACE_ONE);
    for (int i = backward; i <= steps; i++) {
        const int t = anchor + i * (1 - 2 * backward);
        if (i > 0)
            place = step_to(tracker, t, backward, place);
        place_block(path, t, place, level);
    }
}

FUNCTION void run()
{
    const int tube = GROUP_X * GROUP_SIZE + THREAD, grid = GROUP_Y >> 1, backward = GROUP_Y & 1;
    const int row = tube / params.columns, column = tube - row * params.columns;
    if (row >= params.rows)
        return;

    const int origin = params.grids[grid] >> GRID_ANCHOR_BITS;
    const int anchor = anchor_of(grid);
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
