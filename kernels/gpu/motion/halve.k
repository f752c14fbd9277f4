/* A pyramid level, by taking the means of 2x2 samples of a lower one up to three times. */

KERNEL_BEGIN(PyramidParams)

#include "kernels/gpu/planes/fixed.inc"

FUNCTION int halved_once(int x, int y)
{
    const int at = params.below.origin + 2 * y * params.below.pitch + (x >> 1);
    const uint pair = 0xffffu << 16 * (x & 1);
    return (sad_bytes(load_word(BUFFER_PYRAMIDS, at) & pair, 0u) +
            sad_bytes(load_word(BUFFER_PYRAMIDS, at + params.below.pitch) & pair, 0u) + 2) >>
           2;
}

/* The first or second of the samples under this one, in a level that is not stored. */
FUNCTION int under(int place, int second, int size_below, int halvings)
{
    return imin(2 * place + second, (size_below - 1) >> halvings);
}

FUNCTION int halved_twice(int x, int y)
{
    int sum = 2;
    ROLLED
    for (int i = 0; i < 4; i++)
        sum += halved_once(under(x, i & 1, params.below.width, 1),
                           under(y, i >> 1, params.below.height, 1));
    return sum >> 2;
}

FUNCTION int halved_thrice(int x, int y)
{
    int sum = 2;
    ROLLED
    for (int i = 0; i < 4; i++)
        sum += halved_twice(under(x, i & 1, params.below.width, 2),
                            under(y, i >> 1, params.below.height, 2));
    return sum >> 2;
}

FUNCTION uint level_word(int left, int y)
{
    uint word = 0u;
    ROLLED
    for (int i = 0; i < 4; i++) {
        const int x = iclip(left + i, 0, params.level.width - 1);
        const int value = params.halvings == 1   ? halved_once(x, y)
                          : params.halvings == 2 ? halved_twice(x, y)
                                                 : halved_thrice(x, y);
        word |= to_uint(value) << 8 * i;
    }
    return word;
}

#include "kernels/gpu/motion/pyramid.inc"

KERNEL_END(halve)
