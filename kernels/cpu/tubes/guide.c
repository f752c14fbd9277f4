#include "kernels/cpu/tubes/guide.h"

#include <string.h>

#include "kernels/cpu/fixed.h"

static int dot(const int16_t a[BLOCK_AREA], const int16_t b[BLOCK_AREA])
{
    int sum = 0;
    for (int i = 0; i < BLOCK_AREA; i++)
        sum += a[i] * b[i];
    return sum;
}

static void fit_guide(Cube *luma, const Cube *chroma, int length)
{
    int products = 0, squares = 0;
    luma->at[0][0] = 0;
    for (int t = 0; t < length; t++) {
        products += dot(luma->at[t], chroma->at[t]);
        squares += dot(luma->at[t], luma->at[t]);
    }
    const int16_t factor = guide_factor(products, squares);
    for (int t = 0; t < length; t++)
        for (int i = 0; i < BLOCK_AREA; i++)
            luma->at[t][i] = times(luma->at[t][i], factor);
}

static inline void turn_rows(int16_t *restrict a, int16_t *restrict b, int count, Turn turn)
{
    for (int i = 0; i < count; i++) {
        const int16_t first = a[i], second = b[i];
        a[i] = (int16_t)(times(first, turn.cosine) + times(second, turn.sine));
        b[i] = (int16_t)(times(second, turn.cosine) - times(first, turn.sine));
    }
}

/* One-sided Jacobi. Pairs with the same sum share no plane, and may as well be turned at once. */
static void concentrate(Mixing *out, Cube *pilot, int length, int sweeps, const Tables *tables)
{
    mixing_identity(out);
    for (int sweep = 0; sweep < sweeps; sweep++) {
        for (int first = 1; first < length; first++) {
            for (int second = first + 1; second < length; second++) {
                int16_t *a = pilot->at[first], *b = pilot->at[second];
                const Turn turn = turn_for(dot(a, a) - dot(b, b), 2 * dot(a, b), tables);
                if (!turn.sine)
                    continue;
                turn_rows(a, b, BLOCK_AREA, turn);
                turn_rows(out->at[first], out->at[second], TUBE_MAX, turn);
            }
        }
    }
}

static void mix(Cube *cube, const Mixing *mixing, int length)
{
    Cube old;
    memcpy(old.at, cube->at, length * sizeof(old.at[0]));
    for (int k = 1; k < length; k++) {
        int sums[BLOCK_AREA] = {0};
        for (int t = 1; t < length; t++)
            for (int i = 0; i < BLOCK_AREA; i++)
                sums[i] += mixing->at[k][t] * old.at[t][i];
        for (int i = 0; i < BLOCK_AREA; i++)
            cube->at[k][i] = saturate(round_shift(sums[i], MIXING_BITS));
    }
}

void dsp_init_guide_c(Dsp *dsp)
{
    dsp->fit_guide = fit_guide;
    dsp->concentrate = concentrate;
    dsp->mix = mix;
}
