/* Subtracts the accumulated noise from a plane, and clears its sums. */

KERNEL_BEGIN(ResolveParams)

FUNCTION void run()
{
    const int x = GROUP_X * GROUP_SIZE + THREAD, y = GROUP_Y;
    if (x >= params.width)
        return;
    const int at = 2 * ((params.sums_slot * params.height + y) * params.width + x);
    const uint weight = load_word(BUFFER_RESULT, at);
    const int removed = to_int(load_word(BUFFER_RESULT, at + 1));
    store_word(BUFFER_RESULT, at, 0u);
    store_word(BUFFER_RESULT, at + 1, 0u);

    int value = load_sample(0, x, y);
    if (weight != 0u && weight <= to_uint(WEIGHT_SUM_LIMIT))
        value -= round_to_int(to_float(removed) / (to_float(weight) * params.removed_scale));
    store_sample(0, x, y, iclip(value, 0, (1 << params.depth) - 1));
}

KERNEL_END(resolve)
