/* Comparing a cell's window with others. The kernel has the shared `patches`. */

#define ROW_WORDS (MATCH_SIZE / 4)

FUNCTION int from_origin()
{
    return GROUP_Y == 0 ? params.second.origin : params.first.origin;
}

FUNCTION int to_origin()
{
    return GROUP_Y == 0 ? params.first.origin : params.second.origin;
}

/* Interleaved, so that threads use different banks. */
FUNCTION int patch_index(int i, int y)
{
    return (y * ROW_WORDS + i) * GROUP_SIZE + THREAD;
}

/* The thread's own window, made as bright as the other. */
FUNCTION void load_patch(Window own, Window other)
{
    int difference = MATCH_SIZE * MATCH_ROWS / 2;
    for (int y = 0; y < MATCH_ROWS; y++) {
        UNROLL
        for (int i = 0; i < ROW_WORDS; i++) {
            const uint word = window_word(own, i, 2 * y);
            patches[patch_index(i, y)] = word;
            difference += sad_bytes(window_word(other, i, 2 * y), 0u) - sad_bytes(word, 0u);
        }
    }
    const int offset = difference >> 7;
    for (int i = 0; offset != 0 && i < MATCH_ROWS * ROW_WORDS; i++) {
        const uint word = patches[patch_index(i, 0)];
        uint brightened = 0u;
        UNROLL
        for (int bit = 0; bit < 32; bit += 8)
            brightened |= to_uint(iclip(to_int(word >> bit & 255u) + offset, 0, 255)) << bit;
        patches[patch_index(i, 0)] = brightened;
    }
}

FUNCTION int patch_cost(Window window)
{
    int cost = 0;
    for (int y = 0; y < MATCH_ROWS; y++) {
        UNROLL
        for (int i = 0; i < ROW_WORDS; i++)
            cost += sad_bytes(patches[patch_index(i, y)], window_word(window, i, 2 * y));
    }
    return cost;
}
