#include "kernels/cpu/arm/rows.h"
#include "kernels/cpu/tubes/aggregate.h"

static void accumulate(const SumsAt *at, const int16_t block[BLOCK_AREA],
                       const uint16_t shares[BLOCK_AREA])
{
    SumsAt sums = *at;
    UNROLL
    for (int y = 0; y < BLOCK; y++) {
        int32_t *removed = (int32_t *)sums.removed;
        const int16x8_t share = load_row(shares, y);
        const WideRow before = {vld1q_s32(removed), vld1q_s32(removed + 4)};
        const WideRow after = add_products(before, load_row(block, y), share);
        vst1q_s32(removed, after.low);
        vst1q_s32(removed + 4, after.high);
        vst1q_u16(sums.weight, vqaddq_u16(vld1q_u16(sums.weight), vreinterpretq_u16_s16(share)));
        sums.removed += sums.removed_stride;
        sums.weight += sums.weight_stride;
    }
}

/* Four samples less their noise. */
static ALWAYS_INLINE int32x4_t subtract_noise(uint32x4_t samples, uint32x4_t removed,
                                              uint32x4_t weights, int depth, int amount)
{
    const int32x4_t weight = vreinterpretq_s32_u32(weights);
    const int32x4_t sum = vreinterpretq_s32_u32(vsraq_n_u32(removed, weights, 1));
    /* A float's quotient is within a half of the true one, so the remainder's sign corrects it. */
    const int32x4_t nearest = vcvtnq_s32_f32(vdivq_f32(vcvtq_f32_s32(sum), vcvtq_f32_s32(weight)));
    const uint32x4_t remainder =
        vmlsq_u32(vreinterpretq_u32_s32(sum), vreinterpretq_u32_s32(nearest), weights);
    const int32x4_t mean = vsraq_n_s32(nearest, vreinterpretq_s32_u32(remainder), 31);
    const int32x4_t noise =
        vrshlq_s32(vmulq_n_s32(mean, amount), vdupq_n_s32(depth - REMOVED_BITS - AMOUNT_BITS));
    return vsubq_s32(vreinterpretq_s32_u32(samples), noise);
}

static ALWAYS_INLINE uint16x8_t resolve_eight(uint16x8_t samples, const SumsAt *sums, int x,
                                              int depth, int amount)
{
    uint32_t *removed = sums->removed + x;
    const uint16x8_t weights = vld1q_u16(sums->weight + x);
    const int32x4_t low = subtract_noise(vmovl_u16(vget_low_u16(samples)), vld1q_u32(removed),
                                         vmovl_u16(vget_low_u16(weights)), depth, amount);
    const int32x4_t high = subtract_noise(vmovl_high_u16(samples), vld1q_u32(removed + 4),
                                          vmovl_high_u16(weights), depth, amount);
    vst1q_u32(removed, vdupq_n_u32(0));
    vst1q_u32(removed + 4, vdupq_n_u32(0));
    vst1q_u16(sums->weight + x, vdupq_n_u16(0));
    return vqmovun_high_s32(vqmovun_s32(low), high);
}

static void resolve_row(void *out, const void *samples, const SumsAt *at, int width, int depth,
                        int amount)
{
    const SumsAt sums = *at;
    const uint16x8_t white = vdupq_n_u16((uint16_t)((1 << depth) - 1));
    int x = 0;
    for (; depth == 8 && x + 8 <= width; x += 8) {
        const uint16x8_t noisy = vmovl_u8(vld1_u8((const uint8_t *)samples + x));
        vst1_u8((uint8_t *)out + x, vqmovn_u16(resolve_eight(noisy, &sums, x, 8, amount)));
    }
    for (; x + 8 <= width; x += 8) {
        const uint16x8_t noisy = vld1q_u16((const uint16_t *)samples + x);
        vst1q_u16((uint16_t *)out + x,
                  vminq_u16(resolve_eight(noisy, &sums, x, depth, amount), white));
    }
    for (; x < width; x++)
        resolve_sample(out, samples, &sums, x, depth, amount);
}

void dsp_init_aggregate_neon(Dsp *dsp)
{
    dsp->accumulate = accumulate;
    dsp->resolve_row = resolve_row;
}
