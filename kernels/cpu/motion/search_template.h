/*
 * search_rows() and steady_row(), for a file that has defined the type Patch and these:
 *
 * load_patch(out, a, b, stride)     the window at a, made as bright as the one at b, so that
 *                                   flicker is not taken for motion
 * sad(patch, b, stride)             its difference from the window at b
 * sum_moments(a, b, stride)         the Moments of two cells
 */
#ifndef KERNELS_CPU_MOTION_SEARCH_TEMPLATE_H
#define KERNELS_CPU_MOTION_SEARCH_TEMPLATE_H

#include <limits.h>
#include <stdlib.h>

#include "kernels/cpu/motion/search.h"

typedef struct Candidates {
    Vector vectors[CANDIDATES];
    int count;
} Candidates;

/* Leaves out those within a pixel of the first, which the fit reaches anyway, and most repeats. */
static ALWAYS_INLINE void list_candidates(Candidates *list, const MotionSearch *search, int column,
                                          int row)
{
    static const Offset around[CANDIDATES - 1] = {
        {0, 0}, {-1, 0}, {1, 0}, {0, -1}, {0, 1}, {-1, -1}, {1, -1}, {-1, 1}, {1, 1},
    };
    const int shift = search->inherits, scale = 1 << shift;
    column >>= shift;
    row >>= shift;
    const Vector own = vector_at(search->source, column, row);
    const Vector first = vector_of(own.x * scale, own.y * scale);
    const Offset origin = whole_pixels(first);
    list->vectors[0] = first;
    list->count = 1;
    if (search->candidates == 1)
        return;

    uint64_t seen = 0;
#pragma GCC unroll 16
    for (int i = 1; i < CANDIDATES; i++) {
        Vector vector = {0, 0};
        if (i < COUNT_OF(around)) {
            const int reach = shift ? 1 : i < 5 ? SPREAD_AXIS : SPREAD_CORNER;
            vector =
                vector_at(search->source, column + reach * around[i].x, row + reach * around[i].y);
            vector = vector_of(vector.x * scale, vector.y * scale);
        }
        const Offset offset = whole_pixels(vector);
        const unsigned x = offset.x - origin.x + 4, y = offset.y - origin.y + 4;
        const uint64_t bit = (uint64_t)((x | y) < 8) << ((8 * y + x) & 63);
        const bool far = abs(vector.x - first.x) + abs(vector.y - first.y) >= VECTOR_ONE;
        list->vectors[list->count] = vector;
        list->count += far & !(seen & bit);
        seen |= far ? bit : 0;
    }
}

static ALWAYS_INLINE int stray(Offset prior, int x, int y)
{
    return imin(abs(x - prior.x) + abs(y - prior.y), STRAY_LIMIT);
}

/* Of equal costs the earlier stays, so the order of the tries is part of the result. A key has
 * the number of its try below its cost. */
static ALWAYS_INLINE Vector choose(const MotionSearch *search, const Candidates *list,
                                   int stray_cost, int x, int y)
{
    const Surface *to = search->to;
    const ptrdiff_t stride = to->stride;
    const Offset prior = whole_pixels(list->vectors[0]);
    const uint8_t *expected = window_at(to, x + prior.x, y + prior.y);
    Patch patch;
    load_patch(&patch, search->from->data + y * stride + x, expected, stride);

    int key = sad(&patch, expected, stride) << 8;
    for (int i = 1; i < list->count; i++) {
        const Offset at = whole_pixels(list->vectors[i]);
        const int cost = sad(&patch, window_at(to, x + at.x, y + at.y), stride) +
                         stray_cost * stray(prior, at.x, at.y);
        key = imin(key, cost << 8 | i);
    }
    Vector best = list->vectors[key & 255];

    if (!search->source) {
        for (int i = 0, dy = -TOP_RADIUS; dy <= TOP_RADIUS; dy++) {
            for (int dx = -TOP_RADIUS; dx <= TOP_RADIUS; dx++) {
                const int cost = sad(&patch, window_at(to, x + dx, y + dy), stride) +
                                 stray_cost * stray(prior, dx, dy);
                const int next = cost << 8 | ++i;
                best = next < key ? vector_of(dx * VECTOR_ONE, dy * VECTOR_ONE) : best;
                key = imin(key, next);
            }
        }
        return best;
    }

    for (int step = 0; step < search->steps; step++) {
        const Offset at = whole_pixels(best);
        const uint8_t *centre = window_at(to, x + at.x, y + at.y);
        key &= ~255;
#pragma GCC unroll 9
        for (int i = 0; i < 9; i++) {
            const int dx = i % 3 - 1, dy = i / 3 - 1;
            if (i == 4)
                continue;
            const int cost = sad(&patch, centre + dy * stride + dx, stride) +
                             stray_cost * stray(prior, at.x + dx, at.y + dy);
            key = imin(key, cost << 8 | (i + 1));
        }
        const int winner = (key & 255) - 1;
        if (winner < 0)
            break;
        best =
            vector_of((at.x + winner % 3 - 1) * VECTOR_ONE, (at.y + winner / 3 - 1) * VECTOR_ONE);
    }
    return best;
}

