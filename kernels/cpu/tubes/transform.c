#include <string.h>

#include "kernels/cpu/fixed.h"
#include "kernels/cpu/tubes/dsp.h"

typedef int16_t Block[BLOCK_AREA];

/* No row or column of a basis sums to 3 in absolute value, so the sums fit. */
static void multiply(int16_t *restrict out, const void *left, const void *right, int shift)
{
    const int16_t *a = left, *b = right;
    for (int row = 0; row < BLOCK; row++) {
        int sums[BLOCK] = {0};
        for (int i = 0; i < BLOCK; i++)
            for (int column = 0; column < BLOCK; column++)
                sums[column] += a[row * BLOCK + i] * b[i * BLOCK + column];
        for (int column = 0; column < BLOCK; column++)
            out[row * BLOCK + column] = saturate(round_shift(sums[column], shift));
    }
}

static void add_product(int16_t *restrict sum, const Block block, int16_t factor)
{
    for (int i = 0; i < BLOCK_AREA; i++)
        sum[i] = (int16_t)(sum[i] + times(block[i], factor));
}

/* A DCT's odd frequencies come from the differences of mirrored blocks, and its even ones are the
 * DCT of their sums. `blocks` is used up. */
static void transform_time(Cube *out, Block blocks[], int length, const Tables *tables)
{
    memset(out->at, 0, length * sizeof(Block));
    for (int half = length / 2, step = 1; half > 0; half /= 2, step *= 2) {
        for (int t = 0; t < half; t++) {
            Block difference, sum;
            for (int i = 0; i < BLOCK_AREA; i++) {
                const int mirrored = blocks[2 * half - 1 - t][i];
                difference[i] = saturate(blocks[t][i] - mirrored);
                sum[i] = times(saturate(blocks[t][i] + mirrored), HALF_ROOT_2);
            }
            memcpy(blocks[t], sum, sizeof(sum));
            for (int k = 0, plane = step; k < half; k++, plane += 2 * step)
                add_product(out->at[plane], difference, tables->odd[half + k][t][0]);
        }
    }
    memcpy(out->at[0], blocks[0], sizeof(Block));
}

static void invert_time(Block blocks[], const Cube *cube, int length, const Tables *tables)
{
    memcpy(blocks[0], cube->at[0], sizeof(Block));
    for (int half = 1, step = length / 2; half < length; half *= 2, step /= 2) {
        for (int t = 0; t < half; t++) {
            Block even = {0}, odd = {0};
            add_product(even, blocks[t], HALF_ROOT_2);
            for (int k = 0, plane = step; k < half; k++, plane += 2 * step)
                add_product(odd, cube->at[plane], tables->odd[half + k][t][0]);
            for (int i = 0; i < BLOCK_AREA; i++)
                blocks[t][i] = (int16_t)(even[i] + odd[i]);
            for (int i = 0; i < BLOCK_AREA; i++)
                blocks[2 * half - 1 - t][i] = (int16_t)(even[i] - odd[i]);
        }
    }
}

static SampleRange sample_range(const TubeBlocks *blocks)
{
    SampleRange range = {UINT16_MAX, 0};
    for (int t = 0; t < blocks->length; t++) {
        const uint8_t *row = blocks->samples[t];
        for (int y = 0; y < BLOCK; y++, row += blocks->stride) {
            for (int x = 0; x < BLOCK; x++) {
                const int sample = row_sample(row, ELEMENT_U16, x);
                range = (SampleRange){imin(range.low, sample), imax(range.high, sample)};
            }
        }
    }
    return range;
}

static void load_block(Block out, const TubeBlocks *blocks, int t)
{
    const int depth = blocks->depth, zoom = blocks->zoom;
    const uint8_t *row = blocks->samples[t];
    for (int y = 0; y < BLOCK; y++, row += blocks->stride) {
        for (int x = 0; x < BLOCK; x++) {
            const int sample = imin(row_sample(row, sample_element(depth), x), (1 << depth) - 1);
            const int centred = (sample << (16 - depth)) + INT16_MIN - blocks->centre;
            out[y * BLOCK + x] =
                (int16_t)(iclip(centred, INT16_MIN >> zoom, INT16_MAX >> zoom) * (1 << zoom));
        }
    }
}

static void transform(Cube *out, const TubeBlocks *blocks, const Tables *tables)
{
    Cube spatial = {0};
    for (int t = 0; t < blocks->length; t++) {
        Block samples, columns;
        load_block(samples, blocks, t);
        multiply(columns, tables->basis[blocks->shift_y[t]], samples, FORWARD_Y_SHIFT);
        multiply(spatial.at[t], columns, tables->transposed[blocks->shift_x[t]], FORWARD_X_SHIFT);
        spatial.at[t][0] = (int16_t)(spatial.at[t][0] - blocks->backdrop);
    }
    transform_time(out, spatial.at, blocks->length, tables);
}

static void invert(Cube *cube, const TubeBlocks *blocks, const Tables *tables)
{
    Cube spatial;
    invert_time(spatial.at, cube, blocks->length, tables);
    for (int t = 0; t < blocks->length; t++) {
        Block rows;
        multiply(rows, spatial.at[t], tables->basis[blocks->shift_x[t]], INVERSE_X_SHIFT);
        multiply(cube->at[t], tables->transposed[blocks->shift_y[t]], rows,
                 INVERSE_Y_SHIFT + blocks->zoom);
    }
}

void dsp_init_transform_c(Dsp *dsp)
{
    dsp->sample_range = sample_range;
    dsp->transform = transform;
    dsp->invert = invert;
}
