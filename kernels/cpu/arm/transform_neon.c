/* Both products in space multiply whole rows by single lanes, so nothing is transposed. */
#include <stdbool.h>
#include <string.h>

#include "kernels/cpu/arm/rows.h"
#include "kernels/cpu/tubes/dsp.h"

static SampleRange sample_range(const TubeBlocks *blocks)
{
    uint16x8_t low = vdupq_n_u16(UINT16_MAX), high = vdupq_n_u16(0);
    for (int t = 0; t < blocks->length; t++) {
        const uint8_t *row = blocks->samples[t];
        UNROLL
        for (int y = 0; y < BLOCK; y += 2, row += 2 * blocks->stride) {
            const uint16x8_t upper = vld1q_u16((const uint16_t *)row);
            const uint16x8_t lower = vld1q_u16((const uint16_t *)(row + blocks->stride));
            low = vminq_u16(low, vminq_u16(upper, lower));
            high = vmaxq_u16(high, vmaxq_u16(upper, lower));
        }
    }
    return (SampleRange){vminvq_u16(low), vmaxvq_u16(high)};
}

static ALWAYS_INLINE void load_matrix(int16x8_t out[BLOCK], const void *matrix)
{
    UNROLL
    for (int y = 0; y < BLOCK; y++)
        out[y] = load_row(matrix, y);
}

static ALWAYS_INLINE WideRow row_times_matrix(int16x8_t row, const int16x8_t matrix[BLOCK])
{
    WideRow sums = multiply_wide(matrix[0], row, 0);
    UNROLL
    for (int i = 1; i < BLOCK; i++)
        sums = add_multiple(sums, matrix[i], row, i);
    return sums;
}

static ALWAYS_INLINE int16x8_t load_bytes(const uint8_t *row)
{
    return vshll_n_s8(vreinterpret_s8_u8(veor_u8(vld1_u8(row), vdup_n_u8(0x80))), 8);
}

static ALWAYS_INLINE int16x8_t load_deep(const uint8_t *row, int depth, int centre, int zoom)
{
    const uint16x8_t full =
        vshlq_u16(load_deep_row(row, depth), vdupq_n_s16((int16_t)(16 - depth)));
    const int16x8_t centred =
        vqsubq_s16(veorq_s16(vreinterpretq_s16_u16(full), vdupq_n_s16(INT16_MIN)),
                   vdupq_n_s16((int16_t)centre));
    /* Saturation would set the bits that the zoom leaves empty. */
    return vandq_s16(vqshlq_s16(centred, vdupq_n_s16((int16_t)zoom)),
                     vdupq_n_s16((int16_t) - (1 << zoom)));
}

/* A narrowing shift drops at most 16 bits, so this one takes two steps. */
static ALWAYS_INLINE int16x8_t narrow_coefficients(WideRow sums)
{
    return vrshrq_n_s16(
        vuzp2q_s16(vreinterpretq_s16_s32(sums.low), vreinterpretq_s16_s32(sums.high)),
        FORWARD_X_SHIFT - 16);
}

static ALWAYS_INLINE void transform_blocks(Cube *out, const TubeBlocks *blocks, bool deep,
                                           const Tables *tables)
{
    const ptrdiff_t stride = blocks->stride;
    const int depth = blocks->depth, centre = blocks->centre, zoom = blocks->zoom;
    for (int t = 0, length = blocks->length; t < length; t++) {
        const void *basis = tables->basis[blocks->shift_y[t]];
        const uint8_t *row = blocks->samples[t];
        int16x8_t samples[BLOCK], transposed[BLOCK];
        UNROLL
        for (int y = 0; y < BLOCK; y++, row += stride)
            samples[y] = deep ? load_deep(row, depth, centre, zoom) : load_bytes(row);
        load_matrix(transposed, tables->transposed[blocks->shift_x[t]]);
        for (int v = 0; v < BLOCK; v += 2) {
            UNROLL
            for (int i = 0; i < 2; i++) {
                const WideRow sums = row_times_matrix(load_row(basis, v + i), samples);
                const int16x8_t columns = NARROW(sums, FORWARD_Y_SHIFT);
                store_row(out->at[t], v + i,
                          narrow_coefficients(row_times_matrix(columns, transposed)));
            }
        }
        out->at[t][0] = (int16_t)(out->at[t][0] - blocks->backdrop);
    }
}

/* Lane t of out[k] is the factor of block t at frequency 2k + 1. */
static ALWAYS_INLINE void load_odd_factors(int16x8_t out[TUBE_MAX / 2], int half,
                                           const Tables *tables)
{
    UNROLL
    for (int k = 0; k < half; k++)
        out[k] = vuzp1q_s16(load_row(tables->odd[half + k], 0), load_row(tables->odd[half + k], 1));
}

