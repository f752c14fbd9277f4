#include "src/denoise/noise/safeguards.h"

#include <math.h>

#include "base/common.h"
#include "src/denoise/noise/quantile.h"

/* No class of a still gets more than this many times the noise of the second finest. */
#define STILL_RATIO 10
/* The means may have this many times the noise of the next class, or go on rising this steeply. */
#define MEAN_RATIO 1.5f
#define MEAN_SLOPE 2
/* A tube holds a stroke if it touches a constant area, and its finest class has this power. */
#define STROKE_POWER 4.0f
/* Of the tubes around a cell, the edge of a bar or an inset takes under this share. */
#define DRAWN_SHARE 0.3f
/* A cell is drawn too if under this share of them is usable, and no square of such is near. */
#define USABLE_SHARE 0.7f
#define SOLID_SIDE   4
#define DRAWN_SIDE   10
#define DRAWN_LEVEL  0.7f
/* Texture counts as dense between these two logarithms of the flattest tenth's power over the
 * noise, and as restless between two of the usual tube's slow change. Then this share of the level
 * goes. */
#define DENSE_FROM    2.0f
#define DENSE_TO      3.3f
#define RESTLESS_FROM 0.2f
#define RESTLESS_TO   0.7f
#define TEXTURE_SHARE 0.38f

/* In a still, coarse noise looks just like texture. */
static void limit_still_spectrum(float spectrum[CLASSES])
{
    const float most = spectrum[CLASSES - 2] + logf(STILL_RATIO);
    for (int i = 0; i < CLASSES; i++)
        spectrum[i] = fmin2(spectrum[i], most);
}

/* Fades and flicker move the means of blocks, whose noise has to fit that of the next classes. */
static void limit_block_means(float spectrum[CLASSES])
{
    const float next = fmax2(spectrum[class_of[1]], spectrum[class_of[BLOCK]]);
    const float slope = next - spectrum[class_of[BLOCK + 1]];
    spectrum[0] = fmin2(spectrum[0], next + fmax2(MEAN_SLOPE * slope, logf(MEAN_RATIO)));
}

/* Fine noise lingers along the motion no more than coarse noise does. The rest is texture. */
static void limit_fine_stills(float spectrum[POWERS])
{
    const float *slow = spectrum + CLASSES;
    const int across = class_of[1], down = class_of[BLOCK], diagonal = class_of[BLOCK + 1];
    const float lead = spectrum[across] + spectrum[down] + spectrum[diagonal] - slow[across] -
                       slow[down] - slow[diagonal];
    for (int i = 1; i < CLASSES; i++)
        if (i != across && i != down && i != diagonal)
            spectrum[i] = fmin2(spectrum[i], slow[i] + fmax2(lead / 3, 0));
}

void limit_spectrum(float spectrum[POWERS], int tube_length)
{
    for (int i = 0; i < POWERS; i += CLASSES)
        limit_block_means(spectrum + i);
    if (tube_length == 1)
        limit_still_spectrum(spectrum);
    else if (band_planes(BAND_SLOW, tube_length))
        limit_fine_stills(spectrum);
}

typedef struct Counts {
    uint8_t strokes, usable;
} Counts;

static Counts count_tube(const NoiseSurvey *survey, const NoiseSample *sample)
{
    if (sample->brightness >= 0)
        return (Counts){0, 1};
    float powers[CLASSES];
    class_means(powers, band_or_last(sample, BAND_FAST, survey->tube_length));
    return (Counts){ldexpf(powers[CLASSES - 1], 2 * (8 - survey->depth)) > STROKE_POWER, 0};
}

/* Of the DRAWN_SIDE entries around a cell, which lie `stride` apart. */
static Counts sum_around(const Counts *line, ptrdiff_t stride, int length, int cell)
{
    const int side = imin(DRAWN_SIDE, length), first = iclip(cell + 1 - side / 2, 0, length - side);
    Counts sum = {0};
    for (int i = first; i < first + side; i++) {
        sum.strokes += line[i * stride].strokes;
        sum.usable += line[i * stride].usable;
    }
    return sum;
}

/* Marks the cells in and beside every square of usable tubes, as a noisy inset has them. */
static void find_solid(bool *solid, const Counts *tubes, const Grid *grid, const Grid *cells)
{
    for (int top = 0; top + SOLID_SIDE <= grid->rows; top++) {
        for (int left = 0; left + SOLID_SIDE <= grid->columns; left++) {
            int usable = 0;
            for (int i = 0; i < SOLID_SIDE * SOLID_SIDE; i++)
                usable +=
                    tubes[(top + i / SOLID_SIDE) * grid->columns + left + i % SOLID_SIDE].usable;
            if (usable < SOLID_SIDE * SOLID_SIDE)
                continue;
            for (int y = imax(top - 2, 0); y < imin(top + SOLID_SIDE + 1, cells->rows); y++)
                for (int x = imax(left - 2, 0); x < imin(left + SOLID_SIDE + 1, cells->columns);
                     x++)
                    solid[y * cells->columns + x] = true;
        }
    }
}

void limit_drawn_cells(NoiseModel *model, const NoiseSurvey *survey)
{
    const int columns = survey->grid.columns, rows = survey->grid.rows;
    Counts tubes[MAP_CELLS] = {0}, across[MAP_CELLS] = {0};
    for (int i = 0; i < columns * rows; i++)
        tubes[i] = count_tube(survey, survey_sample(survey, i));
    for (int i = 0; i < columns * rows; i++)
        across[i] = sum_around(tubes + (i - i % columns), 1, columns, i % columns);

    bool solid[MAP_CELLS] = {false};
    find_solid(solid, tubes, &survey->grid, &model->cells);
    const float area = (float)(imin(DRAWN_SIDE, columns) * imin(DRAWN_SIDE, rows));
    for (int i = 0; i < model->cells.columns * model->cells.rows; i++) {
        const Counts sum =
            sum_around(across + i % model->cells.columns, columns, rows, i / model->cells.columns);
        if ((float)sum.strokes > DRAWN_SHARE * area ||
            (!solid[i] && (float)sum.usable < USABLE_SHARE * area))
            model->map[i] = fmin2(model->map[i], DRAWN_LEVEL);
    }
}

static float ramp(float value, float from, float to)
{
    return fclip((value - from) / (to - from), 0, 1);
}

void limit_dense_texture(NoiseModel *model, float *still, float *slow, int count)
{
    const float share = TEXTURE_SHARE * ramp(quantile(still, count, 0.1f), DENSE_FROM, DENSE_TO) *
                        ramp(quantile(slow, count, 0.5f), RESTLESS_FROM, RESTLESS_TO);
    for (int i = 0; i < model->cells.columns * model->cells.rows; i++)
        model->map[i] *= 1 - share;
}
