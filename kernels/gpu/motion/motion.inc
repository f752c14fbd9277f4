/* What the motion kernels share. If both directions are searched, groups have them in turn. */

#include "kernels/gpu/motion/vectors.inc"
#include "kernels/gpu/planes/fixed.inc"

FUNCTION bool goes_forward()
{
    return (GROUP & (params.directions - 1)) != 0;
}

FUNCTION int group_of_direction()
{
    return GROUP >> (params.directions - 1);
}

FUNCTION int cell_count()
{
    return params.vectors.columns * params.vectors.rows;
}

FUNCTION Pair place_of(int cell)
{
    const int row = quotient(cell, params.vectors.columns);
    return pair_of(cell - row * params.vectors.columns, row);
}

FUNCTION int own_field(FieldPair fields)
{
    return goes_forward() ? fields.forward : fields.backward;
}

FUNCTION Pair own_vector(FieldPair fields, int column, int row)
{
    return load_vector(own_field(fields), fields.columns, fields.rows, column, row);
}

FUNCTION void store_pair(int field, Pair place, Pair pair)
{
    store_word(BUFFER_VECTORS, field + place.y * params.vectors.columns + place.x, pack_pair(pair));
}

FUNCTION int fit_field(int part)
{
    return params.fits + ((goes_forward() ? FIT_PARTS : 0) + part) * cell_count();
}

/* 0 is the cell itself; then come its four neighbours, and the four at its corners. */
FUNCTION Pair around(int i)
{
    /* Two bits for each, from the lowest, that hold the offset plus one. */
    return pair_of((0x22161 >> 2 * i & 3) - 1, (0x28215 >> 2 * i & 3) - 1);
}

FUNCTION Pair whole_pixels(Pair vector)
{
    return pair_of((vector.x + VECTOR_ONE / 2) >> VECTOR_SHIFT,
                   (vector.y + VECTOR_ONE / 2) >> VECTOR_SHIFT);
}

/* A place in a pyramid level: its word, and its byte in that word. */
STRUCT(Window)
{
    int word, byte;
};

/* A window that is wholly outside reads the same edge samples however far out it is. */
FUNCTION Window window_at(int origin, int x, int y)
{
    const int left = iclip(x, -MATCH_SIZE, params.first.width);
    Window window;
    window.word =
        origin + iclip(y, -MATCH_SIZE, params.first.height) * params.first.pitch + (left >> 2);
    window.byte = left & 3;
    return window;
}

FUNCTION uint window_word(Window window, int i, int y)
{
    const int at = window.word + y * params.first.pitch + i;
    return shift_bytes(load_word(BUFFER_PYRAMIDS, at), load_word(BUFFER_PYRAMIDS, at + 1),
                       window.byte);
}
