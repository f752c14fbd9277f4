#include "tools/train/clips.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "src/denoise/planner.h"

#define BLUR_RADIUS 3

typedef struct NoiseRecipe {
    float sigma;
    float blur;   /* the width of its correlation in space */
    float linger; /* its correlation from frame to frame */
    float slope;  /* how much stronger it is in the shadows */
} NoiseRecipe;

void *allocate(size_t size)
{
    void *memory = aligned_alloc(CACHE_LINE, align_up(size, CACHE_LINE));
    if (!memory)
        errx(1, "out of memory");
    return memset(memory, 0, size);
}

float random_between(float low, float high)
{
    static unsigned short state[3] = {1, 2, 3};
    return low + (high - low) * (float)erand48(state);
}

int random_below(int count)
{
    return imin((int)random_between(0, (float)count), count - 1);
}

static float random_normal(void)
{
    return sqrtf(-2 * logf(random_between(1, 1e-7f))) * cosf(random_between(0, 2 * (float)M_PI));
}

static int header_number(const char *header, const char *key)
{
    const char *field = strstr(header, key);
    return field ? (int)strtol(field + strlen(key), NULL, 10) : 0;
}

void clip_read(Clip *clip, const char *path)
{
    char line[256];
    FILE *file = fopen(path, "rb");
    if (!file || !fgets(line, sizeof(line), file))
        err(1, "%s", path);
    *clip = (Clip){.width = header_number(line, " W"), .height = header_number(line, " H")};
    if (clip->width < 128 || clip->height < 128 || clip->width > 8192 || clip->height > 8192 ||
        (clip->width | clip->height) & 1 || !strstr(line, " C420") || strstr(line, " C420p1"))
        errx(1, "%s: not 8-bit 4:2:0 y4m with even sides of 128 to 8192", path);

    for (; clip->frames < CLIP_FRAMES && fgets(line, sizeof(line), file); clip->frames++) {
        for (int p = 0; p < MAX_PLANES; p++) {
            const size_t size = (size_t)clip->width * clip->height / (p ? 4 : 1);
            if (fread(clip->planes[clip->frames][p] = allocate(size), size, 1, file) != 1)
                errx(1, "%s: cut short", path);
        }
    }
    if (fclose(file) || clip->frames < TUBE_MAX)
        errx(1, "%s: fewer than %d frames", path, TUBE_MAX);
}

static NoiseRecipe random_recipe(void)
{
    NoiseRecipe recipe = {.sigma = expf(random_between(logf(3), logf(30)))};
    if (random_below(2)) {
        recipe.sigma *= 0.6f;
        recipe.blur = random_between(0.4f, 0.8f);
        recipe.linger = random_below(3) ? 0 : random_between(0.2f, 0.7f);
        recipe.slope = random_between(0, 1.1f);
    }
    return recipe;
}

static void blur_taps(float taps[2 * BLUR_RADIUS + 1], float blur)
{
    float energy = 0;
    for (int i = -BLUR_RADIUS; i <= BLUR_RADIUS; i++) {
        const float tap = blur > 0 ? expf(-0.5f * (float)(i * i) / (blur * blur)) : (float)!i;
        taps[i + BLUR_RADIUS] = tap;
        energy += tap * tap;
    }
    for (int i = 0; i <= 2 * BLUR_RADIUS; i++)
        taps[i] /= sqrtf(energy);
}

/* Treats the plane as one long ring, which is as good as any other edge rule for noise. */
static void convolve(float *out, const float *in, int size, int step, const float *taps)
{
    for (int i = 0; i < size; i++) {
        out[i] = 0;
        for (int k = 0; k <= 2 * BLUR_RADIUS; k++)
            out[i] += taps[k] * in[i + k * step - (i + k * step < size ? 0 : size)];
    }
}

static float recipe_level(const NoiseRecipe *recipe, float brightness)
{
    return recipe->sigma * (1 + recipe->slope * (0.5f - brightness / BRIGHTNESS_RANGE));
}

static Picture *picture_of(const NoisyClip *noisy, int frame)
{
    return &noisy->engine->pictures[frame].base;
}

