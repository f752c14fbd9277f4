#include "tools/train/survey.h"

#include "src/denoise/noise/classes.h"
#include "src/denoise/plan/planner.h"
#include "tools/train/floats.h"
#include "tools/train/random.h"

static void print_floats(const float *values, int count)
{
    floats_write(values, count * sizeof(float));
}

/* The means of a[i] * b[i], by band and class. */
static void print_products(const Cube *a, const Cube *b, int length)
{
    NoiseSample products = {0};
    for (int t = 0; t < length; t++) {
        const int band = band_of(t, length);
        for (int f = 0; f < BLOCK_AREA; f++)
            products.band[band][f] +=
                band_scale(band, length, 8) * (float)(a->at[t][f] * b->at[t][f]);
    }
    float means[POWERS];
    sample_powers(means, &products, length);
    print_floats(means, POWERS);
}

static void print_measured(const Tube *tube, const TubeSpan *span)
{
    NoiseSample sample;
    float means[POWERS];
    tube_measure(&sample, tube, span);
    sample_powers(means, &sample, span->length);
    print_floats(&sample.brightness, 1);
    print_floats(means, POWERS);
    for (int i = 0; i < COUNT_OF(sample.planes); i++)
        print_floats(sample.planes[i] + 1, BLOCK - 1);
}

static void print_truth(const Tube *tube, const TubeSpan *span, const avd_planes *clean, int plane)
{
    TubeBlocks blocks = tube->blocks;
    Cube noisy, error;
    span->dsp->transform(&noisy, &blocks, span->tables);
    blocks.stride = clean->stride[plane];
    for (int t = 0; t < span->length; t++)
        blocks.samples[t] =
            (uint8_t *)clean[t].data[plane] + tube->y[t] * blocks.stride + tube->x[t];
    span->dsp->transform(&error, &blocks, span->tables);
    for (int t = 0; t < span->length; t++)
        for (int f = 0; f < BLOCK_AREA; f++)
            error.at[t][f] = (int16_t)(noisy.at[t][f] - error.at[t][f]);
    print_floats(&(float){(float)tube->level}, 1);
    print_products(&noisy, &noisy, span->length);
    print_products(&noisy, &error, span->length);
    print_products(&error, &error, span->length);
}

static void print_survey(const Example *example, int plane, int first, int length)
{
    static const int limits[] = {150, 400, 800};
    CpuEngine *engine = example->engine;
    StageJob job = {.count = length};
    for (int t = 0; t < length; t++)
        job.pictures[t] = &engine->pictures[first + t];
    TubeSpan span;
    cpu_tube_span(&span,
                  &(Work){engine, &job, .pass = example_pass(example, STAGE_MEASURE, 0, plane)},
                  &plain_recipe);
    Grid grid = plan_measure_grid(&span.shape, length / 2, limits[random_below(COUNT_OF(limits))]);
    print_floats((float[]){(float)plane, (float)length, (float)grid.rows, (float)grid.columns}, 4);

    Tube tube;
    for (int i = 0; i < grid.rows * grid.columns; i++) {
        span.tracer->tubes(&tube, 1, &span, &grid, i % grid.columns, i / grid.columns);
        print_measured(&tube, &span);
    }
    grid.columns--;
    for (int i = 0; i < (grid.rows - 1) * grid.columns; i++) {
        Grid inside = grid;
        inside.x += random_below(grid.step);
        inside.y += random_below(grid.step);
        span.tracer->tubes(&tube, 1, &span, &inside, i % grid.columns, i / grid.columns);
        print_truth(&tube, &span, &example->clean.planes[first], plane);
    }
}

void survey_print(const Example *example)
{
    for (int i = 0; i < 6; i++) {
        const int length = random_below(5) ? BLOCK : 1 << random_below(3);
        print_survey(example, i < 4 ? 0 : i - 3, random_below(example->clean.frames - length + 1),
                     length);
    }
}
