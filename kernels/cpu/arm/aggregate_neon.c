#include "kernels/cpu/arm/rows.h"
#include "kernels/cpu/tubes/aggregate.h"

static ALWAYS_INLINE void add_four(uint32_t *sums, int16x4_t products, const uint32_t *weights)
{
    const int32x4_t added = vaddw_s16(vreinterpretq_s32_u32(vld1q_u32(weights)), products);
    const uint32x4_t old = vld1q_u32(sums);
    vst1q_u32(sums, vmaxq_u32(vaddq_u32(old, vreinterpretq_u32_s32(added)), old));
}

static void accumulate(uint32_t *sums, ptrdiff_t stride, const int16_t block[BLOCK_AREA],
                       const Shares *shares)
{
    UNROLL
    for (int i = 0; i < BLOCK_AREA; i += BLOCK, sums += stride) {
        const int16x8_t products =
            vqrdmulhq_s16(vld1q_s16(block + i), vld1q_s16(shares->fractions + i));
        add_four(sums, vget_low_s16(products), shares->weights + i);
        add_four(sums + 4, vget_high_s16(products), shares->weights + i + 4);
    }
}

/* Four samples less their noise. */
static ALWAYS_INLINE int32x4_t subtract_noise(uint32x4_t samples, uint32_t *sums, int depth,
                                              int amount)
{
    const uint32x4_t both = vld1q_u32(sums), weights = vrshrq_n_u32(both, WEIGHT_SHIFT);
    const int32x4_t weight = vreinterpretq_s32_u32(weights);
    const int32x4_t sum = vsraq_n_s32(vshrq_n_s32(weight, 1),
                                      vreinterpretq_s32_u32(vshlq_n_u32(both, 32 - WEIGHT_SHIFT)),
                                      32 - WEIGHT_SHIFT - SHARE_SHIFT);
    vst1q_u32(sums, vdupq_n_u32(0));
    /* A float's quotient is within a half of the true one, so the remainder's sign corrects it. */
    const int32x4_t nearest = vcvtnq_s32_f32(vdivq_f32(vcvtq_f32_s32(sum), vcvtq_f32_s32(weight)));
    const uint32x4_t remainder =
        vmlsq_u32(vreinterpretq_u32_s32(sum), vreinterpretq_u32_s32(nearest), weights);
    const int32x4_t mean = vsraq_n_s32(nearest, vreinterpretq_s32_u32(remainder), 31);
    const int32x4_t noise =
        vrshlq_s32(vmulq_n_s32(mean, amount), vdupq_n_s32(depth - REMOVED_BITS - AMOUNT_BITS));
    return vsubq_s32(vreinterpretq_s32_u32(samples), noise);
}

static ALWAYS_INLINE uint16x8_t resolve_eight(uint16x8_t samples, uint32_t *sums, int depth,
                                              int amount)
{
    const int32x4_t low = subtract_noise(vmovl_u16(vget_low_u16(samples)), sums, depth, amount);
    const int32x4_t high = subtract_noise(vmovl_high_u16(samples), sums + 4, depth, amount);
    return vqmovun_high_s32(vqmovun_s32(low), high);
}

static void resolve_row(void *out, const void *samples, uint32_t *sums, int width, int depth,
                        int amount)
{
    const uint16x8_t white = vdupq_n_u16((uint16_t)((1 << depth) - 1));
    int x = 0;
    for (; depth == 8 && x + 8 <= width; x += 8) {
        const uint16x8_t noisy = vmovl_u8(vld1_u8((const uint8_t *)samples + x));
        vst1_u8((uint8_t *)out + x, vqmovn_u16(resolve_eight(noisy, sums + x, 8, amount)));
    }
    for (; x + 8 <= width; x += 8) {
        const uint16x8_t noisy = vld1q_u16((const uint16_t *)samples + x);
        vst1q_u16((uint16_t *)out + x,
                  vminq_u16(resolve_eight(noisy, sums + x, depth, amount), white));
    }
    for (; x < width; x++)
        resolve_sample(out, samples, sums, x, depth, amount);
}

void dsp_init_aggregate_neon(Dsp *dsp)
{
    dsp->share = shares_fill;
    dsp->accumulate = accumulate;
    dsp->resolve_row = resolve_row;
}
