/* A CellMatch for every cell of the second picture. */

KERNEL_BEGIN(MotionParams)

#include "kernels/gpu/motion/motion.inc"

FUNCTION void run()
{
    if (!has_cell())
        return;
    const Pair place = own_place();
    const Pair vector = load_vector(params.vectors.backward, params.vectors.columns,
                                    params.vectors.rows, place.x, place.y);
    const Pair offset = whole_pixels(vector);
    const Window own = window_at(params.second.origin, place.x * BLOCK, place.y * BLOCK);
    const Window other =
        window_at(params.first.origin, place.x * BLOCK + offset.x, place.y * BLOCK + offset.y);

    int sum_a = 0, sum_b = 0, squares = 0, errors = 0;
    for (int i = 0; i < BLOCK_AREA / 4; i++) {
        const uint a = window_word(own, i % 2, i / 2), b = window_word(other, i % 2, i / 2);
        sum_a += sad_bytes(a, 0u);
        sum_b += sad_bytes(b, 0u);
        squares += ssd_bytes(a, 0u) + ssd_bytes(b, 0u);
        errors += ssd_bytes(a, b);
    }
    const int at = 4 * own_cell();
    store_word(BUFFER_MATCHES, at,
               to_uint(BLOCK_AREA * errors - (sum_a - sum_b) * (sum_a - sum_b)));
    store_word(BUFFER_MATCHES, at + 1,
               to_uint(BLOCK_AREA * squares - sum_a * sum_a - sum_b * sum_b));
    store_word(BUFFER_MATCHES, at + 2, to_uint(sum_a));
    store_word(BUFFER_MATCHES, at + 3, to_uint(sum_b));
}

KERNEL_END(match)
