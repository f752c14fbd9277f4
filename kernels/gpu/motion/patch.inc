/* Comparing a cell's window with others. A team has one cell, and a thread one row. */

#include "kernels/gpu/motion/motion.inc"

#define ROW_WORDS (MATCH_SIZE / 4)

STRUCT(Row)
{
    uint at[ROW_WORDS];
};

/* The top level has few cells with many vectors to try, so all teams of a group share one. */
FUNCTION bool is_top()
{
    return params.scale == 0;
}

FUNCTION int team_cell()
{
    return is_top() ? group_of_direction() : group_of_direction() * TEAMS + team();
}

/* Teams that are left over repeat the last cell, and store nothing. */
FUNCTION Pair team_place()
{
    return place_of(imin(team_cell(), cell_count() - 1));
}

FUNCTION bool stores_for_team()
{
    return (is_top() ? THREAD : member()) == 0 && team_cell() < cell_count();
}

FUNCTION int from_origin()
{
    return goes_forward() ? params.first.origin : params.second.origin;
}

FUNCTION int to_origin()
{
    return goes_forward() ? params.second.origin : params.first.origin;
}

FUNCTION Row load_row(Window window)
{
    const int at = window.word + 2 * member() * params.first.pitch;
    uint word = load_word(BUFFER_PYRAMIDS, at);
    Row row;
    UNROLL
    for (int i = 0; i < ROW_WORDS; i++) {
        const uint next = load_later(BUFFER_PYRAMIDS, at, i + 1);
        row.at[i] = shift_bytes(word, next, window.byte);
        word = next;
    }
    return row;
}

/* Of the cell's own window, made as bright as the other. */
FUNCTION Row load_patch(Window own, Window other)
{
    const Row theirs = load_row(other);
    Row row = load_row(own);
    int difference = 0;
    UNROLL
    for (int i = 0; i < ROW_WORDS; i++)
        difference += sad_bytes(theirs.at[i], 0u) - sad_bytes(row.at[i], 0u);
    const int offset = round_shift(team_sum(difference), 7);
    if (offset != 0) {
        UNROLL
        for (int i = 0; i < ROW_WORDS; i++) {
            uint brightened = 0u;
            UNROLL
            for (int bit = 0; bit < 32; bit += 8)
                brightened |= to_uint(iclip(to_int(row.at[i] >> bit & 255u) + offset, 0, 255))
                              << bit;
            row.at[i] = brightened;
        }
    }
    return row;
}

FUNCTION int row_cost(Row own, Window window)
{
    const Row other = load_row(window);
    int cost = 0;
    UNROLL
    for (int i = 0; i < ROW_WORDS; i++)
        cost += sad_bytes(own.at[i], other.at[i]);
    return cost;
}
