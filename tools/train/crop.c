#include "tools/train/crop.h"

#include <math.h>
#include <string.h>

#include "kernels/cpu/tubes/aggregate.h"
#include "src/denoise/plan/planner.h"
#include "tools/train/random.h"

#define CROP                32
#define CROP_GRIDS          4 /* of a span; more cost time and teach nothing new */
#define MAX_SPANS           (2 * TUBE_MAX)
#define MAX_TUBES           (MAX_SPANS * CROP_GRIDS * (CROP / BLOCK + 1) * (CROP / BLOCK + 1))
#define CANDIDATES_PER_CROP 24
/* Squared errors this small are not seen. */
#define ERROR_FLOOR 0.7f
/* Slopes go through the filter's own transform, as 16-bit samples that swing this far. */
#define SLOPE_SWING 8000
/* Some tubes are seen again at a high strength. */
#define STRONG_TUBES      4
#define STRONG_IMPORTANCE 0.25f

typedef struct CropTube {
    Cube coefficients;
    Spectrum spectrum;
    Tube tube;
    float shares[BLOCK_AREA];
    int first_frame; /* in the crop */
} CropTube;

typedef struct Crop {
    const Lesson *lesson;
    NoiseTable noise;
    int x, y, first_frame, frames;

    int count;
    CropTube tubes[MAX_TUBES];
    /* First the weighted sum of what is removed, then the loss's derivative by that sum. */
    float sums[CLIP_FRAMES][CROP][CROP];
    float weights[CLIP_FRAMES][CROP][CROP];
} Crop;

/* The part of a block that lies in the crop, and the crop's coordinates of its corner. */
typedef struct Overlap {
    int x, y, left, right, top, bottom;
} Overlap;

static Overlap overlap(const Crop *crop, const Tube *tube, int t)
{
    const int x = tube->x[t] - crop->x, y = tube->y[t] - crop->y;
    const int rows = tube->counted >> t & 1 ? BLOCK : 0;
    return (Overlap){x, y, imax(-x, 0), imin(CROP - x, BLOCK), imax(-y, 0), imin(CROP - y, rows)};
}

static void filter_tube(Crop *crop, CropTube *item, const TubeSpan *span)
{
    Cube removed;
    tube_analyse(&item->spectrum, &removed, &item->tube, span);
    item->coefficients = removed;
    const int kept = span->dsp->isolate_noise(&removed, item->spectrum.guide, &item->spectrum.gain);
    tube_synthesise(&item->spectrum, &item->tube, span);
    item->spectrum.cube = &item->coefficients;
    for (int i = 0; i < BLOCK_AREA; i++)
        item->shares[i] = (float)(span->tables->window[i] * tube_weight(kept, SHARE_ONE - 1));

    for (int t = 0; t < span->length; t++) {
        const Overlap part = overlap(crop, &item->tube, t);
        for (int y = part.top; y < part.bottom; y++) {
            for (int x = part.left; x < part.right; x++) {
                const float share = item->shares[y * BLOCK + x];
                const int frame = item->first_frame + t;
                crop->sums[frame][part.y + y][part.x + x] +=
                    share * (float)removed.at[t][y * BLOCK + x] / (1 << (REMOVED_BITS - 8));
                crop->weights[frame][part.y + y][part.x + x] += share;
            }
        }
    }
}

static void filter_span(Crop *crop, Stride stride, int leader, int turn)
{
    const Lesson *lesson = crop->lesson;
    CpuEngine *engine = lesson->example->engine;
    const Recipe *recipe = round_recipe(&engine->plan->rounds[lesson->round], lesson->plane);
    const int first = iclip(leader - stride.lead, 0, crop->frames - stride.length);
    StageJob job = {.count = stride.length};
    for (int t = 0; t < stride.length; t++)
        job.pictures[t] = &engine->pictures[crop->first_frame + first + t];
    const Pass *pass = example_pass(lesson->example, STAGE_FILTER, lesson->round, lesson->plane);
    TubeSpan span;
    cpu_tube_span(&span, &(Work){engine, &job, .pass = pass}, recipe);
    span.noise = &crop->noise;

    Grid grids[CROP_GRIDS];
    const int count = imin(recipe->grids, CROP_GRIDS);
    plan_filter_grids(grids, count, &(PlaneShape){.width = CROP, .height = CROP}, stride,
                      leader - first, turn);
    for (Grid *grid = grids; grid < grids + count; grid++) {
        grid->x += crop->x;
        grid->y += crop->y;
        for (int i = 0; i < grid->columns * grid->rows; i++) {
            CropTube *item = &crop->tubes[crop->count++];
            item->first_frame = first;
            span.tracer->tubes(&item->tube, 1, &span, grid, i % grid->columns, i / grid->columns);
            filter_tube(crop, item, &span);
        }
    }
}

/* Returns the mean squared error. */
static float differentiate_error(Crop *crop)
{
    const Example *example = crop->lesson->example;
    const int plane = crop->lesson->plane;
    float squares = 0, count = 0;
    for (int f = 0; f < crop->frames; f++) {
        const Surface *noisy = &example->engine->pictures[crop->first_frame + f].planes[plane];
        const avd_planes *clean = &example->clean.planes[crop->first_frame + f];
        for (int y = 0; y < CROP; y++) {
            const uint8_t *row =
                (uint8_t *)clean->data[plane] + (crop->y + y) * clean->stride[plane];
            for (int x = 0; x < CROP; x++) {
                const float weight = crop->weights[f][y][x];
                if (weight == 0)
                    continue;
                const int noise =
                    surface_sample(noisy, crop->x + x, crop->y + y) - row[crop->x + x];
                const float error = (float)noise - crop->sums[f][y][x] / weight;
                crop->sums[f][y][x] = -2 * error / weight;
                squares += error * error;
                count++;
            }
        }
    }
    return squares / count;
}

