#include "src/denoise/stream/repeats.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "src/denoise/noise/quantile.h"

#define CELL   16
#define PROBES 9 /* cells across and down that stand for the frame */
#define BANDS  32

/* A repeat that went through a lossy codec changes nowhere by more than this many steps, nor by
 * more than this share of what is typical of new frames before and after it. */
#define REPEAT_LIMIT 4.0f
#define REPEAT_SHARE 0.6f

typedef struct Comparison {
    const Picture *before, *after;
    const Plan *plan;
    atomic_bool too_large; /* ends every band early */
    float worst[BANDS];
} Comparison;

const Change change_unknown = {0, INFINITY};

static float cell_change(const Surface *a, const Surface *b, int left, int top, int depth)
{
    const int width = imin(CELL, a->width - left), height = imin(CELL, a->height - top);
    int sum = 0;
    for (int y = top; y < top + height; y++) {
        const void *row_a = surface_at(a, left, y), *row_b = surface_at(b, left, y);
        if (a->element == ELEMENT_U8 && width == CELL) /* loops that compilers vectorise */
            for (int x = 0; x < CELL; x++)
                sum += abs(row_sample(row_a, ELEMENT_U8, x) - row_sample(row_b, ELEMENT_U8, x));
        else if (width == CELL)
            for (int x = 0; x < CELL; x++)
                sum += abs(row_sample(row_a, ELEMENT_U16, x) - row_sample(row_b, ELEMENT_U16, x));
        else
            for (int x = 0; x < width; x++)
                sum += abs(row_sample(row_a, a->element, x) - row_sample(row_b, a->element, x));
    }
    return (float)sum / (float)(width * height << (depth - 8));
}

static bool rows_equal(const Surface *a, const Surface *b, int top, int end)
{
    for (int y = top; y < end; y++)
        if (memcmp(surface_at(a, 0, y), surface_at(b, 0, y),
                   (size_t)a->width * element_size(a->element)) != 0)
            return false;
    return true;
}

/* Of one row of cells. */
static float worst_in_row(const Comparison *comparison, int plane, int top)
{
    const Surface *a = &comparison->before->planes[plane], *b = &comparison->after->planes[plane];
    if (rows_equal(a, b, top, imin(top + CELL, a->height)))
        return 0;
    if (!comparison->plan->filtered[plane]) /* it has to come back bit for bit */
        return INFINITY;
    float worst = 0;
    for (int x = 0; x < a->width && worst <= REPEAT_LIMIT; x += CELL)
        worst = fmax2(worst, cell_change(a, b, x, top, comparison->plan->shapes[plane].depth));
    return worst;
}

static void compare_band(void *context, int band)
{
    Comparison *comparison = context;
    float worst = 0;
    for (int p = 0; p < comparison->plan->frame_planes; p++) {
        const int rows = ceil_div(comparison->after->planes[p].height, CELL);
        const int end = rows * (band + 1) / BANDS;
        for (int row = rows * band / BANDS; row < end && !comparison->too_large; row++) {
            worst = fmax2(worst, worst_in_row(comparison, p, row * CELL));
            if (worst > REPEAT_LIMIT)
                comparison->too_large = true;
        }
    }
    comparison->worst[band] = worst;
}

static float worst_change(const Picture *before, const Picture *after, const Plan *plan, Pool *pool)
{
    Comparison comparison = {.before = before, .after = after, .plan = plan};
    pool_run(pool, BANDS, compare_band, &comparison);
    float worst = 0;
    for (int band = 0; band < BANDS; band++)
        worst = fmax2(worst, comparison.worst[band]);
    return comparison.too_large ? INFINITY : worst;
}

Change change_between(const Picture *before, const Picture *after, const Plan *plan, Pool *pool)
{
    const Surface *a = &before->planes[0], *b = &after->planes[0];
    float probes[PROBES * PROBES], largest = 0;
    for (int i = 0; i < PROBES * PROBES; i++) {
        const int x = a->width * (2 * (i % PROBES) + 1) / (2 * PROBES) / CELL * CELL;
        const int y = a->height * (2 * (i / PROBES) + 1) / (2 * PROBES) / CELL * CELL;
        probes[i] = cell_change(a, b, x, y, plan->shapes[0].depth);
        largest = fmax2(largest, probes[i]);
    }
    return (Change){
        .typical = quantile(probes, PROBES * PROBES, 0.5f),
        .worst = largest > REPEAT_LIMIT ? INFINITY : worst_change(before, after, plan, pool),
    };
}

static float largest_typical(const Change changes[MAX_REPEATS])
{
    float largest = 0;
    for (int i = 0; i < MAX_REPEATS; i++)
        largest = fmax2(largest, changes[i].typical);
    return largest;
}

bool change_is_repeat(const Change changes[2 * MAX_REPEATS + 1])
{
    return changes[MAX_REPEATS].worst <=
           REPEAT_SHARE *
               fmin2(largest_typical(changes), largest_typical(&changes[MAX_REPEATS + 1]));
}

bool change_may_be_lossy_repeat(const Change so_far[MAX_REPEATS + 1])
{
    const float worst = so_far[MAX_REPEATS].worst;
    return worst > 0 && worst <= REPEAT_SHARE * largest_typical(so_far);
}
