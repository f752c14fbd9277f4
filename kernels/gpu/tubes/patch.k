/* Fills the holes in a plane's sums from tubes of one block. A group has one cell. */

#define LONGEST 1
#define CUBES   1

#include "kernels/gpu/tubes/gain.inc"

/* The last of a row or column is moved inside the plane. */
FUNCTION Block cell_block()
{
    Block block = unpack_block(0u, 0u);
    block.x = imin(GROUP_X * BLOCK, params.ring.width - BLOCK);
    block.y = imin(GROUP_Y * BLOCK, params.ring.height - BLOCK);
    block.shift_x = block.shift_y = BASIS_UNSHIFTED;
    return block;
}

FUNCTION void run()
{
    Block block = cell_block();
    const int x = block.x + minor(), y = block.y + major(), at = 2 * sums_index(0, x, y);
    bool hole = false;
    if (x >= GROUP_X * BLOCK && y >= GROUP_Y * BLOCK) {
        const uint weight = load_word(BUFFER_RESULT, at);
        hole = weight == 0u || weight >= to_uint(WEIGHT_FULL);
    }
    if (group_sum(hole ? 1 : 0) == 0)
        return;

    if (THREAD == 0) {
        block.backdrop = backdrop_at(0, x, y);
        block.level = level_at(0, x, y);
        block_corners[0] = pack_corner(block);
        block_details[0] = pack_details(block);
    }
    BARRIER();
    const Zoom zoom = choose_zoom(inverse_level());
    transform_tube(zoom);
    const NoiseScale level = own_scale(zoom);
    isolate_noise(level);
    keep_points(level);
    invert_tube();
    if (hole) {
        const int removed = removed_at(read_column(0), block, zoom, major());
        store_word(BUFFER_RESULT, at, 1u);
        store_word(BUFFER_RESULT, at + 1, to_uint(removed));
    }
}

KERNEL_END(patch)

#undef LONGEST
#undef CUBES