static void add_noise(const NoisyClip *noisy, int plane, const NoiseRecipe *recipe)
{
    const PlaneShape *shape = &noisy->plan.shapes[plane];
    const int size = shape->width * shape->height;
    float *noise = allocate(3 * sizeof(float) * size), *fresh = noise + size, *half = fresh + size;
    float taps[2 * BLUR_RADIUS + 1];
    blur_taps(taps, recipe->blur);

    for (int frame = 0; frame < noisy->clean->frames; frame++) {
        for (int i = 0; i < size; i++)
            fresh[i] = random_normal();
        convolve(half, fresh, size, 1, taps);
        convolve(fresh, half, size, shape->width, taps);
        const float linger = frame ? recipe->linger : 0;
        uint8_t *const *clean = noisy->clean->planes[frame];
        for (int i = 0; i < size; i++) {
            const int x = i % shape->width, y = i / shape->width;
            const uint8_t luma = clean[0][(y * noisy->clean->width + x) << shape->shift_x];
            noise[i] = linger * noise[i] + sqrtf(1 - linger * linger) * fresh[i];
            const long added = lrintf(noise[i] * recipe_level(recipe, luma));
            *(uint8_t *)surface_at(&picture_of(noisy, frame)->planes[plane], x, y) =
                iclip(clean[plane][i] + (int)added, 0, 255);
        }
    }
    free(noise);
}

/* The variance that noise with these correlations by distance has along one basis function. */
static float project(const float *basis, int length, const float *correlation)
{
    float variance = 0;
    for (int i = 0; i < length; i++)
        for (int j = 0; j < length; j++)
            variance += basis[i] * basis[j] * correlation[abs(i - j)];
    return variance;
}

static void true_noise(NoiseModel *model, const NoiseRecipe *recipe, int kind, const Tables *tables)
{
    float taps[2 * BLUR_RADIUS + 1], in_space[BLOCK] = {0}, in_time[TUBE_MAX];
    blur_taps(taps, recipe->blur);
    for (int distance = 0; distance < BLOCK; distance++) {
        for (int i = distance; i <= 2 * BLUR_RADIUS; i++)
            in_space[distance] += taps[i] * taps[i - distance];
        in_time[distance] = powf(recipe->linger, (float)distance);
    }

    const float(*basis)[BLOCK] = tables->basis[BASIS_UNSHIFTED];
    const float rounding = 1 / (12 * recipe->sigma * recipe->sigma);
    for (int t = 0; t < TUBE_MAX; t++)
        for (int i = 0; i < BLOCK_AREA; i++)
            model->spectrum[t][i] = project(tables->temporal[kind][t], 1 << kind, in_time) *
                                        project(basis[i % BLOCK], BLOCK, in_space) *
                                        project(basis[i / BLOCK], BLOCK, in_space) +
                                    rounding;
    for (int bin = 0; bin < BRIGHTNESS_BINS; bin++)
        model->level[bin] =
            recipe_level(recipe, ((float)bin + 0.5f) * BRIGHTNESS_RANGE / BRIGHTNESS_BINS);
    model->sigma = recipe->sigma;
}

static void check(Error error)
{
    if (error)
        errx(1, "%s", error_string(error));
}

void clip_degrade(NoisyClip *out, const Clip *clip, Processor *processor)
{
    avd_format format = AVD_FORMAT_INIT;
    format.width = clip->width;
    format.height = clip->height;
    Settings settings;
    check(settings_init(&settings, &format, &(avd_settings)AVD_SETTINGS_INIT));
    plan_build(&out->plan, &settings, clip->frames);
    Engine *engine;
    check(backend_cpu.compile(&engine, processor, &out->plan));
    out->clean = clip;
    out->engine = (CpuEngine *)engine;

    NoiseRecipe recipe = random_recipe();
    for (int p = 0; p < MAX_PLANES; p++) {
        if (p == 1 && recipe.blur > 0) {
            recipe.sigma *= random_between(0.5f, 1);
            recipe.blur *= random_between(1, 1.6f);
        }
        add_noise(out, p, &recipe);
        for (int kind = 0; kind < TUBE_KINDS; kind++)
            true_noise(&out->noise[kind][p], &recipe, kind, out->engine->tables);
    }

    for (int frame = 0; frame < clip->frames; frame++) {
        Picture *picture = picture_of(out, frame);
        picture->sequence = frame;
        check(backend_cpu.run(engine,
                              &(Job){.stage = STAGE_INGEST, .count = 1, .pictures = {picture}}));
        if (frame > 0)
            check(
                backend_cpu.run(engine, &(Job){.stage = STAGE_MOTION,
                                               .count = 2,
                                               .pictures = {picture_of(out, frame - 1), picture}}));
    }
}
