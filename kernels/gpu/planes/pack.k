/* Copies a plane. A thread has one word. */

KERNEL_BEGIN(PlaneParams)

#include "kernels/gpu/planes/ring.inc"

FUNCTION void run()
{
    const int word = GROUP * GROUP_SIZE + THREAD, at = word_index(params.ring, 0, 0, 0) + word;
    if (word < row_words(params.ring) * params.ring.height)
        store_word(BUFFER_OUTPUT, at, load_word(BUFFER_SAMPLES, at));
}

KERNEL_END(pack)
