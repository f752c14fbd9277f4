/* Writing a pyramid level: a thread makes one word, borders included, from level_sample(). */

FUNCTION void run()
{
    const int word = GROUP_X * GROUP_SIZE + THREAD - BORDER_LEFT, row = GROUP_Y - BORDER_ROWS;
    if (word + BORDER_LEFT >= params.level.pitch)
        return;
    const int y = iclip(row, 0, params.level.height - 1);
    uint bytes = 0u;
    UNROLL
    for (int i = 0; i < 4; i++)
        bytes |= to_uint(level_sample(iclip(4 * word + i, 0, params.level.width - 1), y)) << 8 * i;
    store_word(BUFFER_PYRAMIDS, params.level.origin + row * params.level.pitch + word, bytes);
}
