#include "tools/train/crop.h"

#include <math.h>
#include <string.h>

#include "kernels/cpu/aggregate.h"
#include "kernels/cpu/gain.h"
#include "kernels/cpu/transform.h"
#include "src/denoise/planner.h"

#define CROP        56
#define CROP_FRAMES 12
#define MAX_TUBES   (CROP_FRAMES * TUBE_MAX * (CROP / BLOCK + 1) * (CROP / BLOCK + 1))
/* The noise is never known exactly. */
#define LEVEL_DOUBT 0.06f

typedef struct CropTube {
    Tube tube;
    int first_frame;
    float inverse_level, weight;
} CropTube;

typedef struct Crop {
    const NoisyClip *clip;
    const GainModel *model;
    NoiseTable noise;
    int plane, length;
    int x, y, first_frame, frames;

    int count;
    CropTube tubes[MAX_TUBES];
    /* First the weighted sum of what is removed, then the loss's derivative by that sum. */
    float sums[CROP_FRAMES][CROP][CROP];
    float weights[CROP_FRAMES][CROP][CROP];
} Crop;

static bool inside(int position)
{
    return position >= 0 && position < CROP;
}

/* Moves a block between a cube and the crop's sums, under the aggregation window. */
static void exchange(Crop *crop, const CropTube *item, Cube *cube, bool adding)
{
    const Tables *tables = crop->clip->engine->tables;
    for (int t = 0; t < crop->length; t++) {
        const int frame = item->first_frame + t - crop->first_frame;
        for (int i = 0; i < BLOCK_AREA; i++) {
            const int x = item->tube.x[t] + i % BLOCK - crop->x;
            const int y = item->tube.y[t] + i / BLOCK - crop->y;
            const float weight = item->weight * tables->window[i / BLOCK][i % BLOCK];
            if (!inside(x) || !inside(y) || !(item->tube.counted >> t & 1)) {
                cube->at[t][i] = 0;
            } else if (adding) {
                crop->sums[frame][y][x] += weight * cube->at[t][i];
                crop->weights[frame][y][x] += weight;
            } else {
                cube->at[t][i] = weight * crop->sums[frame][y][x];
            }
        }
    }
}

static void filter_grid(Crop *crop, int anchor_frame, int turn)
{
    CpuEngine *engine = crop->clip->engine;
    const int first = iclip(anchor_frame - crop->length / 2, crop->first_frame,
                            crop->first_frame + crop->frames - crop->length);
    Job job = {.count = crop->length};
    for (int t = 0; t < crop->length; t++)
        job.pictures[t] = &engine->pictures[first + t].base;
    Grid *grid = &job.grids[crop->plane];
    *grid =
        plan_filter_grid(&(PlaneShape){.width = CROP, .height = CROP}, anchor_frame - first, turn);
    grid->x += crop->x;
    grid->y += crop->y;
    TubeSpan span;
    cpu_tube_span(&span, &(Work){engine, &job, crop->plane});

    for (int i = 0; i < grid->columns * grid->rows; i++) {
        CropTube *item = &crop->tubes[crop->count++];
        Cube cube;
        tube_trace(&item->tube, &span, i);
        item->first_frame = first;
        item->inverse_level = 1 / tube_noise_level(&item->tube, &crop->noise);
        engine->dsp.transform(&cube, &item->tube.blocks, engine->tables);
        item->weight = tube_weight(engine->dsp.isolate_noise(&cube, crop->length, crop->model,
                                                             &crop->noise, item->inverse_level));
        engine->dsp.invert(&cube, &item->tube.blocks, engine->tables);
        exchange(crop, item, &cube, true);
    }
}

