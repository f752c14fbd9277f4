#include "kernels/cpu/tubes/tube.h"

#include <string.h>

#include "kernels/cpu/fixed.h"
#include "kernels/cpu/tubes/gain.h"
#include "kernels/cpu/tubes/guide.h"

/* The map is coarse, and a clean tube may lie in a noisy cell of it. */
static int own_inverse_level(const Cube *cube, const Tube *tube, const TubeSpan *span)
{
    const NoiseTable *noise = span->noise;
    const int last = span->length - 1;
    const int inverse =
        imin(tube_noise_level(tube, span)->inverse >> tube->blocks.zoom, INVERSE_LEVEL_LIMIT);
    const int sum = span->dsp->sum_magnitudes(cube, &(Gain){noise, inverse, span->length}, last);
    const int share = noise->least_share + (sum * noise->share_slope >> SHARE_BITS);
    return share >= SHARE_ALL ? inverse : imin(inverse * SHARE_ALL / share, INVERSE_LEVEL_LIMIT);
}

static void transform_guide(Cube *out, const Tube *tube, const TubeSpan *span)
{
    TubeBlocks blocks = tube->blocks;
    for (int t = 0; t < span->length; t++)
        blocks.samples[t] = surface_at(&span->guides[t], tube->x[t], tube->y[t]);
    if (span->recipe->guide == GUIDE_LUMA)
        blocks.centre = blocks.zoom = blocks.backdrop = 0;
    span->dsp->transform(out, &blocks, span->tables);
}

/* Where it hardly does, there is nothing to fit the transform along time to. */
static bool pilot_changes(const Spectrum *spectrum, const TubeSpan *span)
{
    return span->length > 2 &&
           span->dsp->sum_magnitudes(spectrum->guide, &spectrum->gain, 1) +
                   span->dsp->sum_magnitudes(spectrum->guide, &spectrum->gain, 2) >=
               TURN_LEAST_CHANGE;
}

void tube_analyse(Spectrum *out, Cube *cube, const Tube *tube, const TubeSpan *span)
{
    const Dsp *dsp = span->dsp;
    const Recipe *recipe = span->recipe;
    out->cube = cube;
    out->guide = recipe->guide ? &out->guide_cube : NULL;
    dsp->transform(cube, &tube->blocks, span->tables);
    if (recipe->guide)
        transform_guide(&out->guide_cube, tube, span);
    if (span->noise->flickers)
        tube_level_flicker(cube, recipe->guide == GUIDE_PILOT ? &out->guide_cube : NULL, tube,
                           span);
    out->gain = (Gain){span->noise, own_inverse_level(cube, tube, span), span->length};
    if (recipe->guide == GUIDE_LUMA)
        dsp->fit_guide(&out->guide_cube, cube, span->length);
    out->mixed = recipe->sweeps && pilot_changes(out, span);
    if (out->mixed) {
        dsp->concentrate(&out->mixing, &out->guide_cube, span->length, recipe->sweeps,
                         span->tables);
        dsp->mix(cube, &out->mixing, span->length);
    }
}

static void subtract_point(int16_t plane[BLOCK_AREA], int at, int height, const Tables *tables)
{
    const int16_t(*basis)[BLOCK] = tables->transposed[BASIS_UNSHIFTED];
    for (int v = 0; v < BLOCK; v++) {
        const int row = round_shift(height * basis[at / BLOCK][v], BASIS_BITS);
        for (int u = 0, i = v * BLOCK; u < BLOCK; u++, i++)
            plane[i] = (int16_t)(plane[i] - round_shift(row * basis[at % BLOCK][u], BASIS_BITS));
    }
}

/* A star is spread over all frequencies, and is under the noise in each. Only as a sample does it
 * stand out. */
