/* What the versions of the search share, apart from search_template.h. */
#ifndef KERNELS_CPU_MOTION_SEARCH_H
#define KERNELS_CPU_MOTION_SEARCH_H

#include "base/common.h"
#include "kernels/cpu/motion/motion_dsp.h"

/* Sums over a cell a and its match b. ax is a(x + 1) - a(x - 1) and so on, and d is a - b. */
typedef struct Moments {
    int xx, yy; /* ax * bx: the noise of two pictures, unlike that of one, adds nothing to it */
    int xy;     /* ax * by + ay * bx */
    int dd;
    int xd, yd; /* (ax + bx) * d */
    int x, y;   /* ax + bx */
    int d;
} Moments;

/* In whole pixels. */
typedef struct Offset {
    int x, y;
} Offset;

static inline Offset whole_pixels(Vector vector)
{
    return (Offset){(vector.x + VECTOR_ONE / 2) >> VECTOR_SHIFT,
                    (vector.y + VECTOR_ONE / 2) >> VECTOR_SHIFT};
}

static inline Vector vector_of(int x, int y)
{
    return (Vector){(int16_t)x, (int16_t)y};
}

/* Cells outside the field repeat its edge. */
static inline Vector vector_at(const Surface *field, int column, int row)
{
    const uint8_t *cells = field->data + iclip(row, 0, field->height - 1) * field->stride;
    return ((const Vector *)cells)[iclip(column, 0, field->width - 1)];
}

/* A window that is wholly outside reads the same edge samples however far out it is. */
static inline const uint8_t *window_at(const Surface *level, int x, int y)
{
    return level->data + iclip(y, -MATCH_SIZE - 1, level->height) * level->stride +
           iclip(x, -MATCH_SIZE - 1, level->width);
}

static inline int patch_offset(int difference_of_sums)
{
    return (difference_of_sums + MATCH_SIZE * MATCH_ROWS / 2) >> 7;
}

#endif
