#include "tests/support/dsp_cases.h"

#include <string.h>

#include "kernels/cpu/tubes/aggregate.h"
#include "src/denoise/noise/trained_gain.h"
#include "tests/support/video.h"

#define STRIDE ((ptrdiff_t)sizeof(uint16_t) * CASE_WIDTH)

/* Extreme samples are black or have every bit set, which is out of range for most depths. */
static void fill_samples(DspInput *in, Random *random, bool extreme)
{
    const int depth = in->blocks.depth, bright = random_int(random, 0, 4);
    const int swing = (1 << random_int(random, depth - 7, depth - 1)) - 1;
    for (int y = 0; y < CASE_ROWS; y++)
        for (int x = 0; x < STRIDE / element_size(sample_element(depth)); x++)
            row_store(in->samples[y], sample_element(depth), x,
                      extreme ? UINT16_MAX * (random_int(random, 0, 3) < bright)
                              : (1 << depth >> 1) + random_int(random, -swing, swing));
}

/* Black and white blocks in turn have the most energy that a tube can. */
static void place_blocks(TubeBlocks *blocks, DspInput *in, Random *random, bool flashing)
{
    for (int t = 0; t < TUBE_MAX; t++) {
        const int row = flashing ? t % 2 * BLOCK : t;
        blocks->samples[t] = &in->samples[row][random_int(random, 0, CASE_WIDTH - BLOCK - 1)];
        blocks->shift_x[t] = random_int(random, 0, BASIS_SHIFTS - 1);
        blocks->shift_y[t] = random_int(random, 0, BASIS_SHIFTS - 1);
    }
    for (int y = 0; flashing && y < 2 * BLOCK; y++)
        memset(in->samples[y], y < BLOCK ? 0 : 255, STRIDE);
}

static void fill_sums(DspOutput *start, Random *random, bool extreme)
{
    for (int i = 0; i < BLOCK * CASE_WIDTH; i++) {
        const int weight = !extreme                   ? random_int(random, 1, 2000)
                           : random_int(random, 0, 1) ? random_int(random, 1, 2)
                                                      : WEIGHT_FULL - random_int(random, 1, 90);
        const int limit = weight * (extreme ? (INT16_MAX + 1) / SHARE_ONE : 2);
        start->sums[i / CASE_WIDTH][i % CASE_WIDTH] =
            (uint32_t)((weight << WEIGHT_SHIFT) + random_int(random, -limit, limit));
    }
}

static void fill_noise(NoiseTable *noise, ModelName model, int length, Random *random, bool extreme)
{
    for (int i = 0; i < TUBE_MAX * BLOCK_AREA; i++)
        noise->inverse_spectrum[i / BLOCK_AREA][i % BLOCK_AREA] =
            random_int(random, INVERSE_SPECTRUM_ONE, extreme ? UINT16_MAX >> i % 9 : 300);
    NoiseModel facts;
    noise_white(&facts, extreme ? (float)random_int(random, 1, 40) : 6, model == MODEL_CHROMA);
    for (int i = 0; extreme && i < POWERS; i++)
        facts.picture[i / CLASSES][i % CLASSES] = (float)random_int(random, -100, 300) / 100;
    gain_fit(noise, &trained_gains[model], &facts, length);
}

void dsp_input_init(DspInput *in, int seed)
{
    Random random = random_seeded(seed);
    const bool extreme = seed & 1;
    memset(in, 0, sizeof(*in));
    tables_init(&in->tables);
    in->width = seed ? random_int(&random, 1, CASE_WIDTH - BLOCK) : CASE_WIDTH - BLOCK;
    in->right = random_int(&random, 0, 15);
    in->down = random_int(&random, 0, 15);
    in->amount = seed % 3 ? random_int(&random, 0, AMOUNT_ALL) : AMOUNT_ALL;
    in->sweeps = 1 + seed / 4 % 2;
    in->blocks = (TubeBlocks){
        .stride = STRIDE,
        .depth = seed % 4 < 2 ? 8 : random_int(&random, 9, 16),
        .length = seed ? 1 << random_int(&random, 0, TUBE_KINDS - 1) : 8,
        .backdrop = random_int(&random, -MEAN_GRAY, MEAN_GRAY - 1) / (extreme ? 1 : 64),
    };
    if (in->blocks.depth > 8 && extreme) {
        in->blocks.zoom = random_int(&random, 0, MAX_ZOOM);
        in->blocks.centre = random_int(&random, INT16_MIN, INT16_MAX);
    }
    fill_samples(in, &random, extreme && seed % 8 != 7);
    fill_sums(&in->start, &random, extreme);
    fill_noise(&in->plain_noise, seed ? random_int(&random, MODEL_QUICK, MODEL_LUMA) : MODEL_LUMA,
               in->blocks.length, &random, extreme);
    fill_noise(&in->guided_noise,
               seed ? random_int(&random, MODEL_CHROMA, MODELS - 1) : MODEL_PILOT,
               in->blocks.length, &random, extreme);
    in->inverse_level =
        random_int(&random, 1, INVERSE_LEVEL_LIMIT >> random_int(&random, extreme ? 0 : 4, 10));
    in->weight = random_int(&random, 0, SHARE_ONE - 1);
    shares_fill(&in->start.shares, random_int(&random, 0, SHARE_ONE - 1), &in->tables);

    Dsp dsp;
    dsp_init(&dsp, 0);
    place_blocks(&in->blocks, in, &random, seed % 10 == 9);
    dsp.transform(&in->start.guide, &in->blocks, &in->tables);
    dsp.load_template(&in->start.template, in->blocks.samples[1], STRIDE, in->blocks.depth);
    Cube turned = in->start.guide;
    dsp.concentrate(&in->start.mixing, &turned, in->blocks.length, 1, &in->tables);
    place_blocks(&in->blocks, in, &random, seed % 10 == 9);
    dsp.transform(&in->start.cube, &in->blocks, &in->tables);
}

