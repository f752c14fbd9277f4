/* Finds the blocks of every tube of a job's grids. */

#include "kernels/gpu/tubes/paths.inc"

FUNCTION void place_block(int t, Pair place, int level)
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
    const int at = (own_path() * params.blocks + t) * PATH_WORDS;
    store_word(BUFFER_PATHS, at, pack_corner(block));
    store_word(BUFFER_PATHS, at + 1, pack_details(block));
}

/* The thread that goes forward places the anchor's block. */
FUNCTION void follow(bool has_tube, int anchor, Pair start)
{
    const int level = level_at(anchor, start.x, start.y);
    const Tracker tracker = tracker_for(anchor, start, level);
    Pair place = pair_of(start.x * PLACE_ONE, start.y * PLACE_ONE);
    for (int i = 0; i <= params.steps; i++) {
        const int t = picture_after(anchor, i);
        if (i > 0)
            place = step_to(tracker, has_tube && in_span(t), t, place);
        if (has_tube && in_span(t) && i >= goes_backward())
            place_block(t, place, level);
    }
}

FUNCTION void trace_tube()
{
    const int line = quotient(own_path(), params.columns),
              column = own_path() - line * params.columns;
    const int row = quotient(line, params.grid_count), grid = line - row * params.grid_count;
    int described = 0; /* indexing would put the parameters into memory */
    UNROLL
    for (int i = 0; i < TRACE_GRIDS; i++)
        described = i == grid ? params.grids[i] : described;
    const int origin = described >> GRID_ANCHOR_BITS;
    const int x = (origin & ((1 << GRID_OFFSET_BITS) - 1)) - BLOCK + column * params.spacing;
    const int y = (origin >> GRID_OFFSET_BITS) - BLOCK + row * params.spacing;
    const bool inside = x < params.ring.width && y < params.ring.height;
    if (row < params.rows && !inside && goes_backward() == 0)
        store_word(BUFFER_PATHS, own_path() * params.blocks * PATH_WORDS, NO_TUBE);
    follow(
        row < params.rows && inside, described & ((1 << GRID_ANCHOR_BITS) - 1),
        pair_of(iclip(x, 0, params.ring.width - BLOCK), iclip(y, 0, params.ring.height - BLOCK)));
}

FUNCTION void run()
{
    SPECIALISE(known_narrow, depth() == 8, trace_tube());
}

KERNEL_END(trace)
