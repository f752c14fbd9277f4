/* Tracer.paths. Its loops over the lanes are written for the compiler to vectorise, so each
 * instruction set only includes this. */
#ifndef KERNELS_CPU_TUBES_PATHS_TEMPLATE_H
#define KERNELS_CPU_TUBES_PATHS_TEMPLATE_H

#include <stdlib.h>
#include <string.h>

#include "kernels/cpu/fixed.h"
#include "kernels/cpu/tubes/cells.h"
#include "kernels/cpu/tubes/tube.h"

#define EACH_LANE(i) for (int(i) = 0; (i) < TUBE_RUN; (i)++)
#define EACH_BIT(i, mask)                                                                          \
    for (unsigned left = (mask), (i); left && ((i) = __builtin_ctz(left), 1); left &= left - 1)

typedef int Lanes[TUBE_RUN];

typedef struct Trackers {
    Template templates[TUBE_RUN];
    Lanes settled, margin;
    Lanes xx, xy, yy, shift; /* the templates' sums, stiffened, less `shift` bits */
    unsigned following;      /* a bit for each lane that has anything to follow */
} Trackers;

/* The lanes' move into one picture. */
typedef struct Move {
    _Alignas(64) Comparison best[TUBE_RUN];
    Lanes column, row; /* of the cell under the block's centre, perhaps outside the field */
    Lanes x, y;
    Vector own[TUBE_RUN];
} Move;

static inline const Surface *tracked(const TubeSpan *span, int t)
{
    return span->recipe->guide ? &span->guides[t] : &span->samples[t];
}

static ALWAYS_INLINE void start_tracking(Trackers *restrict out, const Paths *paths, int count,
                                         const TubeSpan *span, const Grid *grid)
{
    const Surface *surface = tracked(span, grid->anchor);
    const bool pilot = span->recipe->guide == GUIDE_PILOT;
    for (int i = 0; i < count; i++)
        span->dsp->load_template(&out->templates[i],
                                 surface_at(surface, paths->x[grid->anchor][i] >> PLACE_SHIFT,
                                            paths->y[grid->anchor][i] >> PLACE_SHIFT),
                                 surface->stride, span->shape.depth);

    memset(out->xx, 0, sizeof(Lanes));
    memset(out->xy, 0, sizeof(Lanes));
    memset(out->yy, 0, sizeof(Lanes));
    memset(out->shift, 0, sizeof(Lanes));
    for (int i = 0; i < count; i++) {
        const Template *template = &out->templates[i];
        const int variance =
            span->noise->level[paths->level[i]].variance >> (pilot ? PILOT_QUIET : 0);
        const int detail = template->xx + template->yy;
        out->following |= (unsigned)(pilot || detail >= (variance >> 4) * NOISY_FLATNESS) << i;
        out->settled[i] = variance * (pilot ? PILOT_SETTLED : NOISY_SETTLED);
        out->margin[i] = variance * RIVAL_MARGIN;

        /* A share of the largest sum keeps the block from sliding along an edge. */
        const int largest = imax(template->xx, template->yy);
        const int stiffness =
            (variance * (pilot ? PILOT_STIFFNESS : NOISY_STIFFNESS) >> 5) + (largest >> 6) + 16;
        const int shift = out->shift[i] = imax(21 - __builtin_clz(largest + stiffness), 0);
        out->xx[i] = (template->xx + stiffness) >> shift;
        out->yy[i] = (template->yy + stiffness) >> shift;
        out->xy[i] = template->xy >> shift;
    }
}

static inline bool can_compare(const Surface *surface, int x, int y)
{
    return ((unsigned)(x >> PLACE_SHIFT) < (unsigned)(surface->width - BLOCK)) &
           ((unsigned)(y >> PLACE_SHIFT) < (unsigned)(surface->height - BLOCK));
}

static inline void compare_at(Comparison *out, const Template *template, const TubeSpan *span,
                              const Surface *surface, int x, int y)
{
    span->dsp->compare(out, template, surface_at(surface, x >> PLACE_SHIFT, y >> PLACE_SHIFT),
                       surface->stride, span->shape.depth, x >> (PLACE_SHIFT - 4) & 15,
                       y >> (PLACE_SHIFT - 4) & 15);
}