static void cell_means(const Dsp *dsp, const DspInput *in, DspOutput *out)
{
    dsp->cell_means(out->row, in->samples, STRIDE, in->blocks.depth, in->width / BLOCK);
}

static void load_template(const Dsp *dsp, const DspInput *in, DspOutput *out)
{
    dsp->load_template(&out->template, in->blocks.samples[0], STRIDE, in->blocks.depth);
}

static void compare(const Dsp *dsp, const DspInput *in, DspOutput *out)
{
    dsp->compare(&out->comparison, &in->start.template, in->blocks.samples[0], STRIDE,
                 in->blocks.depth, in->right, in->down);
}

static void sample_range(const Dsp *dsp, const DspInput *in, DspOutput *out)
{
    out->range = dsp->sample_range(&in->blocks);
}

static void transform(const Dsp *dsp, const DspInput *in, DspOutput *out)
{
    dsp->transform(&out->guide, &in->blocks, &in->tables);
}

static void invert(const Dsp *dsp, const DspInput *in, DspOutput *out)
{
    dsp->invert(&out->cube, &in->blocks, &in->tables);
}

static void fit_guide(const Dsp *dsp, const DspInput *in, DspOutput *out)
{
    dsp->fit_guide(&out->guide, &in->start.cube, in->blocks.length);
}

static void concentrate(const Dsp *dsp, const DspInput *in, DspOutput *out)
{
    out->guide = in->start.guide; /* or a second call would find nothing to turn */
    dsp->concentrate(&out->mixing, &out->guide, in->blocks.length, in->sweeps, &in->tables);
}

static void mix(const Dsp *dsp, const DspInput *in, DspOutput *out)
{
    dsp->mix(&out->cube, &in->start.mixing, in->blocks.length);
}

static void sum_magnitudes(const Dsp *dsp, const DspInput *in, DspOutput *out)
{
    const Gain gain = {&in->plain_noise, in->inverse_level, in->blocks.length};
    out->kept = dsp->sum_magnitudes(&out->cube, &gain, in->blocks.length - 1);
}

static void isolate_noise(const Dsp *dsp, const DspInput *in, DspOutput *out)
{
    const Gain gain = {&in->plain_noise, in->inverse_level, in->blocks.length};
    out->kept = dsp->isolate_noise(&out->cube, NULL, &gain);
}

static void isolate_guided(const Dsp *dsp, const DspInput *in, DspOutput *out)
{
    const Gain gain = {&in->guided_noise, in->inverse_level, in->blocks.length};
    out->kept = dsp->isolate_noise(&out->cube, &in->start.guide, &gain);
}

static void share(const Dsp *dsp, const DspInput *in, DspOutput *out)
{
    dsp->share(&out->shares, in->weight, &in->tables);
}

static void accumulate(const Dsp *dsp, const DspInput *in, DspOutput *out)
{
    dsp->accumulate(&out->sums[0][in->width], CASE_WIDTH, in->start.cube.at[0], &in->start.shares);
}

static void resolve_row(const Dsp *dsp, const DspInput *in, DspOutput *out)
{
    memcpy(out->sums[0], in->start.sums[0], sizeof(out->sums[0])); /* no holes */
    dsp->resolve_row(out->row, in->samples, out->sums[0], in->width, in->blocks.depth, in->amount);
}

// clang-format off
#define CASE(name) {#name, offsetof(Dsp, name), name}
// clang-format on

const DspCase dsp_cases[] = {
    CASE(cell_means),    CASE(load_template),
    CASE(compare),       CASE(sample_range),
    CASE(transform),     CASE(invert),
    CASE(fit_guide),     CASE(concentrate),
    CASE(mix),           CASE(sum_magnitudes),
    CASE(isolate_noise), {"isolate_guided", offsetof(Dsp, isolate_noise), isolate_guided},
    CASE(share),         CASE(accumulate),
    CASE(resolve_row),
};
const int dsp_case_count = COUNT_OF(dsp_cases);

_Static_assert(COUNT_OF(dsp_cases) == sizeof(Dsp) / sizeof(void (*)(void)) + 1,
               "a routine has no case; isolate_noise has two");
