/* Subtracts the accumulated noise from a plane, and clears its sums. A thread has one sample. */

SHARED int results[GROUP_SIZE];

KERNEL_BEGIN(ResolveParams)

#include "kernels/gpu/planes/fixed.inc"
#include "kernels/gpu/planes/ring.inc"

FUNCTION int resolve_sample(int x, int y)
{
    const int at = (params.sums_slot * params.ring.height + y) * sums_pitch() + x;
    const uint both = load_word(BUFFER_RESULT, at);
    const int weight = to_int((both + (1u << WEIGHT_SHIFT >> 1)) >> WEIGHT_SHIFT);
    const int sum =
        (to_int(both << (32 - WEIGHT_SHIFT)) >> (32 - WEIGHT_SHIFT - SHARE_SHIFT)) + (weight >> 1);
    store_word(BUFFER_RESULT, at, 0u);

    const int negative = sum >> 31; /* inverting before and after rounds down */
    const int mean = divide(sum ^ negative, weight) ^ negative;
    const int noise =
        round_shift(mean * params.amount, REMOVED_BITS + AMOUNT_BITS - params.ring.depth);
    return iclip(ring_sample(0, x, y) - noise, 0, sample_limit());
}

FUNCTION void run()
{
    const int x = GROUP_X * GROUP_SIZE + THREAD, y = GROUP_Y;
    const bool inside = x < params.ring.width;
    const int result = inside ? resolve_sample(x, y) : 0;
    if (params.to_pilot == 0) {
        if (inside)
            store_sample(0, x, y, result);
        return;
    }

    results[THREAD] = result;
    BARRIER();
    if (inside && (x & ((1 << word_shift()) - 1)) == 0) {
        uint word = 0u;
        for (int i = 0; i < 1 << word_shift(); i++)
            word |= to_uint(results[THREAD + i]) << i * sample_bits();
        store_word(BUFFER_GUIDES, word_index(params.ring, 0, x, y), word);
    }
}

KERNEL_END(resolve)