/* Lucas and Kanade's equation, without the means of the two cells. It is taken at whole pixels and
 * then moved to the vector. Central differences understate detail, so the matrix gains a quarter.
 */
static ALWAYS_INLINE void store_fit(const FitRow *out, int column, Vector vector, Moments m)
{
    const int xx = imax(m.xx - (m.x * m.x >> 8), 0), yy = imax(m.yy - (m.y * m.y >> 8), 0);
    const int xy = iclip(m.xy - (m.x * m.y >> 7), -(xx + yy), xx + yy);
    const int divisor = NOISE_FLOOR + m.dd - (m.d * m.d >> 6) + ((xx + yy) >> CERTAINTY_SHIFT);
    const int limit = SLOPE_LIMIT * divisor, weight = (1 << 24) / divisor;
    const int slope_x = iclip(m.xd - (m.x * m.d >> 6), -limit, limit) * weight >> 16;
    const int slope_y = iclip(m.yd - (m.y * m.d >> 6), -limit, limit) * weight >> 16;
    const int gxx = (xx * 5 >> 2) * weight >> 20, gyy = (yy * 5 >> 2) * weight >> 20;
    const int gxy = ((xy * 5 >> 3) * weight + (1 << 19)) >> 20;

    const Offset whole = whole_pixels(vector);
    const int x = vector.x - whole.x * VECTOR_ONE, y = vector.y - whole.y * VECTOR_ONE;
    out->part[FIT_ROW_X][column] = vector_of(gxx + FLAT_PULL, gxy);
    out->part[FIT_ROW_Y][column] = vector_of(gxy, gyy + FLAT_PULL);
    out->part[FIT_SLOPE][column] =
        vector_of(slope_x - gxx * x - gxy * y, slope_y - gxy * x - gyy * y);
}

static void choose_rows(const FitRow out[2], const MotionSearch *search, int row, int rows)
{
    const int stray_cost = STRAY_COST / (search->level + 2);
    Candidates list = {.count = 1};
    for (int column = 0; column < search->columns; column++) {
        for (int i = 0; i < rows; i++) {
            /* Four cells share a parent. */
            if (search->source && (!search->inherits || (column % 2 == 0 && i == 0)))
                list_candidates(&list, search, column, row + i);
            out[i].part[FIT_VECTOR][column] =
                list.count == 1 && search->steps == 0
                    ? list.vectors[0]
                    : choose(search, &list, stray_cost, column * BLOCK - MATCH_MARGIN,
                             (row + i) * BLOCK - MATCH_MARGIN);
        }
    }
}

static void fit_row(FitRow out, const MotionSearch *search, int row)
{
    const Surface to = *search->to;
    const uint8_t *cell = surface_at(search->from, 0, row * BLOCK);
    for (int column = 0; column < search->columns; column++, cell += BLOCK) {
        const Vector vector = out.part[FIT_VECTOR][column];
        const Offset at = whole_pixels(vector);
        const uint8_t *match = window_at(&to, column * BLOCK + at.x, row * BLOCK + at.y);
        /* Eight cells share a cache line, and each asks for one row of those that come next. */
        const ptrdiff_t ahead = (2 * BLOCK + column % BLOCK) * to.stride;
        __builtin_prefetch(cell + ahead, 0, 2);
        __builtin_prefetch(match + ahead, 0, 2);
        store_fit(&out, column, vector, sum_moments(cell, match, to.stride));
    }
}

static void search_rows(const FitRow out[2], const MotionSearch *search, int row)
{
    const int rows = imin(search->rows - row, 2);
    choose_rows(out, search, row, rows);
    for (int i = 0; i < rows; i++)
        fit_row(out[i], search, row + i);
}

static void steady_row(const Surface *vectors, const Surface *from, const Surface *to,
                       Vector camera, int row)
{
    Vector *cells = surface_at(vectors, 0, row);
    const Offset there = whole_pixels(camera);
    const int y = row * BLOCK - MATCH_MARGIN;
    for (int column = 0, x = -MATCH_MARGIN; column < vectors->width; column++, x += BLOCK) {
        const Offset own = whole_pixels(cells[column]);
        const uint8_t *match = window_at(to, x + own.x, y + own.y);
        const uint8_t *aside = window_at(to, x + own.x + STEADY_ASIDE, y + own.y + STEADY_ASIDE);
        Patch patch;
        load_patch(&patch, surface_at(from, x, y), match, to->stride);
        const int cost = sad(&patch, match, to->stride);
        if (sad(&patch, aside, to->stride) * 16 <= cost * STEADY_DETAIL &&
            sad(&patch, window_at(to, x + there.x, y + there.y), to->stride) * 16 <=
                cost * STEADY_SLACK)
            cells[column] = camera;
    }
}

#endif
