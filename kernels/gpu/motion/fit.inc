/* A cell's equation for the rest of its vector; see kernels/cpu/motion/search_template.h. */

STRUCT(Moments)
{
    int xx, yy, xy, dd, xd, yd, x, y, d;
};

/* Eight samples of a row, and one on either side, in a window that starts at the first of those. */
STRUCT(Span)
{
    uint at[3];
};

FUNCTION Span load_span(Window window, int y)
{
    const int at = window.word + y * params.first.pitch;
    uint word = load_word(BUFFER_PYRAMIDS, at);
    Span span;
    UNROLL
    for (int i = 0; i < 3; i++) {
        const uint next = load_later(BUFFER_PYRAMIDS, at, i + 1);
        span.at[i] = shift_bytes(word, next, window.byte);
        word = next;
    }
    return span;
}

/* From -1 to 8. */
FUNCTION int span_sample(Span span, int x)
{
    return to_int(span.at[(x + 1) >> 2] >> 8 * ((x + 1) & 3) & 255u);
}

FUNCTION Moments row_moments(Window a, Window b, int y)
{
    const Span a_up = load_span(a, y), a_own = load_span(a, y + 1), a_down = load_span(a, y + 2);
    const Span b_up = load_span(b, y), b_own = load_span(b, y + 1), b_down = load_span(b, y + 2);
    Moments m;
    m.xx = m.yy = m.xy = m.dd = m.xd = m.yd = m.x = m.y = m.d = 0;
    UNROLL
    for (int x = 0; x < BLOCK; x++) {
        const int ax = span_sample(a_own, x + 1) - span_sample(a_own, x - 1);
        const int ay = span_sample(a_down, x) - span_sample(a_up, x);
        const int bx = span_sample(b_own, x + 1) - span_sample(b_own, x - 1);
        const int by = span_sample(b_down, x) - span_sample(b_up, x);
        const int d = span_sample(a_own, x) - span_sample(b_own, x);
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

FUNCTION Moments cell_moments(Pair place, Pair whole)
{
    const int left = place.x * BLOCK - 1, top = place.y * BLOCK - 1;
    const Window a = window_at(from_origin(), left, top);
    const Window b = window_at(to_origin(), left + whole.x, top + whole.y);
    Moments m = row_moments(a, b, member());
    m.xx = team_sum(m.xx);
    m.yy = team_sum(m.yy);
    m.xy = team_sum(m.xy);
    m.dd = team_sum(m.dd);
    m.xd = team_sum(m.xd);
    m.yd = team_sum(m.yd);
    m.x = team_sum(m.x);
    m.y = team_sum(m.y);
    m.d = team_sum(m.d);
    return m;
}

FUNCTION void store_fit(Pair place, Pair vector)
{
    const Pair whole = whole_pixels(vector);
    const Moments m = cell_moments(place, whole);
    const int xx = imax(m.xx - (m.x * m.x >> 8), 0), yy = imax(m.yy - (m.y * m.y >> 8), 0);
    const int xy = iclip(m.xy - (m.x * m.y >> 7), -(xx + yy), xx + yy);
    const int divisor = NOISE_FLOOR + m.dd - (m.d * m.d >> 6) + ((xx + yy) >> CERTAINTY_SHIFT);
    const int limit = SLOPE_LIMIT * divisor, weight = quotient(1 << 24, divisor);
    const int slope_x = iclip(m.xd - (m.x * m.d >> 6), -limit, limit) * weight >> 16;
    const int slope_y = iclip(m.yd - (m.y * m.d >> 6), -limit, limit) * weight >> 16;
    const int gxx = (xx * 5 >> 2) * weight >> 20, gyy = (yy * 5 >> 2) * weight >> 20;
    const int gxy = ((xy * 5 >> 3) * weight + (1 << 19)) >> 20;

    const int x = vector.x - whole.x * VECTOR_ONE, y = vector.y - whole.y * VECTOR_ONE;
    if (!stores_for_team())
        return;
    store_pair(fit_field(FIT_VECTOR), place, vector);
    store_pair(fit_field(FIT_ROW_X), place, pair_of(gxx + FLAT_PULL, gxy));
    store_pair(fit_field(FIT_ROW_Y), place, pair_of(gxy, gyy + FLAT_PULL));
    store_pair(fit_field(FIT_SLOPE), place,
               pair_of(slope_x - gxx * x - gxy * y, slope_y - gxy * x - gyy * y));
}
