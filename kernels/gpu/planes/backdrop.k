/* The mean of the 3x3 cells around each. */

KERNEL_BEGIN(PlaneParams)

#include "kernels/gpu/planes/fixed.inc"
#include "kernels/gpu/planes/ring.inc"

FUNCTION void run()
{
    const int columns = cell_columns(), rows = cell_rows();
    const int cell = GROUP * GROUP_SIZE + THREAD, row = quotient(cell, columns);
    const int column = cell - row * columns;
    if (row >= rows)
        return;
    uint sum = 4u;
    ROLLED
    for (int i = 0; i < 9; i++)
        sum += load_word(BUFFER_CELLS,
                         cell_index(0, columns, rows, column + i % 3 - 1, row + i / 3 - 1));
    store_word(BUFFER_BACKDROPS, cell_index(0, columns, rows, column, row), sum / 9u);
}

KERNEL_END(backdrop)