/* The squared difference, but for a change of brightness. */
static inline int cost_of(const Comparison *comparison)
{
    return imax(comparison->squares - (comparison->sum >> 3) * (comparison->sum >> 3), 0);
}

static inline int cell_of(const Surface *field, int column, int row)
{
    return iclip(row, 0, field->height - 1) * (int)(field->stride >> ELEMENT_VECTOR) +
           iclip(column, 0, field->width - 1);
}

/* From a vector's steps to those of a place. */
static inline int vector_scale(int subsampling)
{
    return PLACE_ONE / VECTOR_ONE >> subsampling;
}

static ALWAYS_INLINE void follow_vectors(Move *restrict move, const Lanes x, const Lanes y,
                                         Surface field, PlaneShape shape)
{
    const int half = BLOCK / 2 * PLACE_ONE, cell_shift = PLACE_SHIFT + 3;
    Lanes cells;
    EACH_LANE (i) {
        move->column[i] = (x[i] + half) >> (cell_shift - shape.shift_x);
        move->row[i] = (y[i] + half) >> (cell_shift - shape.shift_y);
        cells[i] = cell_of(&field, move->column[i], move->row[i]);
    }
    EACH_LANE (i)
        move->own[i] = ((const Vector *)field.data)[cells[i]];
    EACH_LANE (i) {
        move->x[i] = x[i] + move->own[i].x * vector_scale(shape.shift_x);
        move->y[i] = y[i] + move->own[i].y * vector_scale(shape.shift_y);
    }
}

/* Vectors come from large windows, so at an object's edge the right one may be a neighbour's. */
static void try_rivals(Move *move, int i, const Trackers *trackers, const TubeSpan *span,
                       const Surface *field, const Surface *surface)
{
    static const int across[RIVALS] = {1, -1, 0, 0}, down[RIVALS] = {0, 0, 1, -1};
    Place moves[RIVALS];
    unsigned apart = 0;
#pragma GCC unroll 4
    for (int n = 0; n < RIVALS; n++) {
        const Vector rival =
            ((const Vector *)
                 field->data)[cell_of(field, move->column[i] + RIVAL_DISTANCE * across[n],
                                      move->row[i] + RIVAL_DISTANCE * down[n])];
        moves[n] = (Place){rival.x - move->own[i].x, rival.y - move->own[i].y};
        apart |= (unsigned)(abs(moves[n].x) + abs(moves[n].y) >= RIVAL_APART) << n;
    }

    const Place own = {move->x[i], move->y[i]};
    const int difference = cost_of(&move->best[i]);
    int to_beat = difference - difference / 5 - trackers->margin[i];
    EACH_BIT (n, apart) {
        const int x = own.x + moves[n].x * vector_scale(span->shape.shift_x);
        const int y = own.y + moves[n].y * vector_scale(span->shape.shift_y);
        Comparison other;
        if (!can_compare(surface, x, y))
            continue;
        compare_at(&other, &trackers->templates[i], span, surface, x, y);
        if (cost_of(&other) < to_beat) {
            to_beat = cost_of(&other);
            move->best[i] = other;
            move->x[i] = x;
            move->y[i] = y;
        }
    }
}

/* Doubles divide exactly here, and unlike integers they do so in vectors. */
static inline int limited_quotient(int numerator, int determinant)
{
    const int scale = PLACE_ONE / 8; /* slopes are doubled, and differences times 16 */
    return iclip((int)((double)(scale * numerator) / determinant), -PLACE_ONE, PLACE_ONE);
}

/* One Lucas-Kanade step, of at most a pixel. */
static ALWAYS_INLINE void nudge(Move *restrict move, const Trackers *in)
{
    EACH_LANE (i) {
        const int x = iclip(move->best[i].along_x >> in->shift[i], INT16_MIN, INT16_MAX);
        const int y = iclip(move->best[i].along_y >> in->shift[i], INT16_MIN, INT16_MAX);
        const int determinant = imax(in->xx[i] * in->yy[i] - in->xy[i] * in->xy[i], 1);
        move->x[i] += limited_quotient(in->yy[i] * x - in->xy[i] * y, determinant);
        move->y[i] += limited_quotient(in->xx[i] * y - in->xy[i] * x, determinant);
    }
}

