/* Writing a pyramid level: a thread makes one word, borders included, from level_word(). */

FUNCTION void run()
{
    const int at = GROUP * GROUP_SIZE + THREAD, row = quotient(at, params.level.pitch);
    if (row < params.level.height + 2 * BORDER_ROWS)
        store_word(BUFFER_OUTPUT,
                   params.level.origin - BORDER_ROWS * params.level.pitch - BORDER_LEFT + at,
                   level_word(4 * (at - row * params.level.pitch - BORDER_LEFT),
                              iclip(row - BORDER_ROWS, 0, params.level.height - 1)));
}
