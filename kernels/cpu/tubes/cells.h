/* Smaller pictures of a plane, for its tubes to look at. Each function fills one row. */
#ifndef KERNELS_CPU_TUBES_CELLS_H
#define KERNELS_CPU_TUBES_CELLS_H

#include "kernels/cpu/tubes/dsp.h"

/* Surfaces of cells have this border, which cells_at() reads but gives no weight. */
#define CELL_BORDER 1

/* The mean of every block. The last of a row or column is moved inside the plane. */
void cells_row(const Dsp *dsp, const Surface *out, const Surface *plane, int depth, int row);

/* The mean of the 3x3 cells around each. A blotch is a tube that stands out against it. */
void backdrop_row(const Surface *out, const Surface *cells, int row);

/* Luma, with chroma's shape. */
void reduce_row(const Surface *out, const Surface *luma, const PlaneShape *shape, int y);

/* Interpolates between two rows of two cells, for the block at (x, y). */
static inline int between_cells(const uint16_t above[2], const uint16_t below[2], int x, int y)
{
    const int right = x & (BLOCK - 1), down = y & (BLOCK - 1);
    const int upper = above[0] * BLOCK + (above[1] - above[0]) * right;
    const int lower = below[0] * BLOCK + (below[1] - below[0]) * right;
    return (upper * BLOCK + (lower - upper) * down + BLOCK_AREA / 2) >> 6;
}

/* For the block at (x, y), which is not beyond the last cell. */
static inline int cells_at(const Surface *cells, int x, int y)
{
    const uint16_t *above = (const uint16_t *)(cells->data + (y >> 3) * cells->stride) + (x >> 3);
    return between_cells(above, (const uint16_t *)((const uint8_t *)above + cells->stride), x, y);
}

#endif
