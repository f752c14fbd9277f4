#include "kernels/cpu/tube.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"

/* A block's corner in sixteenths of a luma pixel. */
typedef struct Position {
    int x, y;
} Position;

static inline Position follow(Position at, const Surface *field, const PlaneShape *shape)
{
    const int centre_x = (at.x >> VECTOR_SHIFT) + (BLOCK / 2 << shape->shift_x);
    const int centre_y = (at.y >> VECTOR_SHIFT) + (BLOCK / 2 << shape->shift_y);
    const int column = iclip(centre_x >> 3, 0, field->width - 1);
    const int row = iclip(centre_y >> 3, 0, field->height - 1);
    const Vector vector = ((const Vector *)(field->data + row * field->stride))[column];
    return (Position){at.x + vector.x, at.y + vector.y};
}

static inline void place_block(Tube *tube, const TubeSpan *span, int t, Position at, int start_x,
                               int start_y)
{
    const PlaneShape *shape = &span->shape;
    const int eighths_x = (((at.x >> shape->shift_x) + 1) >> 1) + BASIS_UNSHIFTED;
    const int eighths_y = (((at.y >> shape->shift_y) + 1) >> 1) + BASIS_UNSHIFTED;
    const int x = iclip(eighths_x >> 3, 0, shape->width - BLOCK);
    const int y = iclip(eighths_y >> 3, 0, shape->height - BLOCK);
    const int outside = abs(x - (eighths_x >> 3)) | abs(y - (eighths_y >> 3));
    const int travelled = abs(x - start_x) | abs(y - start_y);

    tube->x[t] = x;
    tube->y[t] = y;
    /* Blocks that have left the frame would pile up along its edge. */
    tube->counted |= (unsigned)((outside < BLOCK) & (travelled < TUBE_REACH)) << t;
    tube->blocks.samples[t] = surface_at(&span->samples[t], x, y);
    tube->blocks.shift_x[t] = iclip(eighths_x - x * BASIS_SHIFTS, 0, BASIS_SHIFTS - 1);
    tube->blocks.shift_y[t] = iclip(eighths_y - y * BASIS_SHIFTS, 0, BASIS_SHIFTS - 1);
}

/* Noise follows the light, so chroma goes by the luma under it. */
static inline float brightness(const TubeSpan *span, int x, int y)
{
    const Surface *luma = &span->anchor_luma;
    const PlaneShape *shape = &span->shape;
    int columns[BRIGHTNESS_TAPS], sum = 0;
    for (int i = 0; i < BRIGHTNESS_TAPS; i++)
        columns[i] = imin((x + 2 * i + 1) << shape->shift_x, luma->width - 1);
    for (int j = 0; j < BRIGHTNESS_TAPS; j++) {
        const void *row =
            surface_at(luma, 0, imin((y + 2 * j + 1) << shape->shift_y, luma->height - 1));
#pragma GCC unroll 4
        for (int i = 0; i < BRIGHTNESS_TAPS; i++)
            sum += row_sample(row, luma->element, columns[i]);
    }
    const int mean = (sum >> (shape->depth - 8)) / (BRIGHTNESS_TAPS * BRIGHTNESS_TAPS);
    return (float)imin(mean, BRIGHTNESS_RANGE - 1);
}

void tube_trace(Tube *tube, const TubeSpan *span, int index)
{
    const Grid *grid = &span->grid;
    const PlaneShape *shape = &span->shape;
    const int x = iclip(grid->x + index % grid->columns * grid->step, 0, shape->width - BLOCK);
    const int y = iclip(grid->y + index / grid->columns * grid->step, 0, shape->height - BLOCK);

    Position path[TUBE_MAX];
    path[grid->anchor] =
        (Position){x * VECTOR_ONE << shape->shift_x, y * VECTOR_ONE << shape->shift_y};
    for (int t = grid->anchor; t > 0; t--)
        path[t - 1] = follow(path[t], &span->backward[t], shape);
    for (int t = grid->anchor; t < span->length - 1; t++)
        path[t + 1] = follow(path[t], &span->forward[t], shape);

    tube->blocks.stride = span->samples[0].stride;
    tube->blocks.element = span->samples[0].element;
    tube->blocks.length = span->length;
    tube->counted = 0;
    for (int t = 0; t < span->length; t++)
        place_block(tube, span, t, path[t], x, y);
    tube->brightness = brightness(span, x, y);
}

float tube_noise_level(const Tube *tube, const NoiseTable *noise)
{
    const float position =
        fclip(tube->brightness * BRIGHTNESS_BINS / BRIGHTNESS_RANGE - 0.5f, 0, BRIGHTNESS_BINS - 1);
    const int bin = imin((int)position, BRIGHTNESS_BINS - 2);
    return noise->level[bin] +
           (noise->level[bin + 1] - noise->level[bin]) * (position - (float)bin);
}

/* Whether one line of a block is constant in every block of the tube. */
static bool line_is_constant(const TubeBlocks *blocks, int x, int y, int step_x, int step_y)
{
    for (int t = 0; t < blocks->length; t++) {
        const uint8_t *row = (const uint8_t *)blocks->samples[t] + y * blocks->stride;
        const int first = row_sample(row, blocks->element, x);
        for (int i = 1; i < BLOCK; i++)
            if (row_sample(row + blocks->stride * i * step_y, blocks->element, x + i * step_x) !=
                first)
                return false;
    }
    return true;
}

/* A bar or a clipped area that reaches into a block covers one of its sides. */
static bool touches_constant_area(const TubeBlocks *blocks)
{
    return line_is_constant(blocks, 0, 0, 1, 0) || line_is_constant(blocks, 0, BLOCK - 1, 1, 0) ||
           line_is_constant(blocks, 0, 0, 0, 1) || line_is_constant(blocks, BLOCK - 1, 0, 0, 1);
}

void tube_measure(NoiseSample *restrict out, const Tube *tube, const Cube *coefficients)
{
    const int length = tube->blocks.length;
    memset(out, 0, sizeof(*out));
    out->brightness = touches_constant_area(&tube->blocks) ? -1 : tube->brightness;
    for (int t = 0; t < length; t++) {
        const int band = band_of(t, length);
        const float share = 1.0f / (float)band_planes(band, length);
        for (int i = 0; i < BLOCK_AREA; i++)
            out->band[band][i] += share * coefficients->at[t][i] * coefficients->at[t][i];
    }
}