/* The vectors' errors add up along a tube, unless every block is held against the first. */
static ALWAYS_INLINE void track(Move *move, const Trackers *trackers, const TubeSpan *span,
                                const Surface *field, const Surface *surface)
{
    unsigned compared = 0, unsettled = 0;
    memset(move->best, 0, sizeof(move->best));
    EACH_BIT (i, trackers->following) {
        if (!can_compare(surface, move->x[i], move->y[i]))
            continue;
        compare_at(&move->best[i], &trackers->templates[i], span, surface, move->x[i], move->y[i]);
        compared |= 1U << i;
    }
    EACH_BIT (i, compared)
        unsettled |= (unsigned)(cost_of(&move->best[i]) > trackers->settled[i]) << i;
    EACH_BIT (i, unsettled)
        try_rivals(move, (int)i, trackers, span, field, surface);
    nudge(move, trackers);
}

/* Noise follows the light, so chroma goes by the luma under it. */
static inline int brightness(const Surface *cells, const PlaneShape *shape, int x, int y)
{
    const int luma_x = ((x + BLOCK / 2) << shape->shift_x) - BLOCK / 2;
    const int luma_y = ((y + BLOCK / 2) << shape->shift_y) - BLOCK / 2;
    return cells_at(cells, imin(luma_x, (cells->width - 1) * BLOCK),
                    imin(luma_y, (cells->height - 1) * BLOCK)) >>
           MEAN_SHIFT;
}

static inline int level_at(const NoiseTable *noise, int brightness, int x, int y)
{
    const NoiseMap *map = &noise->map;
    const int column = iclip((x - map->x) * map->scale >> MAP_SCALE_BITS, 0, map->columns - 1);
    const int row = iclip((y - map->y) * map->scale >> MAP_SCALE_BITS, 0, map->rows - 1);
    return imin(noise->by_brightness[brightness / (BRIGHTNESS_RANGE / BRIGHTNESS_STEPS)] +
                    noise->by_cell[row * map->columns + column],
                NOISE_LEVELS - 1);
}

static ALWAYS_INLINE void start_paths(Paths *restrict out, int count, const TubeSpan *span,
                                      const Grid *grid, int column, int row)
{
    const PlaneShape shape = span->shape;
    const int y = iclip(grid->y + row * grid->step, 0, shape.height - BLOCK);
    int *xs = out->x[grid->anchor], *ys = out->y[grid->anchor];
    EACH_LANE (i) {
        xs[i] = iclip(grid->x + (column + i) * grid->step, 0, shape.width - BLOCK) * PLACE_ONE;
        ys[i] = y * PLACE_ONE;
    }
    for (int i = 0; i < count; i++) {
        const int x = xs[i] >> PLACE_SHIFT;
        const int light = brightness(&span->luma_cells[grid->anchor], &shape, x, y);
        out->level[i] = span->noise ? level_at(span->noise, light, x, y) : light;
    }
}

static void trace_paths(Paths *restrict out, int count, const TubeSpan *span, const Grid *grid,
                        int column, int row)
{
    Trackers trackers;
    trackers.following = 0;
    start_paths(out, count, span, grid, column, row);
    if (span->recipe->track && span->length > 1)
        start_tracking(&trackers, out, count, span, grid);

    for (int direction = 0; direction < DIRECTIONS; direction++) {
        const int step = direction == FORWARD ? 1 : -1;
        for (int t = grid->anchor + step; t >= 0 && t < span->length; t += step) {
            const Surface *field = &span->vectors[direction][t - step];
            Move move;
            follow_vectors(&move, out->x[t - step], out->y[t - step], *field, span->shape);
            if (trackers.following)
                track(&move, &trackers, span, field, tracked(span, t));
            memcpy(out->x[t], move.x, sizeof(Lanes));
            memcpy(out->y[t], move.y, sizeof(Lanes));
        }
    }
}

#endif