static void keep_points(int16_t still[BLOCK_AREA], const Gain *gain, const TubeSpan *span)
{
    static const TubeBlocks unshifted = {
        .length = 1,
        .zoom = POINT_ZOOM,
        .shift_x = {BASIS_UNSHIFTED},
        .shift_y = {BASIS_UNSHIFTED},
    };
    Cube mean;
    memcpy(mean.at[0], still, sizeof(mean.at[0]));
    span->dsp->invert(&mean, &unshifted, span->tables);
    int16_t high = 0, low = 0;
    for (int i = 0; i < BLOCK_AREA; i++) {
        const int16_t value = mean.at[0][i]; /* with imax(), GCC makes no vector code of this */
        high = (int16_t)(value > high ? value : high);
        low = (int16_t)(value < low ? value : low);
    }
    const int level = gain->inverse_level, inverse = gain->noise->inverse_still;
    if (magnitude_of(imax(high, -low), level, inverse) <= POINT_MAGNITUDE)
        return;
    for (int i = 0; i < BLOCK_AREA; i++) {
        const int ramp = magnitude_of(mean.at[0][i], level, inverse) - POINT_MAGNITUDE;
        if (ramp > 0)
            subtract_point(still, i,
                           mean.at[0][i] * imin(ramp, 1 << POINT_RAMP_BITS) >> POINT_RAMP_BITS,
                           span->tables);
    }
}

void tube_synthesise(const Spectrum *spectrum, const Tube *tube, const TubeSpan *span)
{
    keep_points(spectrum->cube->at[0], &spectrum->gain, span);
    if (spectrum->mixed) {
        Mixing inverse;
        mixing_invert(&inverse, &spectrum->mixing);
        span->dsp->mix(spectrum->cube, &inverse, span->length);
    }
    span->dsp->invert(spectrum->cube, &tube->blocks, span->tables);
}

/* Whether one line of a block is constant in every block of the tube. */
static bool line_is_constant(const TubeBlocks *blocks, int x, int y, int step_x, int step_y)
{
    const Element element = sample_element(blocks->depth);
    for (int t = 0; t < blocks->length; t++) {
        const uint8_t *row = (const uint8_t *)blocks->samples[t] + y * blocks->stride;
        const int first = row_sample(row, element, x);
        for (int i = 1; i < BLOCK; i++)
            if (row_sample(row + blocks->stride * i * step_y, element, x + i * step_x) != first)
                return false;
    }
    return true;
}

/* A bar or a clipped area that reaches into a block covers one of its sides. */
static bool touches_constant_area(const TubeBlocks *blocks)
{
    return line_is_constant(blocks, 0, 0, 1, 0) || line_is_constant(blocks, 0, BLOCK - 1, 1, 0) ||
           line_is_constant(blocks, 0, 0, 0, 1) || line_is_constant(blocks, BLOCK - 1, 0, 0, 1);
}

static void measure_planes(NoiseSample *out, const Cube *cube, int length, float scale)
{
    memset(out->planes, 0, sizeof(out->planes));
    for (int t = 0; t < imin(length, BLOCK); t++) {
        const int16_t *plane = cube->at[t];
        unsigned all = 0, corner = 0;
        for (int i = 0; i < BLOCK_AREA; i++)
            all += plane[i] * plane[i];
        for (int v = 0; v < COARSE_SIDE; v++)
            for (int i = v * BLOCK; i < v * BLOCK + COARSE_SIDE; i++)
                corner += plane[i] * plane[i];
        out->planes[0][t] = scale * (float)(int)(corner - plane[0] * plane[0]);
        out->planes[1][t] = scale * (float)(int)(all - corner);
    }
}

void tube_measure(NoiseSample *restrict out, const Tube *tube, const TubeSpan *span)
{
    Cube cube;
    span->dsp->transform(&cube, &tube->blocks, span->tables);
    unsigned squares[BANDS][BLOCK_AREA] = {0};
    for (int t = 0; t < span->length; t++) {
        unsigned *band = squares[band_of(t, span->length)];
        for (int i = 0; i < BLOCK_AREA; i++)
            band[i] += cube.at[t][i] * cube.at[t][i];
    }

    out->brightness = touches_constant_area(&tube->blocks) ? -1 : (float)tube->level;
    const int depth = span->shape.depth - tube->blocks.zoom;
    measure_planes(out, &cube, span->length, band_scale(BAND_STILL, span->length, depth));
    for (int band = 0; band < BANDS; band++) {
        const float scale = band_scale(band, span->length, depth);
        for (int i = 0; i < BLOCK_AREA; i++)
            out->band[band][i] = scale * (float)(int)squares[band][i];
    }
}
