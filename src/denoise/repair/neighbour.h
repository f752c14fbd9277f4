/* Finding a block of one picture in another. */
#ifndef SRC_DENOISE_REPAIR_NEIGHBOUR_H
#define SRC_DENOISE_REPAIR_NEIGHBOUR_H

#include <stdbool.h>
#include <string.h>

#include "base/common.h"
#include "kernels/surface.h"
#include "kernels/types.h"

/* Exposure multiplies what lies above this level of luma. */
#define BLACK_LEVEL 16

typedef struct Shift {
    int x, y;
} Shift;

/* One vector for each cell of luma. */
typedef struct Field {
    Vector *vectors;
    int columns, rows;
} Field;

/* Of the cell under a pixel of luma, which may lie outside. */
static inline Vector field_at(const Field *field, int x, int y)
{
    return field->vectors[iclip(y >> 3, 0, field->rows - 1) * field->columns +
                          iclip(x >> 3, 0, field->columns - 1)];
}

/* The cells within `reach` of the one under a pixel. */
#define FOR_EACH_CELL_NEAR(field, place, reach, column, row)                                       \
    for (int(row) = imax(((place).y >> 3) - (reach), 0);                                           \
         (row) <= imin(((place).y >> 3) + (reach), (field)->rows - 1); (row)++)                    \
        for (int(column) = imax(((place).x >> 3) - (reach), 0);                                    \
             (column) <= imin(((place).x >> 3) + (reach), (field)->columns - 1); (column)++)

/* In whole samples of a plane. */
static inline Shift shift_of(Vector vector, const PlaneShape *shape)
{
    return (Shift){
        (vector.x + (VECTOR_ONE / 2 << shape->shift_x)) >> (VECTOR_SHIFT + shape->shift_x),
        (vector.y + (VECTOR_ONE / 2 << shape->shift_y)) >> (VECTOR_SHIFT + shape->shift_y)};
}

static inline bool block_is_inside(const Surface *plane, int x, int y)
{
    return x >= 0 && y >= 0 && x + BLOCK <= plane->width && y + BLOCK <= plane->height;
}

/* Of 8-bit samples. The blocks of a row of cells each fetch one line of the next row. */
static inline void block_load(uint8_t *restrict out, const Surface *bytes, Shift at)
{
    const uint8_t *first = bytes->data + at.y * bytes->stride + at.x;
    __builtin_prefetch(first + (BLOCK + at.x / BLOCK % BLOCK) * bytes->stride, 0, 2);
    /* Rows are stored in pairs, as vector code reads them, or it would wait for the stores. */
#pragma GCC unroll 4
    for (int y = 0; y < BLOCK; y += 2) {
        uint64_t upper, lower;
        memcpy(&upper, first + y * bytes->stride, BLOCK);
        memcpy(&lower, first + (y + 1) * bytes->stride, BLOCK);
        const uint64_t __attribute__((vector_size(2 * BLOCK))) pair = {upper, lower};
        memcpy(out + (ptrdiff_t)y * BLOCK, &pair, sizeof(pair));
    }
}

static inline int block_mean(const uint8_t block[BLOCK_AREA])
{
    uint16_t sum = 0;
    for (int i = 0; i < BLOCK_AREA; i++)
        sum = (uint16_t)(sum + block[i]);
    return sum / BLOCK_AREA;
}

#endif
