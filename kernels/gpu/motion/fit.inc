/* A cell's equation for the rest of its vector; see kernels/cpu/motion/search_template.h. */

STRUCT(Moments)
{
    int xx, yy, xy, dd, xd, yd, x, y, d;
};

/* Four samples of row y of a cell, from x on. */
FUNCTION uint cell_word(int origin, Pair corner, int x, int y)
{
    return window_word(window_at(origin, corner.x + x, corner.y + y), 0, 0);
}

FUNCTION int byte_of(uint word, int i)
{
    return to_int(word >> 8 * i & 255u);
}

FUNCTION Moments add_moments(Moments m, Pair a, Pair b, int x, int y)
{
    uint own[5], other[5];
    UNROLL
    for (int i = 0; i < 5; i++) {
        own[i] = cell_word(from_origin(), a, x + around(i).x, y + around(i).y);
        other[i] = cell_word(to_origin(), b, x + around(i).x, y + around(i).y);
    }
    UNROLL
    for (int i = 0; i < 4; i++) {
        const int ax = byte_of(own[2], i) - byte_of(own[1], i);
        const int ay = byte_of(own[4], i) - byte_of(own[3], i);
        const int bx = byte_of(other[2], i) - byte_of(other[1], i);
        const int by = byte_of(other[4], i) - byte_of(other[3], i);
        const int d = byte_of(own[0], i) - byte_of(other[0], i);
        m.xx += ax * bx;
        m.yy += ay * by;
        m.xy += ax * by + ay * bx;
        m.dd += d * d;
        m.xd += (ax + bx) * d;
        m.yd += (ay + by) * d;
        m.x += ax + bx;
        m.y += ay + by;
        m.d += d;
    }
    return m;
}

FUNCTION void store_fit(Pair place, Pair vector)
{
    const Pair whole = whole_pixels(vector), a = pair_of(place.x * BLOCK, place.y * BLOCK);
    Moments m;
    m.xx = m.yy = m.xy = m.dd = m.xd = m.yd = m.x = m.y = m.d = 0;
    for (int i = 0; i < BLOCK_AREA / 4; i++)
        m = add_moments(m, a, pair_of(a.x + whole.x, a.y + whole.y), i % 2 * 4, i / 2);

    const int xx = imax(m.xx - (m.x * m.x >> 8), 0), yy = imax(m.yy - (m.y * m.y >> 8), 0);
    const int xy = iclip(m.xy - (m.x * m.y >> 7), -(xx + yy), xx + yy);
    const int divisor = NOISE_FLOOR + m.dd - (m.d * m.d >> 6) + ((xx + yy) >> CERTAINTY_SHIFT);
    const int limit = SLOPE_LIMIT * divisor, weight = (1 << 24) / divisor;
    const int slope_x = iclip(m.xd - (m.x * m.d >> 6), -limit, limit) * weight >> 16;
    const int slope_y = iclip(m.yd - (m.y * m.d >> 6), -limit, limit) * weight >> 16;
    const int gxx = (xx * 5 >> 2) * weight >> 20, gyy = (yy * 5 >> 2) * weight >> 20;
    const int gxy = ((xy * 5 >> 3) * weight + (1 << 19)) >> 20;

    const int x = vector.x - whole.x * VECTOR_ONE, y = vector.y - whole.y * VECTOR_ONE;
    store_pair(fit_field(FIT_VECTOR), vector);
    store_pair(fit_field(FIT_ROW_X), pair_of(gxx + FLAT_PULL, gxy));
    store_pair(fit_field(FIT_ROW_Y), pair_of(gxy, gyy + FLAT_PULL));
    store_pair(fit_field(FIT_SLOPE),
               pair_of(slope_x - gxx * x - gxy * y, slope_y - gxy * x - gyy * y));
}
