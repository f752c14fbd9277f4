/* Fills the holes in a plane's sums from tubes of one block. A thread has one sample of a cell. */

#define LONGEST 1
#define CUBES   1

SHARED int holes; /* a bit for each of the group's cells with an empty sum, then with a full one */

#include "kernels/gpu/tubes/gain.inc"

#include "kernels/gpu/motion/vectors.inc"

/* Holes come in rows and columns along the edges, so a group has cells on a diagonal. */
FUNCTION Pair cell_corner(int i)
{
    const int band = quotient(GROUP, cell_columns());
    return pair_of((GROUP + i - quotient(GROUP + i, cell_columns()) * cell_columns()) * BLOCK,
                   (band * PATCHED_CELLS + i) * BLOCK);
}

FUNCTION void find_holes()
{
    if (THREAD == 0)
        holes = 0;
    BARRIER();
    const Pair corner = cell_corner(0);
    const int y = corner.y + team(), first = sums_index(0, 0, y);
    int x = corner.x + member(), found = 0;
    ROLLED
    for (int i = 0; i < PATCHED_CELLS; i++) {
        const bool inside = x < params.ring.width && i * BLOCK < params.ring.height - y;
        const uint sum =
            inside ? load_word(BUFFER_RESULT, first + i * BLOCK * sums_pitch() + x * SUMS_STEP)
                   : 1u;
        if (to_int(sum) <= 0)
            found |= sum == 0u ? 1 << i : 1 << (PATCHED_CELLS + i);
        x = x + BLOCK < sums_pitch() ? x + BLOCK : member();
    }
    if (found != 0)
        shared_or(holes, found);
    BARRIER();
}

/* The last block of a row or column is moved inside the plane. */
FUNCTION void fill_cell(Pair corner, bool spoilt)
{
    Block block = unpack_block(0u, 0u);
    block.x = imin(corner.x, params.ring.width - BLOCK);
    block.y = imin(corner.y, params.ring.height - BLOCK);
    block.shift_x = block.shift_y = BASIS_UNSHIFTED;
    if (THREAD == 0) {
        block.backdrop = backdrop_at(0, block.x, block.y);
        block.level = level_at(0, block.x, block.y);
        path[0] = pack_corner(block);
        path[1] = pack_details(block);
    }
    BARRIER();
    const Zoom zoom = choose_zoom(inverse_level());
    transform_tube(zoom);
    const NoiseScale level = own_scale(zoom);
    isolate_noise(level);
    keep_points(level);
    invert_tube();
    BARRIER();
    const int x = block.x + member(), y = block.y + team(), at = sums_index(0, x, y);
    if (x >= corner.x && y >= corner.y && (spoilt || load_word(BUFFER_RESULT, at) == 0u))
        store_word(
            BUFFER_RESULT, at,
            to_uint((SHARE_ONE << WEIGHT_SHIFT) + removed_at(read_column(0), block, zoom, team())));
}

FUNCTION void run()
{
    find_holes();
    const int spoilt = holes >> PATCHED_CELLS;
    for (int waiting = (holes | spoilt) & ((1 << PATCHED_CELLS) - 1); waiting != 0;) {
        const int i = highest_bit(waiting);
        fill_cell(cell_corner(i), (spoilt >> i & 1) != 0);
        waiting -= 1 << i;
    }
}

KERNEL_END(patch)

#undef LONGEST
#undef CUBES