/* Returns the decibels gained. */
static float differentiate_loss(Crop *crop)
{
    const NoisyClip *clip = crop->clip;
    const int width = clip->plan.shapes[crop->plane].width;
    float before = 0, after = 0;
    for (int f = 0; f < crop->frames; f++) {
        const int frame = crop->first_frame + f;
        const Surface *noisy = &clip->engine->pictures[frame].base.planes[crop->plane];
        const uint8_t *clean = clip->clean->planes[frame][crop->plane];
        for (int y = 0; y < CROP; y++) {
            for (int x = 0; x < CROP; x++) {
                const float noise = (float)(surface_sample(noisy, crop->x + x, crop->y + y) -
                                            clean[(crop->y + y) * width + crop->x + x]);
                const float error = noise - crop->sums[f][y][x] / crop->weights[f][y][x];
                crop->sums[f][y][x] = -2 * error / crop->weights[f][y][x];
                before += noise * noise;
                after += error * error;
            }
        }
    }
    /* The floor keeps flat crops, which gain the most decibels, from having the only say. */
    const float scale = 1 / (after + 0.05f * before);
    for (int f = 0; f < crop->frames; f++)
        for (int y = 0; y < CROP; y++)
            for (int x = 0; x < CROP; x++)
                crop->sums[f][y][x] *= scale;
    return 10 * log10f(before / after);
}

static float dot(const float *a, const float *b)
{
    float sums[BLOCK] = {0}, total = 0;
    for (int i = 0; i < BLOCK_AREA; i += BLOCK)
        for (int lane = 0; lane < BLOCK; lane++)
            sums[lane] += a[i + lane] * b[i + lane];
    for (int lane = 0; lane < BLOCK; lane++)
        total += sums[lane];
    return total;
}

/* The tube's weight is treated as a constant. */
static void backpropagate(GainModel *gradient, Crop *crop, const CropTube *item)
{
    const CpuEngine *engine = crop->clip->engine;
    Cube coefficients, by_removed;
    Magnitudes magnitudes;
    engine->dsp.transform(&coefficients, &item->tube.blocks, engine->tables);
    gain_magnitudes(&magnitudes, &coefficients, crop->length, &crop->noise, item->inverse_level);
    exchange(crop, item, &by_removed, false);
    transform_cube(&by_removed, &item->tube.blocks, engine->tables);
    by_removed.at[0][0] = 0;

    for (int t = 0; t < crop->length; t++) {
        float inputs[GAIN_INPUTS][BLOCK_AREA], units[GAIN_UNITS][BLOCK_AREA], z[BLOCK_AREA];
        gain_inputs(inputs, &magnitudes, t);
        gain_evaluate(z, units, crop->model->weight[t > 0], inputs, magnitudes.excess.at[t]);
        for (int unit = 0; unit < GAIN_UNITS; unit++) {
            float by_unit[BLOCK_AREA];
            for (int i = 0; i < BLOCK_AREA; i++) {
                const float by_z =
                    -by_removed.at[t][i] * coefficients.at[t][i] * 6 * z[i] * (1 - z[i]);
                by_unit[i] = by_z * (!unit ? 1 : units[unit][i] > 0 ? gain_unit_sign(unit) : 0);
            }
            for (int input = 0; input < GAIN_INPUTS; input++)
                gradient->weight[t > 0][unit][input] += dot(by_unit, inputs[input]);
        }
    }
}

float crop_learn(GainModel *gradient, const GainModel *model, const NoisyClip *clip, int plane,
                 int kind)
{
    static Crop crop;
    const PlaneShape *shape = &clip->plan.shapes[plane];
    crop.clip = clip;
    crop.model = model;
    crop.plane = plane;
    crop.length = 1 << kind;
    /* Shorter tubes only ever serve scenes that are too short for the next length. */
    crop.frames = crop.length < TUBE_MAX ? crop.length + random_below(crop.length)
                                         : imin(CROP_FRAMES, clip->clean->frames);
    crop.first_frame = random_below(clip->clean->frames - crop.frames + 1);
    crop.x = random_below(shape->width - CROP + 1);
    crop.y = random_below(shape->height - CROP + 1);
    crop.count = 0;
    memset(crop.sums, 0, sizeof(crop.sums));
    memset(crop.weights, 0, sizeof(crop.weights));
    noise_table(&crop.noise, &clip->noise[kind][plane],
                random_between(1 - LEVEL_DOUBT, 1 + LEVEL_DOUBT), 8);

    const int grids = TUBE_MAX / crop.length;
    for (int frame = crop.first_frame; frame < crop.first_frame + crop.frames; frame++)
        for (int i = 0; i < grids; i++)
            filter_grid(&crop, frame, frame * grids + i);
    const float gained = differentiate_loss(&crop);
    for (int i = 0; i < crop.count; i++)
        backpropagate(gradient, &crop, &crop.tubes[i]);
    return gained;
}
