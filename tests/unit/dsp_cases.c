#include "tests/unit/dsp_cases.h"

#include "base/common.h"
#include "kernels/cpu/aggregate.h"
#include "tests/unit/video.h"

#define STRIDE ((ptrdiff_t)sizeof(uint16_t) * CASE_WIDTH)

static void fill_bytes(void *to, size_t size, Random *random, bool extreme)
{
    const int bright = random_int(random, 0, 4);
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)to)[i] =
            extreme ? 255 * (random_int(random, 0, 3) < bright) : random_int(random, 0, 255);
}

static void fill_sums(DspOutput *start, Random *random, bool extreme)
{
    for (int i = 0; i < BLOCK * CASE_WIDTH; i++) {
        const int weight = !extreme ? random_int(random, 1, 8000)
                           : random_int(random, 0, 1)
                               ? random_int(random, 0, 1)
                               : WEIGHT_SUM_LIMIT + random_int(random, -1, 1);
        const int removed = random_int(random, -(int)REMOVED_LIMIT, (int)REMOVED_LIMIT);
        start->exact.sums[i / CASE_WIDTH][i % CASE_WIDTH] = (Accumulator){
            (uint32_t)removed * weight + random_int(random, 0, weight),
            weight,
        };
    }
}

void dsp_input_init(DspInput *in, int seed)
{
    Random random = random_seeded(seed);
    const bool extreme = seed & 1;
    tables_init(&in->tables);
    in->width = seed ? random_int(&random, 1, CASE_WIDTH - 8) : CASE_WIDTH - 8;
    in->depth = seed % 4 < 2 ? 8 : random_int(&random, 9, 16);
    in->weight = tube_weight((float)(1 << random_int(&random, 0, 9)));
    fill_bytes(in->samples, sizeof(in->samples), &random, extreme);
    fill_bytes(&in->start.exact, sizeof(in->start.exact), &random, extreme);
    fill_sums(&in->start, &random, extreme);

    in->blocks = (TubeBlocks){
        .stride = STRIDE,
        .element = sample_element(in->depth),
        .length = seed ? 1 << random_int(&random, 0, TUBE_KINDS - 1) : TUBE_MAX,
    };
    in->start.weight = 0;
    for (int t = 0; t < TUBE_MAX; t++) {
        in->blocks.samples[t] = &in->samples[t][random_int(&random, 0, CASE_WIDTH - BLOCK)];
        in->blocks.shift_x[t] = random_int(&random, 0, BASIS_SHIFTS - 1);
        in->blocks.shift_y[t] = random_int(&random, 0, BASIS_SHIFTS - 1);
        for (int i = 0; i < BLOCK_AREA; i++) {
            const double size = extreme ? 1 << random_int(&random, 0, 16) : 8;
            in->start.cube.at[t][i] = (float)(size * random_normal(&random));
            in->noise.inverse_spectrum[t][i] = (float)random_int(&random, 5, 20) / 10;
        }
    }
}

static void transform(const Dsp *dsp, const DspInput *in, DspOutput *out)
{
    dsp->transform(&out->cube, &in->blocks, &in->tables);
}

static void isolate_noise(const Dsp *dsp, const DspInput *in, DspOutput *out)
{
    const int length = in->blocks.length;
    out->cube = in->start.cube; /* shrinking it again and again would end in denormals */
    out->weight =
        dsp->isolate_noise(&out->cube, length, &gain_models[tube_kind(length)], &in->noise, 0.2f);
}

static void invert(const Dsp *dsp, const DspInput *in, DspOutput *out)
{
    dsp->invert(&out->cube, &in->blocks, &in->tables);
}

static void accumulate(const Dsp *dsp, const DspInput *in, DspOutput *out)
{
    dsp->accumulate(&out->exact.sums[0][in->width], sizeof(out->exact.sums[0]),
                    in->start.cube.at[0], removed_scale(in->depth), in->weight, &in->tables);
}

static void resolve_row(const Dsp *dsp, const DspInput *in, DspOutput *out)
{
    dsp->resolve_row(out->exact.row, out->exact.sums[0], in->width, in->depth);
}

// clang-format off
#define CASE(name) {#name, offsetof(Dsp, name), name}
// clang-format on

const DspCase dsp_cases[] = {
    CASE(transform), CASE(isolate_noise), CASE(invert), CASE(accumulate), CASE(resolve_row),
};
const int dsp_case_count = COUNT_OF(dsp_cases);

_Static_assert(COUNT_OF(dsp_cases) == sizeof(Dsp) / sizeof(void (*)(void)),
               "a routine has no case");
