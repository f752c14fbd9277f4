/* What the motion kernels share. A thread has one cell. GROUP_Y is 0 backward and 1 forward. */

#include "kernels/gpu/motion/vectors.inc"

FUNCTION int own_cell()
{
    return GROUP_X * GROUP_SIZE + THREAD;
}

FUNCTION bool has_cell()
{
    return own_cell() < params.found.columns * params.found.rows;
}

FUNCTION Pair own_place()
{
    return pair_of(own_cell() % params.found.columns, own_cell() / params.found.columns);
}

FUNCTION int own_field(FieldPair fields)
{
    return GROUP_Y == 0 ? fields.backward : fields.forward;
}

FUNCTION Pair own_vector(FieldPair fields, int column, int row)
{
    return load_vector(own_field(fields), fields.columns, fields.rows, column, row);
}

FUNCTION void store_pair(int field, Pair pair)
{
    store_word(BUFFER_VECTORS, field + own_cell(),
               (to_uint(pair.x) & 0xffffu) | to_uint(pair.y) << 16);
}

FUNCTION int fit_field(int part)
{
    return params.fits + (GROUP_Y * FIT_PARTS + part) * params.found.columns * params.found.rows;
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
