#include "kernels/cpu/gain.h"

#include <math.h>
#include <string.h>

void gain_magnitudes(Magnitudes *out, const Cube *cube, int length, const NoiseTable *noise,
                     float inverse_level)
{
    memset(out->frequency, 0, sizeof(out->frequency));
    out->tube = 0;
    out->length = length;
    for (int t = 0; t < length; t++) {
        float sum = 0;
        for (int i = 0; i < BLOCK_AREA; i++) {
            const float ratio = fabsf(cube->at[t][i]) * noise->inverse_spectrum[t][i];
            const float magnitude = fmin2(ratio * inverse_level, MAGNITUDE_LIMIT);
            out->cube.at[t][i] = magnitude;
            out->excess.at[t][i] = ratio * inverse_level - magnitude;
            out->frequency[i] += t ? magnitude : 0;
            sum += magnitude;
        }
        out->plane[t] = sum;
        out->tube += sum;
    }
}

void gain_inputs(float out[GAIN_INPUTS][BLOCK_AREA], const Magnitudes *magnitudes, int t)
{
    const float(*a)[BLOCK_AREA] = magnitudes->cube.at;
    const int length = magnitudes->length;
    for (int v = 0; v < BLOCK; v++) {
        const int row = v * BLOCK;
        const int up = mirror(v - 1, BLOCK) * BLOCK, down = mirror(v + 1, BLOCK) * BLOCK;
        for (int u = 0; u < BLOCK; u++) {
            const int i = row + u, left = mirror(u - 1, BLOCK), right = mirror(u + 1, BLOCK);
            out[INPUT_OWN][i] = a[t][i];
            out[INPUT_AROUND][i] =
                a[t][row + left] + a[t][row + right] + a[t][up + u] + a[t][down + u];
            out[INPUT_ALONG][i] =
                length > 1 ? a[mirror(t - 1, length)][i] + a[mirror(t + 1, length)][i] : 0;
            out[INPUT_STILL][i] =
                t ? a[0][i]
                  : a[0][up + left] + a[0][up + right] + a[0][down + left] + a[0][down + right];
            out[INPUT_FREQUENCY][i] = magnitudes->frequency[i];
            out[INPUT_PLANE][i] = magnitudes->plane[t];
            out[INPUT_TUBE][i] = magnitudes->tube;
            out[INPUT_DIAGONAL][i] = (float)(u + v);
            out[INPUT_AXIS][i] = (float)imin(imin(u, v), 2);
            out[INPUT_TIME][i] = (float)t;
            out[INPUT_BIAS][i] = 1;
        }
    }
}

void gain_evaluate(float out[BLOCK_AREA], float units[GAIN_UNITS][BLOCK_AREA],
                   const float weight[GAIN_UNITS][GAIN_INPUTS],
                   float inputs[GAIN_INPUTS][BLOCK_AREA], const float excess[BLOCK_AREA])
{
    float z[BLOCK_AREA] = {0};
    for (int unit = 0; unit < GAIN_UNITS; unit++) {
        float sum[BLOCK_AREA] = {0};
        for (int input = 0; input < GAIN_INPUTS; input++)
            for (int i = 0; i < BLOCK_AREA; i++)
                sum[i] += weight[unit][input] * inputs[input][i];
        for (int i = 0; i < BLOCK_AREA; i++)
            z[i] += unit ? gain_unit_sign(unit) * fmax2(sum[i], 0) : sum[i];
        memcpy(units[unit], sum, sizeof(sum));
    }
    for (int i = 0; i < BLOCK_AREA; i++)
        out[i] = fclip(z[i] + EXCESS_WEIGHT * excess[i], 0, 1);
}

static float isolate_noise(Cube *cube, int length, const GainModel *model, const NoiseTable *noise,
                           float inverse_level)
{
    Magnitudes magnitudes;
    gain_magnitudes(&magnitudes, cube, length, noise, inverse_level);

    float kept = 0;
    for (int t = 0; t < length; t++) {
        float inputs[GAIN_INPUTS][BLOCK_AREA], units[GAIN_UNITS][BLOCK_AREA], z[BLOCK_AREA];
        gain_inputs(inputs, &magnitudes, t);
        gain_evaluate(z, units, model->weight[t > 0], inputs, magnitudes.excess.at[t]);
        if (t == 0)
            z[0] = 1; /* the tube's mean is never changed */
        for (int i = 0; i < BLOCK_AREA; i++) {
            const float gain = gain_curve(z[i]);
            cube->at[t][i] *= 1 - gain;
            kept += gain * gain;
        }
    }
    return kept;
}

void dsp_init_gain_c(Dsp *dsp)
{
    dsp->isolate_noise = isolate_noise;
}