/* One halving of the transform in time, which a tube may be too short for. */
static ALWAYS_INLINE void fold(Cube *out, Cube *blocks, int half, int length, const Tables *tables)
{
    if (half >= length)
        return;
    const ptrdiff_t step = length / (2 * half);
    int16x8_t factors[TUBE_MAX / 2], differences[TUBE_MAX / 2];
    load_odd_factors(factors, half, tables);
    for (int v = 0; v < BLOCK; v++) {
        UNROLL
        for (int t = 0; t < half; t++) {
            const int16x8_t own = load_row(blocks->at[t], v);
            const int16x8_t mirrored = load_row(blocks->at[2 * half - 1 - t], v);
            differences[t] = vqsubq_s16(own, mirrored);
            store_row(blocks->at[t], v, vqrdmulhq_n_s16(vqaddq_s16(own, mirrored), HALF_ROOT_2));
        }
        UNROLL
        for (int k = 0; k < half; k++) {
            int16x8_t sum = vdupq_n_s16(0);
            UNROLL
            for (int t = 0; t < half; t++)
                sum = vaddq_s16(sum, times_lane(differences[t], factors[k], t));
            store_row(out->at[(2 * k + 1) * step], v, sum);
        }
    }
}

static void transform(Cube *out, const TubeBlocks *blocks, const Tables *tables)
{
    const int length = blocks->length;
    Cube spatial;
    if (blocks->depth == 8)
        transform_blocks(&spatial, blocks, false, tables);
    else
        transform_blocks(&spatial, blocks, true, tables);
    fold(out, &spatial, 8, length, tables);
    fold(out, &spatial, 4, length, tables);
    fold(out, &spatial, 2, length, tables);
    fold(out, &spatial, 1, length, tables);
    memcpy(out->at[0], spatial.at[0], sizeof(out->at[0]));
}

static ALWAYS_INLINE void unfold(Cube *blocks, const Cube *cube, int half, int length,
                                 const Tables *tables)
{
    if (half >= length)
        return;
    const ptrdiff_t step = length / (2 * half);
    int16x8_t factors[TUBE_MAX / 2], planes[TUBE_MAX / 2];
    load_odd_factors(factors, half, tables);
    for (int v = 0; v < BLOCK; v++) {
        UNROLL
        for (int k = 0; k < half; k++)
            planes[k] = load_row(cube->at[(2 * k + 1) * step], v);
        UNROLL
        for (int t = 0; t < half; t++) {
            const int16x8_t even = vqrdmulhq_n_s16(load_row(blocks->at[t], v), HALF_ROOT_2);
            int16x8_t odd = vdupq_n_s16(0);
            UNROLL
            for (int k = 0; k < half; k++)
                odd = vaddq_s16(odd, times_lane(planes[k], factors[k], t));
            store_row(blocks->at[t], v, vaddq_s16(even, odd));
            store_row(blocks->at[2 * half - 1 - t], v, vsubq_s16(even, odd));
        }
    }
}

/* The zoom's bits lie below the one that decides the rounding, and can go first. */
static ALWAYS_INLINE int16x8_t narrow_samples(WideRow sums, int zoom)
{
    const WideRow unzoomed = {sums.low >> zoom, sums.high >> zoom};
    return NARROW(unzoomed, INVERSE_Y_SHIFT);
}

static ALWAYS_INLINE void invert_blocks(Cube *out, const Cube *spatial, const TubeBlocks *blocks,
                                        int zoom, const Tables *tables)
{
    for (int t = 0, length = blocks->length; t < length; t++) {
        const void *transposed = tables->transposed[blocks->shift_y[t]];
        int16x8_t basis[BLOCK], rows[BLOCK];
        load_matrix(basis, tables->basis[blocks->shift_x[t]]);
        UNROLL
        for (int v = 0; v < BLOCK; v++) {
            const WideRow sums = row_times_matrix(load_row(spatial->at[t], v), basis);
            rows[v] = NARROW(sums, INVERSE_X_SHIFT);
        }
        UNROLL
        for (int y = 0; y < BLOCK; y++)
            store_row(out->at[t], y,
                      narrow_samples(row_times_matrix(load_row(transposed, y), rows), zoom));
    }
}

static void invert(Cube *cube, const TubeBlocks *blocks, const Tables *tables)
{
    const int length = blocks->length;
    Cube spatial;
    memcpy(spatial.at[0], cube->at[0], sizeof(spatial.at[0]));
    unfold(&spatial, cube, 1, length, tables);
    unfold(&spatial, cube, 2, length, tables);
    unfold(&spatial, cube, 4, length, tables);
    unfold(&spatial, cube, 8, length, tables);
    if (blocks->zoom)
        invert_blocks(cube, &spatial, blocks, blocks->zoom, tables);
    else
        invert_blocks(cube, &spatial, blocks, 0, tables);
}

void dsp_init_transform_neon(Dsp *dsp)
{
    dsp->sample_range = sample_range;
    dsp->transform = transform;
    dsp->invert = invert;
}
