#include "kernels/cpu/transform.h"

#include <stdbool.h>
#include <string.h>

static void multiply(float *restrict out, const float *left, const float *right)
{
    for (int row = 0; row < BLOCK; row++, left += BLOCK, out += BLOCK) {
        float sum[BLOCK] = {0};
        for (int i = 0; i < BLOCK; i++)
            for (int column = 0; column < BLOCK; column++)
                sum[column] += left[i] * right[i * BLOCK + column];
        memcpy(out, sum, sizeof(sum));
    }
}

/* block = left * block * right */
static void transform_block(float *block, const float left[BLOCK][BLOCK],
                            const float right[BLOCK][BLOCK])
{
    float half[BLOCK_AREA];
    multiply(half, (const float *)left, block);
    multiply(block, half, (const float *)right);
}

static void transform_time(Cube *cube, int length, const Tables *tables, bool inverse)
{
    const float(*basis)[TUBE_MAX] = tables->temporal[tube_kind(length)];
    Cube out = {0};
    for (int k = 0; k < length; k++) {
        for (int t = 0; t < length; t++) {
            const float factor = inverse ? basis[t][k] : basis[k][t];
            for (int i = 0; i < BLOCK_AREA; i++)
                out.at[k][i] += factor * cube->at[t][i];
        }
    }
    memcpy(cube->at, out.at, length * sizeof(out.at[0]));
}

void transform_cube(Cube *cube, const TubeBlocks *blocks, const Tables *tables)
{
    for (int t = 0; t < blocks->length; t++)
        transform_block(cube->at[t], tables->basis[blocks->shift_y[t]],
                        tables->transposed[blocks->shift_x[t]]);
    transform_time(cube, blocks->length, tables, false);
}

static void transform(Cube *out, const TubeBlocks *blocks, const Tables *tables)
{
    for (int t = 0; t < blocks->length; t++) {
        const uint8_t *row = blocks->samples[t];
        for (int y = 0; y < BLOCK; y++, row += blocks->stride)
            for (int x = 0; x < BLOCK; x++)
                out->at[t][y * BLOCK + x] = (float)row_sample(row, blocks->element, x);
    }
    transform_cube(out, blocks, tables);
}

static void invert(Cube *cube, const TubeBlocks *blocks, const Tables *tables)
{
    transform_time(cube, blocks->length, tables, true);
    for (int t = 0; t < blocks->length; t++)
        transform_block(cube->at[t], tables->transposed[blocks->shift_y[t]],
                        tables->basis[blocks->shift_x[t]]);
}

void dsp_init_transform_c(Dsp *dsp)
{
    dsp->transform = transform;
    dsp->invert = invert;
}
