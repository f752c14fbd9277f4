#include "kernels/cpu/arm/rows.h"
#include "kernels/cpu/tubes/guide.h"

static void fit_guide(Cube *luma, const Cube *chroma, int length)
{
    WideRow products = {0}, squares = {0};
    luma->at[0][0] = 0;
    for (int t = 0; t < length; t++) {
        UNROLL
        for (int v = 0; v < BLOCK; v++) {
            const int16x8_t row = load_row(luma->at[t], v);
            products = add_products(products, row, load_row(chroma->at[t], v));
            squares = add_products(squares, row, row);
        }
    }
    const int16_t factor = guide_factor(sum_across(products), sum_across(squares));
    for (int t = 0; t < length; t++) {
        UNROLL
        for (int v = 0; v < BLOCK; v++)
            store_row(luma->at[t], v, vqrdmulhq_n_s16(load_row(luma->at[t], v), factor));
    }
}

static inline Turn find_turn(const int16_t *a, const int16_t *b, const Tables *tables)
{
    WideRow aa = {0}, bb = {0}, ab = {0};
    UNROLL
    for (int v = 0; v < BLOCK; v++) {
        const int16x8_t first = load_row(a, v), second = load_row(b, v);
        aa = add_products(aa, first, first);
        bb = add_products(bb, second, second);
        ab = add_products(ab, first, second);
    }
    return turn_for(sum_across(aa) - sum_across(bb), 2 * sum_across(ab), tables);
}

static inline void turn_rows(int16_t *a, int16_t *b, int count, Turn turn)
{
    UNROLL
    for (int v = 0; v < count / BLOCK; v++) {
        const int16x8_t first = load_row(a, v), second = load_row(b, v);
        store_row(
            a, v,
            vaddq_s16(vqrdmulhq_n_s16(first, turn.cosine), vqrdmulhq_n_s16(second, turn.sine)));
        store_row(
            b, v,
            vsubq_s16(vqrdmulhq_n_s16(second, turn.cosine), vqrdmulhq_n_s16(first, turn.sine)));
    }
}

static void concentrate(Mixing *out, Cube *pilot, int length, int sweeps, const Tables *tables)
{
    concentrate_in_batches(out, pilot, length, sweeps, tables, find_turn, turn_rows);
}

/* One row of every plane fits the registers, so the cube needs no copy. */
static ALWAYS_INLINE void mix_planes(Cube *cube, const Mixing *mixing, int length)
{
    for (int v = 0; v < BLOCK; v++) {
        int16x8_t old[TUBE_MAX];
        UNROLL
        for (int t = 1; t < length; t++)
            old[t] = load_row(cube->at[t], v);
        for (int k = 1; k < length; k++) {
            const int16x8_t factors[2] = {load_row(mixing->at[k], 0), load_row(mixing->at[k], 1)};
            WideRow sums = multiply_wide(old[1], factors[0], 1);
            UNROLL
            for (int t = 2; t < length; t++)
                sums = add_multiple(sums, old[t], factors[t / BLOCK], t % BLOCK);
            store_row(cube->at[k], v, NARROW(sums, MIXING_BITS));
        }
    }
}

static void mix(Cube *cube, const Mixing *mixing, int length)
{
    if (length == 16)
        mix_planes(cube, mixing, 16);
    else if (length == 8)
        mix_planes(cube, mixing, 8);
    else if (length == 4)
        mix_planes(cube, mixing, 4);
    else if (length == 2)
        mix_planes(cube, mixing, 2);
}

void dsp_init_guide_neon(Dsp *dsp)
{
    dsp->fit_guide = fit_guide;
    dsp->concentrate = concentrate;
    dsp->mix = mix;
}
