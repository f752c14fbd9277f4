#include "kernels/cpu/arm/neon.h"
#include "kernels/cpu/nlmeans/nlmeans_dsp.h"

#define LANES 8

/* Unsigned, unless an operation says otherwise. */
typedef uint16x8_t Lanes;

static ALWAYS_INLINE Lanes all(int value)
{
    return vdupq_n_u16((uint16_t)value);
}

static ALWAYS_INLINE Lanes load_lanes(const void *from)
{
    return vld1q_u16(from);
}

static ALWAYS_INLINE void store_lanes(void *to, Lanes lanes)
{
    vst1q_u16(to, lanes);
}

/* One row of a cell, in the first lanes. */
static ALWAYS_INLINE Lanes load_cell(const void *from)
{
    return vld1q_u16(from);
}

static ALWAYS_INLINE Lanes load_cell_bytes(const uint8_t *from)
{
    return vmovl_u8(vld1_u8(from));
}

static ALWAYS_INLINE void store_cell(void *to, Lanes lanes)
{
    vst1q_u16(to, lanes);
}

/* Every lane gets the value of its cell. */
static ALWAYS_INLINE Lanes spread_cells(const uint16_t *cells)
{
    return vld1q_dup_u16(cells);
}

static ALWAYS_INLINE Lanes plus(Lanes a, Lanes b)
{
    return vaddq_u16(a, b);
}

static ALWAYS_INLINE Lanes minus(Lanes a, Lanes b)
{
    return vsubq_u16(a, b);
}

static ALWAYS_INLINE Lanes capped_plus(Lanes a, Lanes b)
{
    return vqaddq_u16(a, b);
}

static ALWAYS_INLINE Lanes floored_minus(Lanes a, Lanes b)
{
    return vqsubq_u16(a, b);
}

static ALWAYS_INLINE Lanes least(Lanes a, Lanes b)
{
    return vminq_u16(a, b);
}

static ALWAYS_INLINE Lanes apart(Lanes a, Lanes b)
{
    return vabdq_u16(a, b);
}

static ALWAYS_INLINE Lanes low_product(Lanes a, Lanes b)
{
    return vmulq_u16(a, b);
}

static ALWAYS_INLINE Lanes high_product(Lanes a, Lanes b)
{
    return vuzp2q_u16(vreinterpretq_u16_u32(vmull_u16(vget_low_u16(a), vget_low_u16(b))),
                      vreinterpretq_u16_u32(vmull_high_u16(a, b)));
}

/* Signed, and over 2^15. */
static ALWAYS_INLINE Lanes rounded_product(Lanes a, Lanes b)
{
    return vreinterpretq_u16_s16(vqrdmulhq_s16(vreinterpretq_s16_u16(a), vreinterpretq_s16_u16(b)));
}

static ALWAYS_INLINE Lanes not_negative(Lanes lanes)
{
    return vreinterpretq_u16_s16(vmaxq_s16(vreinterpretq_s16_u16(lanes), vdupq_n_s16(0)));
}

/* Signed. */
static ALWAYS_INLINE void add_products(int32_t *sums, Lanes a, Lanes b)
{
    const int16x8_t x = vreinterpretq_s16_u16(a), y = vreinterpretq_s16_u16(b);
    vst1q_s32(sums, vmlal_s16(vld1q_s32(sums), vget_low_s16(x), vget_low_s16(y)));
    vst1q_s32(sums + 4, vmlal_high_s16(vld1q_s32(sums + 4), x, y));
}

#include "kernels/cpu/nlmeans/nlmeans_template.h"

void dsp_init_nlmeans_neon(NlmeansDsp *dsp)
{
    *dsp = (NlmeansDsp){warp, cell_distance, weigh};
}
