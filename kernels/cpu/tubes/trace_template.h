/* Tracer.tubes, which puts blocks on the paths. It is written as paths_template.h is. */
#ifndef KERNELS_CPU_TUBES_TRACE_TEMPLATE_H
#define KERNELS_CPU_TUBES_TRACE_TEMPLATE_H

#include <limits.h>

#include "kernels/cpu/tubes/paths_template.h"

/* The lanes' blocks in one picture. */
typedef struct Placed {
    _Alignas(64) Lanes x, y, shift_x, shift_y;
} Placed;

/* What the lanes' tubes have over all pictures. */
typedef struct Totals {
    _Alignas(64) Lanes counted, backdrop;
} Totals;

static ALWAYS_INLINE void place_blocks(Placed *restrict out, Totals *restrict totals,
                                       const Paths *paths, int t, PlaneShape shape)
{
    EACH_LANE (i) {
        const int eighths_x = round_shift(paths->x[t][i], PLACE_SHIFT - 3) + BASIS_UNSHIFTED;
        const int eighths_y = round_shift(paths->y[t][i], PLACE_SHIFT - 3) + BASIS_UNSHIFTED;
        const int x = out->x[i] = iclip(eighths_x >> 3, 0, shape.width - BLOCK);
        const int y = out->y[i] = iclip(eighths_y >> 3, 0, shape.height - BLOCK);
        /* Blocks that have left the frame would pile up along its edge. */
        const int outside = abs(x - (eighths_x >> 3)) | abs(y - (eighths_y >> 3));
        totals->counted[i] |= (outside < BLOCK) << t;
        out->shift_x[i] = iclip(eighths_x - x * BASIS_SHIFTS, 0, BASIS_SHIFTS - 1);
        out->shift_y[i] = iclip(eighths_y - y * BASIS_SHIFTS, 0, BASIS_SHIFTS - 1);
    }
}

/* As cells_at(), with one load for each two cells. */
static ALWAYS_INLINE void add_backdrops(Totals *restrict totals, const Placed *blocks,
                                        Surface cells)
{
    Lanes offsets;
    uint16_t above[TUBE_RUN][2], below[TUBE_RUN][2];
    EACH_LANE (i)
        offsets[i] =
            (blocks->y[i] >> 3) * (int)cells.stride + (blocks->x[i] >> 3) * (int)sizeof(uint16_t);
    EACH_LANE (i) {
        memcpy(above[i], cells.data + offsets[i], sizeof(above[i]));
        memcpy(below[i], cells.data + offsets[i] + cells.stride, sizeof(below[i]));
    }
    EACH_LANE (i)
        totals->backdrop[i] += between_cells(above[i], below[i], blocks->x[i], blocks->y[i]);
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

static void trace_tubes(Tube *restrict tubes, int count, const TubeSpan *span, const Grid *grid,
                        int column, int row)
{
    Paths paths;
    Placed placed[TUBE_MAX];
    Totals totals = {0};
    const int length = span->length;
    trace_paths(&paths, count, span, grid, column, row);
    for (int t = 0; t < length; t++) {
        place_blocks(&placed[t], &totals, &paths, t, span->shape);
        add_backdrops(&totals, &placed[t], span->backdrops[t]);
    }

    const ptrdiff_t stride = span->samples->stride;
    const Element element = span->samples->element;
    for (int i = 0; i < count; i++) {
        Tube *tube = &tubes[i];
        TubeBlocks *blocks = &tube->blocks;
        for (int t = 0; t < length; t++) {
            const int x = tube->x[t] = placed[t].x[i], y = tube->y[t] = placed[t].y[i];
            blocks->samples[t] = span->samples[t].data + y * stride + (x << element);
            blocks->shift_x[t] = (uint8_t)placed[t].shift_x[i];
            blocks->shift_y[t] = (uint8_t)placed[t].shift_y[i];
        }
        tube->counted = (unsigned)totals.counted[i];
        tube->level = paths.level[i];
        blocks->stride = stride;
        blocks->depth = span->shape.depth;
        blocks->length = length;
        choose_zoom(tube, span);
        set_backdrop(blocks, round_shift(totals.backdrop[i], tube_kind(length)));
    }
}

#endif
