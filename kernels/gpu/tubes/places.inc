/* A tube's blocks: what lies under them, and their form in BUFFER_PATHS. */

#include "kernels/gpu/planes/fixed.inc"
#include "kernels/gpu/planes/ring.inc"

STRUCT(Block)
{
    int x, y;
    int shift_x, shift_y; /* which bases */
    int backdrop;
    int level;    /* of the tube's noise; without a table, its brightness */
    bool counted; /* it is still where the motion took it */
};

STRUCT(Line)
{
    int at[BLOCK];
};

/* No block has this corner, and so it marks a tube that its grid lacks. */
#define NO_TUBE 0xffffffffu

FUNCTION uint pack_corner(Block block)
{
    return to_uint(block.x) | to_uint(block.y) << 16;
}

FUNCTION uint pack_details(Block block)
{
    return to_uint(block.shift_x | block.shift_y << 3 | (block.counted ? 64 : 0) |
                   block.level << 8 | block.backdrop << 16);
}

FUNCTION Block unpack_block(uint corner, uint details)
{
    Block block;
    block.x = to_int(corner & 0xffffu);
    block.y = to_int(corner >> 16);
    block.shift_x = to_int(details & 7u);
    block.shift_y = to_int(details >> 3 & 7u);
    block.counted = (details & 64u) != 0u;
    block.level = to_int(details >> 8 & 255u);
    block.backdrop = to_int(details >> 16);
    return block;
}

/* What the cell `i` of the 2x2 under a block counts for, in 64ths. */
FUNCTION int cell_share(int x, int y, int i)
{
    const int right = x & (BLOCK - 1), down = y & (BLOCK - 1);
    return ((i & 1) != 0 ? right : BLOCK - right) * (i >= 2 ? down : BLOCK - down);
}

FUNCTION int backdrop_at(int t, int x, int y)
{
    int sum = 0;
    ROLLED
    for (int i = 0; i < 4; i++) {
        const int cell =
            cell_index(t, cell_columns(), cell_rows(), (x >> 3) + (i & 1), (y >> 3) + (i >> 1));
        sum += cell_share(x, y, i) * to_int(load_word(BUFFER_BACKDROPS, cell));
    }
    return round_shift(sum, 6);
}

/* Noise follows the light, so chroma goes by the luma under it. */
FUNCTION int brightness_at(int t, int plane_x, int plane_y)
{
    const int x = ((plane_x + BLOCK / 2) << params.luma.shift_x) - BLOCK / 2;
    const int y = ((plane_y + BLOCK / 2) << params.luma.shift_y) - BLOCK / 2;
    int sum = 0;
    ROLLED
    for (int i = 0; i < 4; i++) {
        const int cell = cell_index(t, params.luma.columns, params.luma.rows, (x >> 3) + (i & 1),
                                    (y >> 3) + (i >> 1));
        sum += cell_share(x, y, i) * to_int(load_word(BUFFER_CELLS, cell));
    }
    return round_shift(sum, 6) >> MEAN_SHIFT;
}

FUNCTION int constant(int index)
{
    return to_int(load_word(BUFFER_CONSTANTS, index));
}

FUNCTION int noise_byte(int start, int index)
{
    return constant(params.noise + start + (index >> 2)) >> 8 * (index & 3) & 255;
}

/* Along x for axis 0, and along y for 1. */
FUNCTION int map_cell(int place, int axis)
{
    const int map = params.noise + NOISE_AT_MAP;
    return iclip((place - constant(map + axis)) * constant(map + 2) >> MAP_SCALE_BITS, 0,
                 constant(map + 3 + axis) - 1);
}

FUNCTION int level_at(int t, int x, int y)
{
    const int brightness = brightness_at(t, x, y);
    if (params.noise == NO_NOISE)
        return brightness;
    const int cell = map_cell(y, 1) * constant(params.noise + NOISE_AT_MAP + 3) + map_cell(x, 0);
    return imin(
        noise_byte(NOISE_AT_BRIGHTNESS, brightness / (BRIGHTNESS_RANGE / BRIGHTNESS_STEPS)) +
            noise_byte(NOISE_AT_CELLS, cell),
        NOISE_LEVELS - 1);
}

/* Where the NoiseLevel is: its inverse, then its variance. */
FUNCTION int noise_level(int level)
{
    return params.noise + NOISE_AT_LEVELS + 2 * level;
}
