#include "kernels/cpu/motion.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"

static void extend_row(const Surface *level, int y)
{
    uint8_t *row = surface_at(level, 0, y);
    memset(row - PYRAMID_BORDER, row[0], PYRAMID_BORDER);
    memset(row + level->width, row[level->width - 1], PYRAMID_BORDER);

    const size_t bytes = level->width + 2 * PYRAMID_BORDER;
    for (int i = 1; y == 0 && i <= PYRAMID_BORDER; i++)
        memcpy(surface_at(level, -PYRAMID_BORDER, -i), row - PYRAMID_BORDER, bytes);
    for (int i = 1; y == level->height - 1 && i <= PYRAMID_BORDER; i++)
        memcpy(surface_at(level, -PYRAMID_BORDER, y + i), row - PYRAMID_BORDER, bytes);
}

void pyramid_base_row(const MotionDsp *dsp, const Surface *out, const Surface *luma, int depth,
                      int y)
{
    const void *const rows[3] = {
        surface_at(luma, 0, imax(y - 1, 0)),
        surface_at(luma, 0, y),
        surface_at(luma, 0, imin(y + 1, luma->height - 1)),
    };
    dsp->blur_row(surface_at(out, 0, y), rows, out->width, depth);
    extend_row(out, y);
}

void pyramid_next_row(const MotionDsp *dsp, const Surface *out, const Surface *below, int y)
{
    dsp->halve_row(surface_at(out, 0, y), surface_at(below, 0, 2 * y), below->stride, out->width);
    extend_row(out, y);
}

/* In whole pixels. */
typedef struct Offset {
    int x, y;
} Offset;

typedef struct Cell {
    Patch patch;
    const MotionSearch *search;
    int x, y;     /* of the window */
    Offset prior; /* the parent's vector */
    int stray_cost;
    Offset best;
    int best_cost;
} Cell;

/* A window that is wholly outside reads the same edge samples however far out it is. */
static inline const uint8_t *window_at(const Surface *level, int x, int y)
{
    return level->data + iclip(y, -MATCH_SIZE - 1, level->height) * level->stride +
           iclip(x, -MATCH_SIZE - 1, level->width);
}

static inline const uint8_t *cell_target(const Cell *cell, Offset offset)
{
    return window_at(cell->search->to, cell->x + offset.x, cell->y + offset.y);
}

static inline Offset whole_pixels(int x, int y)
{
    return (Offset){(x + VECTOR_ONE / 2) >> VECTOR_SHIFT, (y + VECTOR_ONE / 2) >> VECTOR_SHIFT};
}

static inline int stray(const Cell *cell, int x, int y)
{
    return cell->stray_cost * imin(abs(x - cell->prior.x) + abs(y - cell->prior.y), STRAY_LIMIT);
}

/* Of equal costs the earlier stays, so the order of the tries is part of the result. */
static inline void try_offset(Cell *cell, Offset offset)
{
    const MotionSearch *search = cell->search;
    const int cost = search->dsp->sad(&cell->patch, cell_target(cell, offset), search->to->stride) +
                     stray(cell, offset.x, offset.y);
    const int better = cost < cell->best_cost;
    cell->best.x = better ? offset.x : cell->best.x;
    cell->best.y = better ? offset.y : cell->best.y;
    cell->best_cost = imin(cost, cell->best_cost);
}

/* Moves to the best of the eight neighbours, if that is better; returns whether it was. */
static inline int refine(Cell *cell)
{
    int sads[9];
    const MotionSearch *search = cell->search;
    search->dsp->sad_3x3(sads, &cell->patch, cell_target(cell, cell->best), search->to->stride);

    int key = INT_MAX;
#pragma GCC unroll 9
    for (int i = 0; i < 9; i++) {
        const int cost = sads[i] + stray(cell, cell->best.x + i % 3 - 1, cell->best.y + i / 3 - 1);
        key = imin(key, cost * 16 + (i == 4 ? 0 : i + 1));
    }
    const int winner = key % 16 - 1;
    if (winner < 0)
        return 0;
    cell->best.x += winner % 3 - 1;
    cell->best.y += winner / 3 - 1;
    return 1;
}

/* The lowest point of the parabola through three costs, plus pull * (distance to the prior)^2. */
static inline int fraction(int before, int centre, int after, int to_prior, int pull)
{
    const int curvature = imax(before + after - 2 * centre, 0) + pull;
    const int slope = (before - after) * (VECTOR_ONE / 2) +
                      pull * iclip(to_prior, -STRAY_LIMIT * VECTOR_ONE, STRAY_LIMIT * VECTOR_ONE);
    const int size = imin((abs(slope) + curvature / 2) / curvature, FRACTION_LIMIT);
    return slope < 0 ? -size : size;
}

static inline Vector finish(const Cell *cell, Vector prior)
{
    int ssd[CROSS_POINTS];
    const MotionSearch *search = cell->search;
    search->dsp->ssd_cross(ssd, &cell->patch, cell_target(cell, cell->best), search->to->stride);

    const int pull = imax(FLAT_PULL >> 2 * search->level, 1);
    const int x = cell->best.x * VECTOR_ONE, y = cell->best.y * VECTOR_ONE;
    return (Vector){
        (int16_t)(x + fraction(ssd[CROSS_LEFT], ssd[CROSS_CENTRE], ssd[CROSS_RIGHT], prior.x - x,
                               pull)),
        (int16_t)(y +
                  fraction(ssd[CROSS_UP], ssd[CROSS_CENTRE], ssd[CROSS_DOWN], prior.y - y, pull)),
    };
}

