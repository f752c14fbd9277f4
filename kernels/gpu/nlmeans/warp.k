/* Warps a window onto its anchor. A group has one cell, and a thread one sample. */

SHARED int source[WARP_SOURCE * WARP_SOURCE];
SHARED int across[WARP_SOURCE * BLOCK];
SHARED int warped[BLOCK_AREA];
SHARED int squares[BLOCK_AREA];

KERNEL_BEGIN(WarpParams)

#include "kernels/gpu/tubes/places.inc"

#include "kernels/gpu/nlmeans/layers.inc"

FUNCTION int own_row()
{
    return quotient(GROUP, cell_columns());
}

FUNCTION int own_column()
{
    return GROUP - own_row() * cell_columns();
}

FUNCTION int narrowed_sample(int t, int x, int y)
{
    const int value = imin(ring_sample(t, inside_x(x), inside_y(y)), sample_limit());
    return value << LAYER_BITS >> depth();
}

FUNCTION int interpolate(int before, int own, int next, int last, int phase)
{
    return own + times(before - own, TAP_BEFORE(phase)) + times(next - own, TAP_NEXT(phase)) +
           times(last - own, TAP_LAST(phase));
}

/* How far the cell has moved along one axis, with PHASES to the sample. */
FUNCTION int motion_of(int t, int axis)
{
    const int path = GROUP * params.count * PATH_WORDS + axis;
    const int start = to_int(load_word(BUFFER_PATHS, path + params.anchor * PATH_WORDS));
    const int place = to_int(load_word(BUFFER_PATHS, path + t * PATH_WORDS));
    return round_shift(place - start, PLACE_SHIFT - PHASE_BITS);
}

/* This thread's sample of the block at a place that counts PHASES to the sample. */
FUNCTION int warp_sample(int t, int from_x, int from_y)
{
    for (int i = THREAD; i < WARP_SOURCE * WARP_SOURCE; i += GROUP_SIZE)
        source[i] = narrowed_sample(t, (from_x >> PHASE_BITS) - 1 + i % WARP_SOURCE,
                                    (from_y >> PHASE_BITS) - 1 + i / WARP_SOURCE);
    BARRIER();
    for (int i = THREAD; i < WARP_SOURCE * BLOCK; i += GROUP_SIZE) {
        const int at = (i >> 3) * WARP_SOURCE + (i & 7);
        across[i] = interpolate(source[at], source[at + 1], source[at + 2], source[at + 3],
                                from_x & (PHASES - 1));
    }
    BARRIER();
    return iclip(interpolate(across[THREAD], across[THREAD + BLOCK], across[THREAD + 2 * BLOCK],
                             across[THREAD + 3 * BLOCK], from_y & (PHASES - 1)),
                 0, LAYER_LIMIT);
}

FUNCTION int scale_at(int left, int top)
{
    return constant(params.noise + NOISE_AT_SCALES +
                    level_at(params.anchor, imin(left, params.ring.width - BLOCK),
                             imin(top, params.ring.height - BLOCK)));
}

FUNCTION uint match_of(int t, int noise_left)
{
    int sum = 0;
    ROLLED
    for (int i = 0; i < BLOCK_AREA; i++)
        sum += squares[i];
    const int excess = imax(imin(sum, DISTANCE_LIMIT) - (noise_left * TRUST_TOLERANCE >> 16), 0) +
                       iabs(t - params.anchor) * TRUST_AGEING;
    const int trust = divide(TRUST_FULL * TRUST_HALVED, TRUST_HALVED + excess);
    return to_uint(noise_left) | to_uint(trust) << 16;
}

FUNCTION void warp_to_layer(int t, int x, int y, int own, int scale)
{
    const int from_x = own_column() * BLOCK * PHASES + motion_of(t, 0);
    const int from_y = own_row() * BLOCK * PHASES + motion_of(t, 1);
    const int value = warp_sample(t, from_x, from_y);
    warped[THREAD] = value;
    squares[THREAD] = square(own - value, scale);
    BARRIER();

    if ((THREAD & 1) == 0)
        store_word(BUFFER_RESULT, layer_index(t, x, y), to_uint(value | warped[THREAD + 1] << 16));
    if (THREAD == 0) {
        const int note = note_index(t, x, y);
        store_word(BUFFER_RESULT, note + NOTE_MATCH,
                   match_of(t, NOISE_LEFT(from_x & (PHASES - 1), from_y & (PHASES - 1))));
        store_word(BUFFER_RESULT, note + NOTE_SCALE, to_uint(scale));
    }
}

FUNCTION void run()
{
    const int x = own_column() * BLOCK + (THREAD & 7), y = own_row() * BLOCK + (THREAD >> 3);
    const int own = narrowed_sample(params.anchor, x, y);
    const int scale = scale_at(own_column() * BLOCK, own_row() * BLOCK);
    for (int t = 0; t < params.count; t++)
        warp_to_layer(t, x, y, own, scale);
}

KERNEL_END(warp)
