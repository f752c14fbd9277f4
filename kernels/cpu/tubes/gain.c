#include "kernels/cpu/tubes/gain.h"

#include <string.h>

#include "kernels/cpu/fixed.h"

/* The means of the neighbours at (u -+ 1, v -+ 1), or else at (u -+ 1, v) and (u, v -+ 1). */
static void neighbours(int16_t *restrict out, const int16_t plane[BLOCK_AREA], int diagonal)
{
    int16_t beside[BLOCK_AREA];
    for (int row = 0; row < BLOCK_AREA; row += BLOCK)
        for (int u = 0; u < BLOCK; u++)
            beside[row + u] =
                (int16_t)(plane[row + mirror(u - 1, BLOCK)] + plane[row + mirror(u + 1, BLOCK)]);
    const int16_t *rows = diagonal ? beside : plane;
    for (int v = 0; v < BLOCK; v++) {
        const int up = mirror(v - 1, BLOCK) * BLOCK, down = mirror(v + 1, BLOCK) * BLOCK;
        for (int u = 0, i = v * BLOCK; u < BLOCK; u++, i++)
            out[i] = (int16_t)((rows[up + u] + rows[down + u] + (diagonal ? 0 : beside[i])) >> 2);
    }
}

/* The inputs that a cube and its guide both have, from these indices on. */
static void describe(GainInputs *out, int local, int broad, const Cube *cube, const Gain *gain,
                     int inverse_level)
{
    int16_t moving[BLOCK_AREA] = {0};
    int tube = 0;
    for (int t = 0; t < gain->length; t++) {
        int16_t *own = out->local[t][local + INPUT_OWN];
        magnitudes(own, cube->at[t], gain->noise->inverse_spectrum[t], inverse_level);
        neighbours(out->local[t][local + INPUT_AROUND], own, 0);
        int plane = 0;
        for (int i = 0; i < BLOCK_AREA; i++) {
            plane += own[i];
            moving[i] = (int16_t)(moving[i] + (t ? own[i] : 0));
        }
        out->broad[t][broad + BROAD_PLANE] = (int16_t)(4 * plane);
        tube += 4 * plane;
    }
    for (int i = 0; i < BLOCK_AREA; i++)
        moving[i] = times(moving[i], moving_share(gain->length));

    const int16_t *still = out->local[0][local + INPUT_OWN];
    neighbours(out->local[0][local + INPUT_STILL], still, 1);
    for (int t = 0; t < gain->length; t++) {
        if (t)
            memcpy(out->local[t][local + INPUT_STILL], still, sizeof(moving));
        memcpy(out->local[t][local + INPUT_FREQUENCY], moving, sizeof(moving));
        out->broad[t][broad + BROAD_TUBE] = (int16_t)(tube / gain->length);
    }
}

void gain_inputs(GainInputs *out, const Cube *cube, const Cube *guide, const Gain *gain)
{
    describe(out, 0, 0, cube, gain, gain->inverse_level);
    if (!guide)
        return;
    describe(out, INPUT_GUIDE, BROAD_GUIDE, guide, gain, 2 * gain->inverse_level);
    for (int t = 0; t < gain->length; t++) {
        const int earlier = mirror(t - 1, gain->length), later = mirror(t + 1, gain->length);
        int16_t surprise[BLOCK_AREA];
        for (int i = 0; i < BLOCK_AREA; i++) {
            surprise[i] = saturate(cube->at[t][i] - guide->at[t][i]);
            out->local[t][INPUT_ALONG][i] =
                (int16_t)((out->local[earlier][INPUT_OWN][i] + out->local[later][INPUT_OWN][i]) >>
                          1);
        }
        magnitudes(out->local[t][INPUT_SURPRISE], surprise, gain->noise->inverse_spectrum[t],
                   gain->inverse_level);
    }
}

/* One unit's sums for temporal plane t. */
static void weigh(int16_t *restrict out, const GainUnit *unit, const GainInputs *in, int t,
                  int guided)
{
    int shared = unit->time[t];
    for (int input = 0; input < (guided ? BROAD_INPUTS : BROAD_GUIDE); input++)
        shared += times(in->broad[t][input], unit->broad[input]);
    for (int i = 0; i < BLOCK_AREA; i++)
        out[i] = (int16_t)(shared + unit->position[i]);
    for (int input = 0; input < (guided ? LOCAL_INPUTS : INPUT_GUIDE); input++)
        for (int i = 0; i < BLOCK_AREA; i++)
            out[i] = (int16_t)(out[i] + unit->local[input] * in->local[t][input][i]);
}

static int isolate_noise(Cube *cube, const Cube *guide, const Gain *gain)
{
    GainInputs in;
    gain_inputs(&in, cube, guide, gain);

    int kept = 0;
    for (int t = 0; t < gain->length; t++) {
        const GainUnit *units = gain->noise->unit[t ? SET_MOVING : SET_STILL];
        int16_t gains[BLOCK_AREA] = {0}, trusts[BLOCK_AREA] = {0}, sums[BLOCK_AREA];
        for (int u = 0; u < gain->noise->units; u++) {
            weigh(sums, &units[u], &in, t, guide != NULL);
            for (int i = 0; i < BLOCK_AREA; i++) {
                const int16_t active = (int16_t)imax(sums[i], u ? 0 : INT16_MIN);
                gains[i] = (int16_t)(gains[i] + times(active, units[u].to_gain));
                trusts[i] = (int16_t)(trusts[i] + times(active, units[u].to_trust));
            }
        }
        for (int i = 0; guide && i < BLOCK_AREA; i++) {
            const int trust = iclip(trusts[i], -GAIN_LIMIT, GAIN_LIMIT) * (1 << (15 - GAIN_BITS));
            cube->at[t][i] = saturate(cube->at[t][i] - times(guide->at[t][i], (int16_t)trust));
        }
        for (int i = 0; i < BLOCK_AREA; i++) {
            const int share =
                gain_is_forced(&in, t, i, guide) ? GAIN_LIMIT : iclip(gains[i], 0, GAIN_LIMIT);
            cube->at[t][i] =
                times(cube->at[t][i], (int16_t)((GAIN_LIMIT - share) << (15 - GAIN_BITS)));
            kept += share * share;
        }
    }
    return kept;
}

static int sum_magnitudes(const Cube *cube, const Gain *gain, int t)
{
    int16_t sizes[BLOCK_AREA], sum = 0;
    magnitudes(sizes, cube->at[t], gain->noise->inverse_spectrum[t], gain->inverse_level);
    for (int i = 0; i < BLOCK_AREA; i++)
        sum = (int16_t)(sum + sizes[i]);
    return sum;
}

void dsp_init_gain_c(Dsp *dsp)
{
    dsp->sum_magnitudes = sum_magnitudes;
    dsp->isolate_noise = isolate_noise;
}
