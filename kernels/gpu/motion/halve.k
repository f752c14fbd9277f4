/* A pyramid level from the means of 2x2 samples of the one below. */

KERNEL_BEGIN(PyramidParams)

FUNCTION int level_sample(int x, int y)
{
    const int at = params.below.origin + 2 * y * params.below.pitch + (x >> 1);
    const uint pair = 0xffffu << 16 * (x & 1);
    return (sad_bytes(load_word(BUFFER_PYRAMIDS, at) & pair, 0u) +
            sad_bytes(load_word(BUFFER_PYRAMIDS, at + params.below.pitch) & pair, 0u) + 2) >>
           2;
}

#include "kernels/gpu/motion/pyramid.inc"

KERNEL_END(halve)
