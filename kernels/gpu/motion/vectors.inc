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

FUNCTION uint pack_pair(Pair pair)
{
    return (to_uint(pair.x) & 0xffffu) | to_uint(pair.y) << 16;
}

FUNCTION Pair unpack_pair(uint word)
{
    return pair_of(to_int(word << 16) >> 16, to_int(word) >> 16);
}

/* Cells outside the field repeat its edge. */
FUNCTION Pair load_vector(int field, int columns, int rows, int column, int row)
{
    return unpack_pair(load_word(BUFFER_VECTORS, field + iclip(row, 0, rows - 1) * columns +
                                                     iclip(column, 0, columns - 1)));
}
