#include <limits.h>
#include <stdlib.h>

#include "kernels/cpu/fixed.h"
#include "kernels/cpu/tubes/cells.h"
#include "kernels/cpu/tubes/tube.h"

typedef struct Tracker {
    Template template;
    int settled, margin;
    int xx, xy, yy, determinant; /* the template's sums, stiffened, less `shift` bits */
    int shift;
} Tracker;

static const Surface *tracked(const TubeSpan *span, int t)
{
    return span->recipe->guide ? &span->guides[t] : &span->samples[t];
}

/* Returns whether the block has anything to follow. */
static bool start_tracking(Tracker *tracker, const TubeSpan *span, const Path *path, int anchor)
{
    const Place start = path->places[anchor];
    const Surface *surface = tracked(span, anchor);
    const Template *template = &tracker->template;
    span->dsp->load_template(&tracker->template,
                             surface_at(surface, start.x >> PLACE_SHIFT, start.y >> PLACE_SHIFT),
                             surface->stride, span->shape.depth);

    const bool pilot = span->recipe->guide == GUIDE_PILOT;
    const NoiseLevel *level = &span->noise->level[path->level];
    const int variance = level->variance >> (pilot ? PILOT_QUIET : 0);
    if (!pilot && template->xx + template->yy < (variance >> 4) * NOISY_FLATNESS)
        return false;
    tracker->settled = variance * (pilot ? PILOT_SETTLED : NOISY_SETTLED);
    tracker->margin = variance * RIVAL_MARGIN;

    /* A share of the largest sum keeps the block from sliding along an edge. */
    const int largest = imax(template->xx, template->yy);
    const int stiffness =
        (variance * (pilot ? PILOT_STIFFNESS : NOISY_STIFFNESS) >> 5) + (largest >> 6) + 16;
    const int shift = imax(21 - __builtin_clz(largest + stiffness), 0);
    tracker->xx = (template->xx + stiffness) >> shift;
    tracker->yy = (template->yy + stiffness) >> shift;
    tracker->xy = template->xy >> shift;
    tracker->determinant = tracker->xx * tracker->yy - tracker->xy * tracker->xy;
    tracker->shift = shift;
    return true;
}

/* Returns the squared difference but for a change of brightness, or -1 outside the plane. */
static inline int compare_at(Comparison *out, const Tracker *tracker, const TubeSpan *span,
                             const Surface *surface, Place place)
{
    const int x = place.x >> PLACE_SHIFT, y = place.y >> PLACE_SHIFT;
    if ((unsigned)x >= (unsigned)(surface->width - BLOCK) ||
        (unsigned)y >= (unsigned)(surface->height - BLOCK))
        return -1;
    span->dsp->compare(out, &tracker->template, surface_at(surface, x, y), surface->stride,
                       span->shape.depth, place.x >> (PLACE_SHIFT - 4) & 15,
                       place.y >> (PLACE_SHIFT - 4) & 15);
    return imax(out->squares - (out->sum >> 3) * (out->sum >> 3), 0);
}

/* One Lucas-Kanade step, of at most a pixel. */
static inline Place nudge(Place place, const Tracker *tracker, const Comparison *comparison)
{
    const int x = saturate(comparison->along_x >> tracker->shift);
    const int y = saturate(comparison->along_y >> tracker->shift);
    const int scale = PLACE_ONE / 8; /* slopes are doubled, and differences times 16 */
    const int right = scale * (tracker->yy * x - tracker->xy * y) / tracker->determinant;
    const int down = scale * (tracker->xx * y - tracker->xy * x) / tracker->determinant;
    return (Place){place.x + iclip(right, -PLACE_ONE, PLACE_ONE),
                   place.y + iclip(down, -PLACE_ONE, PLACE_ONE)};
}

