#include "kernels/cpu/tubes/tube.h"

#include "kernels/cpu/tubes/guide.h"

void tube_analyse(Spectrum *out, Cube *cube, const Tube *tube, const TubeSpan *span)
{
    const Dsp *dsp = span->dsp;
    const Recipe *recipe = span->recipe;
    out->cube = cube;
    out->guide = recipe->guide ? &out->guide_cube : NULL;
    const int inverse_level = tube_noise_level(tube, span)->inverse >> tube->blocks.zoom;
    out->gain =
        (Gain){span->model, span->noise, imin(inverse_level, INVERSE_LEVEL_LIMIT), span->length};
    dsp->transform(cube, &tube->blocks, span->tables);
    if (!recipe->guide)
        return;

    TubeBlocks blocks = tube->blocks;
    for (int t = 0; t < span->length; t++)
        blocks.samples[t] = surface_at(&span->guides[t], tube->x[t], tube->y[t]);
    if (recipe->guide == GUIDE_LUMA) {
        blocks.centre = blocks.zoom = 0;
        set_backdrop(&blocks, tube->brightness << MEAN_SHIFT);
    }
    dsp->transform(&out->guide_cube, &blocks, span->tables);
    if (recipe->guide == GUIDE_LUMA)
        dsp->fit_guide(&out->guide_cube, cube, span->length);
    if (recipe->sweeps) {
        dsp->concentrate(&out->mixing, &out->guide_cube, span->length, recipe->sweeps,
                         span->tables);
        dsp->mix(cube, &out->mixing, span->length);
    }
}

void tube_synthesise(const Spectrum *spectrum, const Tube *tube, const TubeSpan *span)
{
    if (span->recipe->sweeps) {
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

    out->brightness = touches_constant_area(&tube->blocks) ? -1 : (float)tube->brightness;
    for (int band = 0; band < BANDS; band++) {
        const float scale = band_scale(band, span->length, span->shape.depth - tube->blocks.zoom);
        for (int i = 0; i < BLOCK_AREA; i++)
            out->band[band][i] = scale * (float)(int)squares[band][i];
    }
}
