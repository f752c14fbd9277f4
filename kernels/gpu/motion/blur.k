/* Pyramid level 0: luma under [1 2 1] both ways, in 8 bits. */

KERNEL_BEGIN(PyramidParams)

FUNCTION int level_sample(int x, int y)
{
    int sum = 8;
    UNROLL
    for (int i = 0; i < 9; i++) {
        const int value = load_sample(0, iclip(x + i % 3 - 1, 0, params.level.width - 1),
                                      iclip(y + i / 3 - 1, 0, params.level.height - 1));
        sum += imin(value >> (params.depth - 8), 255) << (i % 3 % 2 + i / 3 % 2);
    }
    return sum >> 4;
}

#include "kernels/gpu/motion/pyramid.inc"

KERNEL_END(blur)
