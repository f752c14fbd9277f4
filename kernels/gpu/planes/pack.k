/* Copies a plane from its surface to its ring. A thread has one word. */

KERNEL_BEGIN(PlaneParams)

#include "kernels/gpu/planes/ring.inc"

FUNCTION void run()
{
    const int x = (GROUP_X * GROUP_SIZE + THREAD) << word_shift(), y = GROUP_Y;
    if (x >= params.ring.width)
        return;
    uint word = 0u;
    for (int i = 0; i < 1 << word_shift(); i++)
        word |= to_uint(load_sample(0, imin(x + i, params.ring.width - 1), y)) << i * sample_bits();
    store_word(BUFFER_SAMPLES, word_index(params.ring, 0, x, y), word);
}

KERNEL_END(pack)
