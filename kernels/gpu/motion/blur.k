/* Pyramid level 0: luma under [1 2 1] both ways, in 8 bits. */

KERNEL_BEGIN(PyramidParams)

#include "kernels/gpu/planes/fixed.inc"
#include "kernels/gpu/planes/ring.inc"

FUNCTION int narrow_sample(int x, int y)
{
    return imin(ring_sample(0, x, y), sample_limit()) >> (depth() - 8);
}

FUNCTION uint narrow_word(int x, int y)
{
    const int at = word_index(params.ring, 0, x, y);
    const uint word = load_word(BUFFER_SAMPLES, at);
    return depth() == 8 ? word
                        : narrow_pair(word) | narrow_pair(load_later(BUFFER_SAMPLES, at, 1)) << 16;
}

/* Of the four samples from x, which is a multiple of 4. Those outside the plane mean nothing. */
FUNCTION uint blur_four(int x, int y)
{
    const int last = params.ring.width - 1;
    int before = 0, after = 0;
    uint even = 0u, odd = 0u;
    ROLLED
    for (int i = 0; i < 3; i++) {
        const int row = iclip(y + i - 1, 0, params.ring.height - 1), twice = i & 1;
        const uint word = narrow_word(x, row);
        before += narrow_sample(imax(x - 1, 0), row) << twice;
        after += narrow_sample(imin(x + 4, last), row) << twice;
        even += (word & 0xff00ffu) << twice;
        odd += (word >> 8 & 0xff00ffu) << twice;
    }
    uint blurred = 0u;
    UNROLL
    for (int i = 0; i < 4; i++) {
        const int own = to_int(((i & 1) != 0 ? odd : even) >> 8 * (i & 2) & 0xffffu);
        const int next = to_int(((i & 1) != 0 ? even : odd) >> 8 * ((i + 1) & 2) & 0xffffu);
        blurred |= to_uint((before + 2 * own + (i == 3 || x + i == last ? after : next) + 8) >> 4)
                   << 8 * i;
        before = own;
    }
    return blurred;
}

FUNCTION uint blurred_word(int left, int y)
{
    const int last = params.ring.width - 1, x = iclip(left, 0, last) & ~3;
    const uint four = blur_four(x, y),
               edge = (four >> 8 * (left < 0 ? 0 : last & 3) & 255u) * 0x01010101u;
    const uint inside = left < 0 || left > last ? 0u : 0xffffffffu >> 8 * imax(left + 3 - last, 0);
    return (four & inside) | (edge & ~inside);
}

FUNCTION uint level_word(int left, int y)
{
    uint word;
    SPECIALISE(known_narrow, depth() == 8, word = blurred_word(left, y));
    return word;
}

#include "kernels/gpu/motion/pyramid.inc"

KERNEL_END(blur)
