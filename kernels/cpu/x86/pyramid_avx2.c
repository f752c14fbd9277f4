#include "kernels/cpu/lanes.h"
#include "kernels/cpu/motion/motion_dsp.h"
#include "kernels/cpu/motion/pyramid.h"
#include "kernels/cpu/x86/avx2.h"

static ALWAYS_INLINE __m256i weigh_121(__m256i a, __m256i b, __m256i c)
{
    return _mm256_add_epi16(_mm256_add_epi16(a, c), _mm256_add_epi16(b, b));
}

static ALWAYS_INLINE __m256i load_as_8_bits(const void *row, int x, int depth)
{
    if (depth == 8)
        return _mm256_cvtepu8_epi16(load128((const uint8_t *)row + x));
    const __m256i samples = load256((const uint16_t *)row + x);
    return _mm256_min_epu16(_mm256_srl_epi16(samples, _mm_cvtsi32_si128(depth - 8)),
                            _mm256_set1_epi16(255));
}

static ALWAYS_INLINE __m256i blur_columns(const void *const rows[3], int x, int depth)
{
    return weigh_121(load_as_8_bits(rows[0], x, depth), load_as_8_bits(rows[1], x, depth),
                     load_as_8_bits(rows[2], x, depth));
}

static ALWAYS_INLINE void blur_lanes(uint8_t *out, const void *const rows[3], int x, int depth)
{
    const __m256i sum = weigh_121(blur_columns(rows, x - 1, depth), blur_columns(rows, x, depth),
                                  blur_columns(rows, x + 1, depth));
    store_bytes(out + x, _mm256_srli_epi16(_mm256_add_epi16(sum, _mm256_set1_epi16(8)), 4));
}

static ALWAYS_INLINE void blur(uint8_t *out, const void *const from[3], int width, int depth)
{
    const void *const rows[3] = {from[0], from[1], from[2]};
    WALK_ROW(x, width, 16, out[x] = blur_sample(rows, x, width, depth),
             blur_lanes(out, rows, x, depth))
}

static void blur_row(uint8_t *out, const void *const rows[3], int width, int depth)
{
    if (depth == 8)
        blur(out, rows, width, 8);
    else
        blur(out, rows, width, depth);
}

static void halve_row(uint8_t *out, const uint8_t *in, ptrdiff_t stride, int width)
{
    const __m256i ones = _mm256_set1_epi8(1);
    ptrdiff_t x = 0;
    for (; x + 16 <= width; x += 16) {
        const __m256i sum =
            _mm256_add_epi16(_mm256_maddubs_epi16(load256(in + 2 * x), ones),
                             _mm256_maddubs_epi16(load256(in + stride + 2 * x), ones));
        store_bytes(out + x, _mm256_srli_epi16(_mm256_add_epi16(sum, _mm256_set1_epi16(2)), 2));
    }
    for (; x < width; x++)
        out[x] = halve_sample(in, stride, x);
}

void dsp_init_pyramid_avx2(MotionDsp *dsp)
{
    dsp->blur_row = blur_row;
    dsp->halve_row = halve_row;
}
