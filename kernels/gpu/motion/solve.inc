/* Solves the sum of the equations of a cell and of those of its four neighbours that agree. */

FUNCTION int cell_near(Pair place, Pair aside)
{
    return iclip(place.y + aside.y, 0, params.vectors.rows - 1) * params.vectors.columns +
           iclip(place.x + aside.x, 0, params.vectors.columns - 1);
}

FUNCTION Pair load_fit(int part, int cell)
{
    return unpack_pair(load_later(BUFFER_VECTORS, fit_field(0) + cell, part * cell_count()));
}

FUNCTION int limited_step(int numerator, int divisor)
{
    const int size = imin(quotient(iabs(numerator) + (divisor >> 1), divisor), STEP_LIMIT);
    return numerator < 0 ? -size : size;
}

FUNCTION Pair solve(Pair place)
{
    const Pair own = load_fit(FIT_VECTOR, cell_near(place, around(0)));
    int xx = 0, xy = 0, yy = 0, slope_x = 0, slope_y = 0;
    ROLLED
    for (int i = 0; i < 5; i++) {
        const int at = cell_near(place, around(i));
        const Pair vector = load_fit(FIT_VECTOR, at);
        const int x = vector.x - own.x, y = vector.y - own.y;
        if (iabs(x) + iabs(y) >= SAME_OBJECT)
            continue;
        const Pair row_x = load_fit(FIT_ROW_X, at), row_y = load_fit(FIT_ROW_Y, at);
        const Pair slope = load_fit(FIT_SLOPE, at);
        xx += row_x.x;
        xy += row_x.y;
        yy += row_y.y;
        slope_x += slope.x + row_x.x * x + row_x.y * y;
        slope_y += slope.y + row_y.x * x + row_y.y * y;
    }
    /* Noise can leave a matrix with no minimum. The axes are then solved apart. */
    if (xy * xy >= xx * yy - (xx * yy >> 4))
        xy = 0;
    const int divisor = xx * yy - xy * xy;
    return pair_of(own.x + limited_step(yy * slope_x - xy * slope_y, divisor),
                   own.y + limited_step(xx * slope_y - xy * slope_x, divisor));
}
