#include "kernels/cpu/motion/field.h"

#include <stdlib.h>

#include "kernels/cpu/motion/search.h"

static int limited_step(int numerator, int determinant)
{
    const int size = imin((abs(numerator) + (determinant >> 1)) / determinant, STEP_LIMIT);
    return numerator < 0 ? -size : size;
}

Vector solve_cell(const FitRow rows[3], int column, int columns)
{
    static const Offset cross[] = {{0, 0}, {-1, 0}, {1, 0}, {0, -1}, {0, 1}};
    const Vector own = rows[1].part[FIT_VECTOR][column];
    int xx = 0, xy = 0, yy = 0, slope_x = 0, slope_y = 0;
    for (int i = 0; i < COUNT_OF(cross); i++) {
        Vector *const *part = rows[1 + cross[i].y].part;
        const int at = iclip(column + cross[i].x, 0, columns - 1);
        const int x = part[FIT_VECTOR][at].x - own.x, y = part[FIT_VECTOR][at].y - own.y;
        if (abs(x) + abs(y) >= SAME_OBJECT)
            continue;
        const Vector row_x = part[FIT_ROW_X][at], row_y = part[FIT_ROW_Y][at];
        xx += row_x.x;
        xy += row_x.y;
        yy += row_y.y;
        slope_x += part[FIT_SLOPE][at].x + row_x.x * x + row_x.y * y;
        slope_y += part[FIT_SLOPE][at].y + row_y.x * x + row_y.y * y;
    }
    /* Noise can leave a matrix with no minimum. The axes are then solved apart. */
    if (xy * xy >= xx * yy - (xx * yy >> 4))
        xy = 0;
    const int determinant = xx * yy - xy * xy;
    return vector_of(own.x + limited_step(yy * slope_x - xy * slope_y, determinant),
                     own.y + limited_step(xx * slope_y - xy * slope_x, determinant));
}

static int median3(int a, int b, int c)
{
    return imax(imin(a, b), imin(imax(a, b), c));
}

static int median9(const int values[9])
{
    int lows = INT16_MIN, highs = INT16_MAX, middles[3];
    for (int i = 0; i < 3; i++) {
        const int a = values[i], b = values[i + 3], c = values[i + 6];
        lows = imax(lows, imin(imin(a, b), c));
        highs = imin(highs, imax(imax(a, b), c));
        middles[i] = median3(a, b, c);
    }
    return median3(lows, median3(middles[0], middles[1], middles[2]), highs);
}

Vector median_cell(const Vector *const rows[3], int column, int columns)
{
    int xs[9], ys[9];
    for (int i = 0; i < 9; i++) {
        const Vector vector = rows[i / 3][iclip(column + i % 3 - 1, 0, columns - 1)];
        xs[i] = vector.x;
        ys[i] = vector.y;
    }
    return vector_of(median9(xs), median9(ys));
}

static void solve_row(Vector *out, const FitRow rows[3], int columns)
{
    for (int column = 0; column < columns; column++)
        out[column] = solve_cell(rows, column, columns);
}

static void median_row(Vector *out, const Vector *const rows[3], int columns)
{
    for (int column = 0; column < columns; column++)
        out[column] = median_cell(rows, column, columns);
}

void dsp_init_field_c(MotionDsp *dsp)
{
    dsp->solve_row = solve_row;
    dsp->median_row = median_row;
}
