/* Reading motion vectors. */

STRUCT(Pair)
{
    int x, y;
};

FUNCTION Pair pair_of(int x, int y)
{
    Pair pair;
    pair.x = x;
    pair.y = y;
    return pair;
}

/* Cells outside the field repeat its edge. */
FUNCTION Pair load_vector(int field, int columns, int rows, int column, int row)
{
    const uint word = load_word(BUFFER_VECTORS, field + iclip(row, 0, rows - 1) * columns +
                                                    iclip(column, 0, columns - 1));
    return pair_of(to_int(word << 16) >> 16, to_int(word) >> 16);
}
