/* Where the layers of non-local means are, and how their samples are compared. */

/* Of a sample in the plane's whole cells. */
FUNCTION int layer_index(int t, int x, int y)
{
    return (t * cell_rows() * BLOCK + y) * cell_columns() * (BLOCK / 2) + (x >> 1);
}

FUNCTION int note_index(int t, int x, int y)
{
    const int cell = (t * cell_rows() + (y >> 3)) * cell_columns() + (x >> 3);
    return layer_index(params.count, 0, 0) + cell * NOTE_WORDS;
}

FUNCTION int inside_x(int x)
{
    return iclip(x, 0, params.ring.width - 1);
}

FUNCTION int inside_y(int y)
{
    return iclip(y, 0, params.ring.height - 1);
}

FUNCTION int square(int difference, int scale)
{
    const int scaled = imin(times(iabs(difference), scale), DIFFERENCE_LIMIT);
    return scaled * scaled;
}
