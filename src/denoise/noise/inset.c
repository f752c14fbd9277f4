#include "src/denoise/noise/inset.h"

#include <string.h>

#include "base/common.h"
#include "src/denoise/noise/quantile.h"

/* A cell is loud if it has this share of the level that the loudest twentieth reaches. */
#define LOUD_SHARE 0.6f
#define LEAST_LOUD 2.0f
/* The inset has at least this share of its cells loud, and this many times the level outside. */
#define LEAST_FILL     0.7f
#define LEAST_CONTRAST 1.8f
#define MOST_AREA      0.7f
#define LEAST_SIDE     3
/* Cells that the edge of an inset may still reach. */
#define MARGIN 2

/* The longest run of lines that have at least half the loud cells of the fullest. */
static void find_run(int *first, int *length, const int *counts, int lines)
{
    int most = 0;
    for (int i = 0; i < lines; i++)
        most = imax(most, counts[i]);
    *first = *length = 0;
    for (int i = 0, run = 0; i < lines; i++) {
        run = 2 * counts[i] >= most ? run + 1 : 0;
        if (run > *length) {
            *first = i + 1 - run;
            *length = run;
        }
    }
}

/* By how many cells it lies outside. */
static int distance(const Inset *inset, int column, int row)
{
    return imax(imax(imax(inset->left - column, column + 1 - inset->left - inset->columns),
                     imax(inset->top - row, row + 1 - inset->top - inset->rows)),
                0);
}

static float high_level(const NoiseModel *model)
{
    float levels[MAP_CELLS];
    memcpy(levels, model->map, sizeof(levels));
    return quantile(levels, model->cells.columns * model->cells.rows, 0.95f);
}

bool inset_find(Inset *out, const NoiseModel *model)
{
    const int columns = model->cells.columns, count = columns * model->cells.rows;
    const float loud = LOUD_SHARE * high_level(model);
    int by_column[MAP_CELLS] = {0}, by_row[MAP_CELLS] = {0};
    for (int i = 0; i < count; i++) {
        by_column[i % columns] += model->map[i] > loud;
        by_row[i / columns] += model->map[i] > loud;
    }
    find_run(&out->left, &out->columns, by_column, columns);
    find_run(&out->top, &out->rows, by_row, model->cells.rows);
    const float area = (float)(out->columns * out->rows);
    if (loud < LEAST_LOUD || imin(out->columns, out->rows) < LEAST_SIDE ||
        area > MOST_AREA * (float)count)
        return false;

    float filled = 0, inside = 0, outside = 0;
    for (int i = 0; i < count; i++) {
        const bool within = !distance(out, i % columns, i / columns);
        filled += (float)(within && model->map[i] > loud);
        *(within ? &inside : &outside) += model->map[i];
    }
    return filled > LEAST_FILL * area &&
           inside / area > LEAST_CONTRAST * outside / ((float)count - area);
}

bool inset_beside(Inset *out, const Inset *inset, const Grid *cells)
{
    const int right = inset->left + inset->columns + MARGIN,
              below = inset->top + inset->rows + MARGIN;
    const Inset strips[] = {
        {0, 0, inset->left - MARGIN, cells->rows},
        {0, 0, cells->columns, inset->top - MARGIN},
        {right, 0, cells->columns - right, cells->rows},
        {0, below, cells->columns, cells->rows - below},
    };
    *out = strips[0];
    for (int i = 1; i < COUNT_OF(strips); i++)
        if (strips[i].columns * strips[i].rows > out->columns * out->rows)
            *out = strips[i];
    return imin(out->columns, out->rows) >= LEAST_SIDE;
}

void inset_limit_surround(NoiseModel *model, const NoiseModel *strip)
{
    const float most = high_level(strip);
    for (int i = 0; i < model->cells.columns * model->cells.rows; i++)
        model->map[i] = fmin2(model->map[i], most);
}

/* The levels reach a cell further, where a clean tube lowers its own. */
void inset_merge(NoiseModel *model, const NoiseModel *own, const Inset *inset)
{
    const int columns = model->cells.columns;
    for (int i = 0; i < columns * model->cells.rows; i++) {
        const int column = iclip(i % columns - inset->left, 0, inset->columns - 1);
        const int row = iclip(i / columns - inset->top, 0, inset->rows - 1);
        if (distance(inset, i % columns, i / columns) <= 1)
            model->map[i] = own->map[row * inset->columns + column];
    }
    memcpy(model->variance, own->variance, sizeof(own->variance));
    memcpy(model->curve, own->curve, sizeof(own->curve));
    memcpy(model->picture, own->picture, sizeof(own->picture));
    model->frozen = own->frozen;
}
