#include "src/denoise/repeats.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "src/denoise/quantile.h"

#define CELL   16
#define PROBES 9 /* cells across and down that stand for the frame */

/* A repeat that went through a lossy codec changes nowhere by more than this many steps, nor by
 * more than this share of what is typical of new frames before and after it. */
#define REPEAT_LIMIT 4.0f
#define REPEAT_SHARE 0.6f

const Change change_unknown = {0, INFINITY};

static float cell_change(const Surface *a, const Surface *b, int left, int top, int depth)
{
    const int width = imin(CELL, a->width - left), height = imin(CELL, a->height - top);
    int sum = 0;
    for (int y = top; y < top + height; y++) {
        const void *row_a = surface_at(a, left, y), *row_b = surface_at(b, left, y);
        if (a->element == ELEMENT_U8 && width == CELL) /* a loop that compilers vectorise */
            for (int x = 0; x < CELL; x++)
                sum += abs(row_sample(row_a, ELEMENT_U8, x) - row_sample(row_b, ELEMENT_U8, x));
        else
            for (int x = 0; x < width; x++)
                sum += abs(row_sample(row_a, a->element, x) - row_sample(row_b, a->element, x));
    }
    return (float)sum / (float)(width * height << (depth - 8));
}

static bool planes_equal(const Surface *a, const Surface *b)
{
    for (int y = 0; y < a->height; y++)
        if (memcmp(surface_at(a, 0, y), surface_at(b, 0, y),
                   (size_t)a->width * element_size(a->element)) != 0)
            return false;
    return true;
}

static float worst_change(const Picture *before, const Picture *after, const Plan *plan)
{
    float worst = 0;
    for (int p = 0; p < plan->planes; p++) {
        const Surface *a = &before->planes[p], *b = &after->planes[p];
        if (planes_equal(a, b))
            continue;
        if (!plan->filtered[p]) /* it has to come back bit for bit */
            return INFINITY;
        for (int y = 0; y < a->height; y += CELL) {
            for (int x = 0; x < a->width; x += CELL) {
                worst = fmax2(worst, cell_change(a, b, x, y, plan->shapes[p].depth));
                if (worst > REPEAT_LIMIT)
                    return INFINITY;
            }
        }
    }
    return worst;
}

Change change_between(const Picture *before, const Picture *after, const Plan *plan)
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
        .worst = largest > REPEAT_LIMIT ? INFINITY : worst_change(before, after, plan),
    };
}

bool change_is_repeat(const Change changes[2 * MAX_REPEATS + 1])
{
    float before = 0, after = 0;
    for (int i = 1; i <= MAX_REPEATS; i++) {
        before = fmax2(before, changes[MAX_REPEATS - i].typical);
        after = fmax2(after, changes[MAX_REPEATS + i].typical);
    }
    return changes[MAX_REPEATS].worst <= REPEAT_SHARE * fmin2(before, after);
}
