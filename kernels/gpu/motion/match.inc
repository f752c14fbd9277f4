/* The CellMatch of a cell of the second picture. */

FUNCTION void store_match(Pair place, Pair offset)
{
    const Window own = window_at(params.second.origin, place.x * BLOCK, place.y * BLOCK);
    const Window other =
        window_at(params.first.origin, place.x * BLOCK + offset.x, place.y * BLOCK + offset.y);

    int sum_a = 0, sum_b = 0, squares = 0, products = 0;
    ROLLED
    for (int i = 0; i < BLOCK_AREA / 4; i++) {
        const uint a = window_word(own, i % 2, i / 2), b = window_word(other, i % 2, i / 2);
        sum_a += sad_bytes(a, 0u);
        sum_b += sad_bytes(b, 0u);
        squares = dot_samples(a, a, dot_samples(b, b, squares));
        products = dot_samples(a, b, products);
    }
    const int errors = squares - 2 * products;
    const int at = 4 * (place.y * params.vectors.columns + place.x);
    store_word(BUFFER_MATCHES, at,
               to_uint(BLOCK_AREA * errors - (sum_a - sum_b) * (sum_a - sum_b)));
    store_word(BUFFER_MATCHES, at + 1,
               to_uint(BLOCK_AREA * squares - sum_a * sum_a - sum_b * sum_b));
    store_word(BUFFER_MATCHES, at + 2, to_uint(sum_a));
    store_word(BUFFER_MATCHES, at + 3, to_uint(sum_b));
}
