/* Luma, with chroma's shape. A thread has one word. */

KERNEL_BEGIN(ReduceParams)

#include "kernels/gpu/planes/fixed.inc"
#include "kernels/gpu/planes/ring.inc"

/* The mean of the corners of a chroma sample's area. */
FUNCTION int reduced_sample(int x, int y)
{
    const int last_x = params.ring.width - 1, last_y = params.ring.height - 1;
    const int left = imin(x << params.shift_x, last_x), top = imin(y << params.shift_y, last_y);
    const int right = imin(((x + 1) << params.shift_x) - 1, last_x);
    const int bottom = imin(((y + 1) << params.shift_y) - 1, last_y);
    return (ring_sample(0, left, top) + ring_sample(0, right, top) + ring_sample(0, left, bottom) +
            ring_sample(0, right, bottom) + 2) >>
           2;
}

FUNCTION void run()
{
    const int number = GROUP * GROUP_SIZE + THREAD, y = quotient(number, row_words(params.reduced));
    const int x = (number - y * row_words(params.reduced)) << word_shift();
    if (x >= params.reduced.width || y >= params.reduced.height)
        return;
    uint word = 0u;
    for (int i = 0; i < 1 << word_shift(); i++)
        word |= to_uint(reduced_sample(x + i, y)) << i * sample_bits();
    store_word(BUFFER_OUTPUT, word_index(params.reduced, 0, x, y), word);
}

KERNEL_END(reduce)
