/* Trains the gain on clean clips, and prints kernels/weights.c. */
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/common.h"
#include "tools/train/crop.h"

#define NOISES_PER_CLIP 10
#define STEPS           2500
#define CROPS_PER_STEP  2
#define RATE            0.012f

/* The optimiser sees (input - centre) / spread, which makes one rate suit all weights. */
typedef struct Scaling {
    float centre[GAIN_INPUTS], spread[GAIN_INPUTS];
} Scaling;

typedef struct Adam {
    GainModel value, mean, square;
} Adam;

static Scaling scaling_for(int length)
{
    const float terms[] = {
        1, 4, 2, 1, (float)imax(length - 1, 1), BLOCK_AREA, (float)(BLOCK_AREA * length)};
    const float spreads[] = {2, 1, 1, 2, 1, 0.5f, 0.5f};
    Scaling scaling = {
        .centre = {[INPUT_DIAGONAL] = 7, [INPUT_AXIS] = 1, [INPUT_TIME] = (float)length / 2},
        .spread = {[INPUT_DIAGONAL] = 7, [INPUT_AXIS] = 1, [INPUT_TIME] = 4, [INPUT_BIAS] = 1},
    };
    for (int input = 0; input <= INPUT_TUBE; input++) {
        scaling.centre[input] = 0.8f * terms[input]; /* the mean magnitude of pure noise */
        scaling.spread[input] = spreads[input] * terms[input];
    }
    return scaling;
}

static void start(GainModel *scaled)
{
    for (int set = 0; set < 2; set++) {
        for (int unit = 1; unit < GAIN_UNITS; unit++)
            for (int input = 0; input < GAIN_INPUTS; input++)
                scaled->weight[set][unit][input] = random_between(-0.1f, 0.1f);
        scaled->weight[set][0][INPUT_OWN] = 0.3f;
        scaled->weight[set][0][INPUT_AROUND] = 0.15f;
        scaled->weight[set][0][INPUT_BIAS] = set ? 0.1f : 0.25f;
    }
}

static GainModel unscale(const GainModel *scaled, const Scaling *scaling)
{
    GainModel model = *scaled;
    for (int i = 0; i < 2 * GAIN_UNITS; i++) {
        float *weight = model.weight[i / GAIN_UNITS][i % GAIN_UNITS];
        for (int input = 0; input < INPUT_BIAS; input++) {
            weight[input] /= scaling->spread[input];
            weight[INPUT_BIAS] -= weight[input] * scaling->centre[input];
        }
    }
    return model;
}

static void descend(Adam *adam, const GainModel *gradient, const Scaling *scaling, int step)
{
    const float rate = RATE * fmin2((float)step / 50, 1 - (float)step / STEPS);
    for (int i = 0; i < 2 * GAIN_UNITS; i++) {
        const int set = i / GAIN_UNITS, unit = i % GAIN_UNITS;
        const float *slopes = gradient->weight[set][unit];
        float *mean = adam->mean.weight[set][unit], *square = adam->square.weight[set][unit];
        for (int input = 0; input < GAIN_INPUTS; input++) {
            const float slope = (slopes[input] - slopes[INPUT_BIAS] * scaling->centre[input]) /
                                scaling->spread[input];
            mean[input] += 0.1f * (slope - mean[input]);
            square[input] += 0.01f * (slope * slope - square[input]);
            adam->value.weight[set][unit][input] -=
                rate * mean[input] / (sqrtf(square[input]) + 1e-9f);
        }
    }
}

static GainModel train(const NoisyClip *clips, int count, int kind)
{
    const Scaling scaling = scaling_for(1 << kind);
    Adam adam = {0};
    start(&adam.value);
    float gained = 0;
    for (int step = 1; step <= STEPS; step++) {
        const GainModel model = unscale(&adam.value, &scaling);
        GainModel gradient = {0};
        for (int i = 0; i < CROPS_PER_STEP; i++) {
            const NoisyClip *clip = &clips[random_below(count)];
            const int plane = random_below(5) ? 0 : 1 + random_below(2);
            gained += crop_learn(&gradient, &model, clip, plane, kind);
        }
        descend(&adam, &gradient, &scaling, step);
        if (step % 500 == 0) {
            warnx("tubes of %d, step %d: %.2f dB gained", 1 << kind, step,
                  gained / (500 * CROPS_PER_STEP));
            gained = 0;
        }
    }
    return unscale(&adam.value, &scaling);
}

static void print_model(const GainModel *model, int kind)
{
    printf("    /* tubes of %d */\n    {{\n", 1 << kind);
    for (int set = 0; set < 2; set++) {
        printf("        {\n");
        for (int unit = 0; unit < GAIN_UNITS; unit++) {
            for (int input = 0; input < GAIN_INPUTS; input++)
                printf("%s% .4ef",
                       !input       ? "            {"
                       : input == 6 ? ",\n             "
                                    : ", ",
                       model->weight[set][unit][input]);
            printf("},\n");
        }
        printf("        },\n");
    }
    printf("    }},\n");
}

int main(int argc, char **argv)
{
    if (argc < 2 || argv[1][0] == '-')
        errx(2, "usage: %s CLEAN.y4m... >kernels/weights.c", argv[0]);
    Host host = {.reason = &(Reason){""}, .threads = 1, .cpu_features = cpu_features()};
    Processor *processor;
    if (pool_create(&host.pool, 1) || backend_cpu.open(&backend_cpu, &processor, &host, 0))
        errx(1, "cannot start the CPU back end");

    const int count = (argc - 1) * NOISES_PER_CLIP;
    Clip *clean = allocate((argc - 1) * sizeof(Clip));
    NoisyClip *noisy = allocate(count * sizeof(NoisyClip));
    for (int i = 0; i < count; i++) {
        if (i % NOISES_PER_CLIP == 0)
            clip_read(&clean[i / NOISES_PER_CLIP], argv[1 + i / NOISES_PER_CLIP]);
        clip_degrade(&noisy[i], &clean[i / NOISES_PER_CLIP], processor);
    }

    printf("/* Generated by tools/train; see docs/filter.md. Do not edit. */\n"
           "#include \"kernels/tables.h\"\n\n"
           "// clang-format off\n"
           "const GainModel gain_models[TUBE_KINDS] = {\n");
    for (int kind = 0; kind < TUBE_KINDS; kind++) {
        const GainModel model = train(noisy, count, kind);
        print_model(&model, kind);
    }
    printf("};\n// clang-format on\n");
    if (fflush(stdout) || ferror(stdout))
        err(1, "standard output");
    return 0;
}
