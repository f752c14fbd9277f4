/* The mean of every block. The last of a row or column is moved inside the plane. */

KERNEL_BEGIN(PlaneParams)

#include "kernels/gpu/planes/fixed.inc"
#include "kernels/gpu/planes/ring.inc"

FUNCTION void run()
{
    const int cell = GROUP * GROUP_SIZE + THREAD, row = quotient(cell, cell_columns());
    const int column = cell - row * cell_columns();
    if (row >= cell_rows())
        return;
    const int x = imin(column * BLOCK, params.ring.width - BLOCK);
    const int y = imin(row * BLOCK, params.ring.height - BLOCK);
    int sum = 0;
    ROLLED
    for (int i = 0; i < BLOCK_AREA; i++)
        sum += imin(ring_sample(0, x + (i & 7), y + (i >> 3)), sample_limit());
    store_word(BUFFER_CELLS, cell_index(0, cell_columns(), cell_rows(), column, row),
               to_uint(sum >> (depth() - 8)));
}

KERNEL_END(cells)