/* The transform is orthonormal, so it takes slopes back as it takes samples on. A tube's weight is
 * treated as a constant. */
static void backpropagate(Network *network, const Crop *crop, const CropTube *item, float scale)
{
    const CpuEngine *engine = crop->lesson->example->engine;
    TubeBlocks blocks = item->tube.blocks;
    float slopes[TUBE_MAX][BLOCK_AREA] = {0}, largest = 1e-20f;
    for (int t = 0; t < blocks.length; t++) {
        const Overlap part = overlap(crop, &item->tube, t);
        for (int y = part.top; y < part.bottom; y++) {
            for (int x = part.left, i = y * BLOCK + x; x < part.right; x++, i++) {
                slopes[t][i] =
                    item->shares[i] * crop->sums[item->first_frame + t][part.y + y][part.x + x];
                largest = fmax2(largest, fabsf(slopes[t][i]));
            }
        }
    }

    uint16_t samples[TUBE_MAX][BLOCK_AREA];
    for (int t = 0; t < blocks.length; t++) {
        for (int i = 0; i < BLOCK_AREA; i++)
            samples[t][i] = (uint16_t)(slopes[t][i] * (SLOPE_SWING / largest) + 32768.5f);
        blocks.samples[t] = samples[t];
    }
    blocks.stride = BLOCK * sizeof(uint16_t);
    blocks.depth = 16;
    blocks.backdrop = 0;
    Cube by_removed;
    engine->dsp.transform(&by_removed, &blocks, engine->tables);
    if (item->spectrum.mixed)
        engine->dsp.mix(&by_removed, &item->spectrum.mixing, blocks.length);
    network_backpropagate(network, &item->spectrum, &by_removed,
                          ldexpf(scale * largest / SLOPE_SWING, 8 - 2 * COEFFICIENT_BITS));
}

static float error_around(const Lesson *lesson, int x, int y, int first_frame, int frames)
{
    const Example *example = lesson->example;
    const PlaneShape *shape = &example->plan.shapes[lesson->plane];
    const int side = CROP / BLOCK;
    float sum = 0;
    for (int frame = first_frame; frame < first_frame + frames; frame++) {
        for (int i = 0; i < side * side; i++) {
            const int column = (x + i % side * BLOCK + BLOCK / 2) * ERROR_CELLS / shape->width;
            const int row = (y + i / side * BLOCK + BLOCK / 2) * ERROR_CELLS / shape->height;
            sum += example->errors[lesson->plane][frame][row][column];
        }
    }
    return sum / (float)(frames * side * side);
}

/* A few places have much of a clip's error, such as where a small thing moves fast. They are chosen
 * more often, and count less each time. Returns what the crop's error is to be divided by. */
static float choose_place(Crop *crop)
{
    const Example *example = crop->lesson->example;
    const PlaneShape *shape = &example->plan.shapes[crop->lesson->plane];
    float total = 0, chosen = 0;
    for (int i = 0; i < CANDIDATES_PER_CROP; i++) {
        const int x = random_below(shape->width - CROP + 1);
        const int y = random_below(shape->height - CROP + 1);
        const int first_frame = random_below(example->clean.frames - crop->frames + 1);
        const float weight = error_around(crop->lesson, x, y, first_frame, crop->frames) +
                             example->usual_error[crop->lesson->plane] / 2 + ERROR_FLOOR;
        total += weight;
        if (random_between(0, total) <= weight) {
            crop->x = x;
            crop->y = y;
            crop->first_frame = first_frame;
            chosen = weight;
        }
    }
    return chosen;
}

float crop_learn(Network *network, const Lesson *lesson)
{
    static Crop crop;
    Example *example = lesson->example;
    crop.lesson = lesson;
    crop.frames = imin(example->length * 3 / 2, example->clean.frames);
    const float usual = choose_place(&crop);
    crop.count = 0;
    memset(crop.sums, 0, sizeof(crop.sums));
    memset(crop.weights, 0, sizeof(crop.weights));
    noise_table(&crop.noise, &example->noise[lesson->plane], example->length, 1);
    crop.noise.units = network->units;
    for (int set = 0; set < GAIN_SETS; set++)
        for (int u = 0; u < network->units; u++)
            gain_quantise(&crop.noise.unit[set][u], &network->fitted[set][u]);
    memset(network->slopes, 0, sizeof(network->slopes));

    const Stride stride = plan_stride(&example->plan.rounds[lesson->round], example->length);
    int turn = random_below(BLOCK_AREA);
    for (int leader = 0; leader < crop.frames; leader += stride.hop)
        for (int visit = 0; visit < stride.visits; visit++)
            filter_span(&crop, stride, leader, turn++);

    const float error = differentiate_error(&crop);
    const float scale = lesson->importance / ((float)crop.frames * CROP * CROP * 2 * usual);
    for (int i = 0; i < crop.count; i++)
        backpropagate(network, &crop, &crop.tubes[i], scale);
    for (int i = 0; i < STRONG_TUBES; i++)
        network_imitate_threshold(network, &crop.tubes[random_below(crop.count)].spectrum,
                                  exp2f(random_between(1, 4)),
                                  lesson->importance * STRONG_IMPORTANCE / STRONG_TUBES);
    return 10 * log10f((error + ERROR_FLOOR) / usual);
}