/* The vector of the cell that lies this many cells from the one under the block's centre. */
static inline Vector vector_near(const Surface *field, const PlaneShape *shape, Place place,
                                 int right, int down)
{
    const int half = BLOCK / 2 * PLACE_ONE, cell_shift = PLACE_SHIFT + 3;
    const int column = ((place.x + half) >> (cell_shift - shape->shift_x)) + right;
    const int row = ((place.y + half) >> (cell_shift - shape->shift_y)) + down;
    const uint8_t *cells = field->data + iclip(row, 0, field->height - 1) * field->stride;
    return ((const Vector *)cells)[iclip(column, 0, field->width - 1)];
}

static inline Place moved(Place place, Vector vector, const PlaneShape *shape)
{
    return (Place){place.x + vector.x * (PLACE_ONE / VECTOR_ONE >> shape->shift_x),
                   place.y + vector.y * (PLACE_ONE / VECTOR_ONE >> shape->shift_y)};
}

/*
 * Vectors come from large windows, so at an object's edge the right one may be a neighbour's. And
 * their errors add up along a tube, unless every block is held against the first.
 */
static Place track(Place from, const Tracker *tracker, const TubeSpan *span, const Surface *field,
                   const Surface *surface)
{
    static const int8_t sides[RIVALS][2] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}};
    const Vector own = vector_near(field, &span->shape, from, 0, 0);
    Place place = moved(from, own, &span->shape);
    Comparison best, other;
    const int difference = compare_at(&best, tracker, span, surface, place);
    if (difference < 0)
        return place;

    int to_beat = difference - difference / 5 - tracker->margin;
    for (int i = 0; difference > tracker->settled && i < RIVALS; i++) {
        const Vector rival = vector_near(field, &span->shape, from, RIVAL_DISTANCE * sides[i][0],
                                         RIVAL_DISTANCE * sides[i][1]);
        if (abs(rival.x - own.x) + abs(rival.y - own.y) < RIVAL_APART)
            continue;
        const Place there = moved(from, rival, &span->shape);
        const int cost = compare_at(&other, tracker, span, surface, there);
        if (cost >= 0 && cost < to_beat) {
            to_beat = cost;
            best = other;
            place = there;
        }
    }
    return nudge(place, tracker, &best);
}

static inline void place_block(Tube *tube, const TubeSpan *span, int t, int anchor, Place place)
{
    const int eighths_x = round_shift(place.x, PLACE_SHIFT - 3) + BASIS_UNSHIFTED;
    const int eighths_y = round_shift(place.y, PLACE_SHIFT - 3) + BASIS_UNSHIFTED;
    const int x = iclip(eighths_x >> 3, 0, span->shape.width - BLOCK);
    const int y = iclip(eighths_y >> 3, 0, span->shape.height - BLOCK);
    const int outside = abs(x - (eighths_x >> 3)) | abs(y - (eighths_y >> 3));
    const int travelled = abs(x - tube->x[anchor]) | abs(y - tube->y[anchor]);

    tube->x[t] = x;
    tube->y[t] = y;
    /* Blocks that have left the frame would pile up along its edge. */
    tube->counted |= (unsigned)((outside < BLOCK) & (travelled < TUBE_REACH)) << t;
    tube->blocks.samples[t] = surface_at(&span->samples[t], x, y);
    tube->blocks.shift_x[t] = iclip(eighths_x - x * BASIS_SHIFTS, 0, BASIS_SHIFTS - 1);
    tube->blocks.shift_y[t] = iclip(eighths_y - y * BASIS_SHIFTS, 0, BASIS_SHIFTS - 1);
}