static inline Vector vector_at(const Surface *field, int column, int row)
{
    const Vector *cells = surface_at(field, 0, iclip(row, 0, field->height - 1));
    return cells[iclip(column, 0, field->width - 1)];
}

/* What the cells under one parent try first. */
typedef struct Candidates {
    Vector prior;
    Offset offsets[6];
    int count;
} Candidates;

static void add_candidate(Candidates *list, Offset offset)
{
    int known = 0;
    for (int i = 0; i < list->count; i++)
        known |= (list->offsets[i].x == offset.x) & (list->offsets[i].y == offset.y);
    list->offsets[list->count] = offset;
    list->count += !known;
}

static void list_candidates(Candidates *list, const Surface *parents, int column, int row)
{
    static const Offset around[] = {{0, 0}, {-1, 0}, {1, 0}, {0, -1}, {0, 1}};
    const Vector parent = vector_at(parents, column, row);
    list->prior = (Vector){(int16_t)(2 * parent.x), (int16_t)(2 * parent.y)};
    list->count = 0;
    for (int i = 0; i < COUNT_OF(around); i++) {
        const Vector vector = vector_at(parents, column + around[i].x, row + around[i].y);
        add_candidate(list, whole_pixels(2 * vector.x, 2 * vector.y));
    }
    add_candidate(list, (Offset){0, 0});
}

static void search_everywhere(Cell *cell)
{
    try_offset(cell, cell->prior);
    for (int y = -TOP_RADIUS; y <= TOP_RADIUS; y++)
        for (int x = -TOP_RADIUS; x <= TOP_RADIUS; x++)
            try_offset(cell, (Offset){x, y});
}

static inline void search_from(Cell *cell, const Candidates *list)
{
    for (int i = 0; list->count > 1 && i < list->count; i++)
        try_offset(cell, list->offsets[i]);
    for (int round = 0; round < REFINE_ROUNDS && refine(cell); round++)
        continue;
}

void motion_search_row(const Surface *out, const MotionSearch *search, int row)
{
    Vector *vectors = surface_at(out, 0, row);
    Candidates list = {.count = 1};
    Cell cell = {
        .search = search,
        .y = row * BLOCK - MATCH_MARGIN,
        .stray_cost = STRAY_COST / (search->level + 2),
    };
    for (int column = 0; column < out->width; column++) {
        if (search->parents && column % 2 == 0)
            list_candidates(&list, search->parents, column / 2, row / 2);
        cell.x = column * BLOCK - MATCH_MARGIN;
        cell.best = cell.prior = list.offsets[0];
        cell.best_cost = INT_MAX;
        search->dsp->load_patch(&cell.patch, surface_at(search->from, cell.x, cell.y),
                                cell_target(&cell, cell.prior), search->to->stride);
        if (search->parents)
            search_from(&cell, &list);
        else
            search_everywhere(&cell);
        vectors[column] = finish(&cell, list.prior);
    }
}

typedef struct Sorted {
    int low, middle, high;
} Sorted;

static inline int median3(int a, int b, int c)
{
    return imax(imin(a, b), imin(imax(a, b), c));
}

static inline Sorted sort3(int a, int b, int c)
{
    return (Sorted){imin(imin(a, b), c), median3(a, b, c), imax(imax(a, b), c)};
}

static inline int16_t median9(Sorted a, Sorted b, Sorted c)
{
    return (int16_t)median3(imax(imax(a.low, b.low), c.low), median3(a.middle, b.middle, c.middle),
                            imin(imin(a.high, b.high), c.high));
}

void motion_median_row(const Surface *out, const Surface *vectors, int row)
{
    const Vector *up = surface_at(vectors, 0, imax(row - 1, 0));
    const Vector *own = surface_at(vectors, 0, row);
    const Vector *down = surface_at(vectors, 0, imin(row + 1, vectors->height - 1));
    Vector *medians = surface_at(out, 0, row);

    Sorted x = sort3(up->x, own->x, down->x), left_x = x;
    Sorted y = sort3(up->y, own->y, down->y), left_y = y;
    for (int column = 0; column < out->width; column++) {
        const int next = imin(column + 1, out->width - 1);
        const Sorted right_x = sort3(up[next].x, own[next].x, down[next].x);
        const Sorted right_y = sort3(up[next].y, own[next].y, down[next].y);
        medians[column] = (Vector){median9(left_x, x, right_x), median9(left_y, y, right_y)};
        left_x = x;
        left_y = y;
        x = right_x;
        y = right_y;
    }
}

void motion_match_row(CellMatch *out, const Surface *from, const Surface *to,
                      const Surface *vectors, int row)
{
    for (int column = 0; column < vectors->width; column++) {
        const Vector vector = vector_at(vectors, column, row);
        const Offset offset = whole_pixels(vector.x, vector.y);
        const uint8_t *a = surface_at(from, column * BLOCK, row * BLOCK);
        const uint8_t *b = window_at(to, column * BLOCK + offset.x, row * BLOCK + offset.y);

        int sum_a = 0, sum_b = 0, squares = 0, products = 0;
        for (int y = 0; y < BLOCK; y++, a += from->stride, b += to->stride) {
            for (int x = 0; x < BLOCK; x++) {
                sum_a += a[x];
                sum_b += b[x];
                squares += a[x] * a[x] + b[x] * b[x];
                products += a[x] * b[x];
            }
        }
        const int contrast = BLOCK_AREA * squares - sum_a * sum_a - sum_b * sum_b;
        const int covariance = BLOCK_AREA * products - sum_a * sum_b;
        out[row * vectors->width + column] = (CellMatch){contrast - 2 * covariance, contrast};
    }
}
