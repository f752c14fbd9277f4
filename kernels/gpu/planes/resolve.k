/* Subtracts the accumulated noise from a plane, and clears its sums. A thread has one word. */

KERNEL_BEGIN(ResolveParams)

#include "kernels/gpu/planes/fixed.inc"
#include "kernels/gpu/planes/ring.inc"

FUNCTION int noise_in(uint both)
{
    const int weight = to_int((both + (1u << WEIGHT_SHIFT >> 1)) >> WEIGHT_SHIFT);
    const int sum =
        (to_int(both << (32 - WEIGHT_SHIFT)) >> (32 - WEIGHT_SHIFT - SHARE_SHIFT)) + (weight >> 1);
    const int negative = sum >> 31; /* inverting before and after rounds down */
    const int mean = quotient(sum ^ negative, imax(weight, 1)) ^ negative;
    return round_shift(mean * params.amount, REMOVED_BITS + AMOUNT_BITS - depth());
}

FUNCTION void resolve_word()
{
    const int number = GROUP * GROUP_SIZE + THREAD, y = quotient(number, row_words(params.ring));
    const int x = (number - y * row_words(params.ring)) << word_shift();
    if (x >= params.ring.width || y >= params.ring.height)
        return;
    const int at = word_index(params.ring, 0, x, y);
    const int sums = index_in_sums(params.sums_slot, x, y);
    const uint word = load_word(BUFFER_SAMPLES, at);
    uint result = 0u;
    ROLLED
    for (int i = 0; i < 4; i++) {
        if (i < 1 << word_shift()) {
            const int noise = noise_in(load_later(BUFFER_RESULT, sums, i * SUMS_STEP));
            store_word(BUFFER_RESULT, sums + i * SUMS_STEP, 0u);
            result |= to_uint(iclip(sample_in(word, i) - noise, 0, sample_limit()))
                      << i * sample_bits();
        }
    }
    store_word(BUFFER_OUTPUT, at, result);
}

FUNCTION void run()
{
    SPECIALISE(known_narrow, depth() == 8, resolve_word());
}

KERNEL_END(resolve)