static inline int backdrop(const Tube *tube, const TubeSpan *span)
{
    int sum = 0;
    for (int t = 0; t < span->length; t++)
        sum += cells_at(&span->backdrops[t], tube->x[t], tube->y[t]);
    return round_shift(sum, tube_kind(span->length));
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

static void start_path(Path *path, const TubeSpan *span, const Grid *grid, int column, int row)
{
    const PlaneShape *shape = &span->shape;
    const int x = iclip(grid->x + column * grid->step, 0, shape->width - BLOCK);
    const int y = iclip(grid->y + row * grid->step, 0, shape->height - BLOCK);
    path->places[grid->anchor] = (Place){x * PLACE_ONE, y * PLACE_ONE};
    const int light = brightness(&span->luma_cells[grid->anchor], shape, x, y);
    path->level = span->noise ? level_at(span->noise, light, x, y) : light;
}

static void start_tube(Tube *tube, const TubeSpan *span, const Path *path, int anchor)
{
    tube->x[anchor] = path->places[anchor].x >> PLACE_SHIFT;
    tube->y[anchor] = path->places[anchor].y >> PLACE_SHIFT;
    tube->counted = 0;
    tube->level = path->level;
    tube->blocks.stride = span->samples[0].stride;
    tube->blocks.depth = span->shape.depth;
    tube->blocks.length = span->length;
}

static inline void choose_zoom(Tube *tube, const TubeSpan *span)
{
    TubeBlocks *blocks = &tube->blocks;
    blocks->centre = blocks->zoom = 0;
    const int inverse = span->noise ? tube_noise_level(tube, span)->inverse : INT_MAX;
    if (blocks->depth == 8 || inverse < INVERSE_LEVEL_ONE)
        return;
    const SampleRange range = span->dsp->sample_range(blocks);
    const int top = (1 << blocks->depth) - 1, shift = 16 - blocks->depth;
    const int low = imin(range.low, top) << shift, high = imin(range.high, top) << shift;
    while (blocks->zoom < MAX_ZOOM && inverse >> blocks->zoom >= INVERSE_LEVEL_ONE &&
           high - low + 8 < INT16_MAX >> blocks->zoom)
        blocks->zoom++;
    /* A whole number of a mean's units. */
    blocks->centre = blocks->zoom ? (low + high) / 8 * 4 + INT16_MIN : 0;
}

void paths_trace(Path *restrict paths, int count, const TubeSpan *span, const Grid *grid,
                 int column, int row)
{
    const int anchor = grid->anchor;
    Tracker trackers[TUBE_RUN];
    /* Those that are tracked come first, which spares every step a branch that is hard to guess. */
    int order[TUBE_RUN], tracked_count = 0;
    for (int i = 0, last = count; i < count; i++) {
        start_path(&paths[i], span, grid, column + i, row);
        const bool tracks = span->recipe->track && span->length > 1 &&
                            start_tracking(&trackers[i], span, &paths[i], anchor);
        order[tracks ? tracked_count++ : --last] = i;
    }

    for (int direction = 0; direction < DIRECTIONS; direction++) {
        const int step = direction == FORWARD ? 1 : -1;
        for (int t = anchor + step; t >= 0 && t < span->length; t += step) {
            const Surface *field = &span->vectors[direction][t - step];
            for (int n = 0; n < count; n++) {
                const int i = order[n];
                const Place from = paths[i].places[t - step];
                paths[i].places[t] =
                    n < tracked_count
                        ? track(from, &trackers[i], span, field, tracked(span, t))
                        : moved(from, vector_near(field, &span->shape, from, 0, 0), &span->shape);
            }
        }
    }
}

void tubes_trace(Tube *restrict tubes, int count, const TubeSpan *span, const Grid *grid,
                 int column, int row)
{
    Path paths[TUBE_RUN];
    paths_trace(paths, count, span, grid, column, row);
    for (int i = 0; i < count; i++) {
        start_tube(&tubes[i], span, &paths[i], grid->anchor);
        for (int t = 0; t < span->length; t++)
            place_block(&tubes[i], span, t, grid->anchor, paths[i].places[t]);
        choose_zoom(&tubes[i], span);
        set_backdrop(&tubes[i].blocks, backdrop(&tubes[i], span));
    }
}
