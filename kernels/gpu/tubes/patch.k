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
    const int x = block.x + minor(), y = block.y + major(), at = sums_index(0, x, y);
    const bool own = x >= GROUP_X * BLOCK && y >= GROUP_Y * BLOCK;
    const uint sum = own ? load_word(BUFFER_RESULT, at) : 1u;
    const int counts = group_sum(sum == 0u ? 1 : sum >= SUM_FULL ? 2 * GROUP_SIZE : 0);
    if (counts == 0)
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
    if (own && (sum == 0u || counts > GROUP_SIZE))
        store_word(BUFFER_RESULT, at,
                   to_uint((SHARE_ONE << WEIGHT_SHIFT) +
                           removed_at(read_column(0), block, zoom, major())));
}

KERNEL_END(patch)

#undef LONGEST
#undef CUBES
