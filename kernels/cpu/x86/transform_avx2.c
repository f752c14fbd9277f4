/* A vector is a row of a block. Both products broadcast their left factor, so nothing is
 * transposed. */
#include <stdbool.h>

#include "kernels/cpu/dsp.h"
#include "kernels/cpu/x86/avx2.h"

static ALWAYS_INLINE __m256 load_right(const void *right, ptrdiff_t stride, int y, int size)
{
    const uint8_t *row = (const uint8_t *)right + y * stride;
    if (size == sizeof(float))
        return _mm256_loadu_ps((const float *)row);
    return _mm256_cvtepi32_ps(size == 1 ? _mm256_cvtepu8_epi32(load64(row))
                                        : _mm256_cvtepu16_epi32(load128(row)));
}

/* out = left * right, where `right` has elements of `size` bytes. `out` may be either. */
static ALWAYS_INLINE void multiply(float *out, const float *left, const void *right,
                                   ptrdiff_t stride, int size)
{
    __m256 sums[BLOCK];
    __m256 row = load_right(right, stride, 0, size);
    UNROLL
    for (ptrdiff_t k = 0; k < BLOCK; k++)
        sums[k] = _mm256_mul_ps(_mm256_broadcast_ss(left + k * BLOCK), row);
    UNROLL
    for (int i = 1; i < BLOCK; i++) {
        row = load_right(right, stride, i, size);
        UNROLL
        for (ptrdiff_t k = 0; k < BLOCK; k++)
            sums[k] = _mm256_fmadd_ps(_mm256_broadcast_ss(left + k * BLOCK + i), row, sums[k]);
    }
    UNROLL
    for (int k = 0; k < BLOCK; k++)
        store_row(out, k, sums[k]);
}

static ALWAYS_INLINE void multiply_floats(float *out, const void *left, const void *right)
{
    multiply(out, left, right, BLOCK * sizeof(float), sizeof(float));
}

/* The DCT's even rows are symmetric and its odd rows antisymmetric, which halves the products. */
static ALWAYS_INLINE void time_forward(__m256 x[TUBE_MAX], const float (*basis)[TUBE_MAX],
                                       int length)
{
    __m256 folded[2][TUBE_MAX / 2];
    UNROLL
    for (int t = 0; t < length / 2; t++) {
        folded[0][t] = _mm256_add_ps(x[t], x[length - 1 - t]);
        folded[1][t] = _mm256_sub_ps(x[t], x[length - 1 - t]);
    }
    UNROLL
    for (int k = 0; k < length; k++) {
        x[k] = _mm256_mul_ps(splat(basis[k][0]), folded[k & 1][0]);
        UNROLL
        for (int t = 1; t < length / 2; t++)
            x[k] = _mm256_fmadd_ps(splat(basis[k][t]), folded[k & 1][t], x[k]);
    }
}

static ALWAYS_INLINE void time_inverse(__m256 x[TUBE_MAX], const float (*basis)[TUBE_MAX],
                                       int length)
{
    __m256 folded[2][TUBE_MAX / 2];
    UNROLL
    for (int k = 0; k < length; k++) {
        UNROLL
        for (int t = 0; t < length / 2; t++)
            folded[k & 1][t] = k < 2 ? _mm256_mul_ps(splat(basis[k][t]), x[k])
                                     : _mm256_fmadd_ps(splat(basis[k][t]), x[k], folded[k & 1][t]);
    }
    UNROLL
    for (int t = 0; t < length / 2; t++) {
        x[t] = _mm256_add_ps(folded[0][t], folded[1][t]);
        x[length - 1 - t] = _mm256_sub_ps(folded[0][t], folded[1][t]);
    }
}

static ALWAYS_INLINE void time_rows(Cube *cube, const Tables *tables, int length, bool inverse)
{
    for (int v = 0; v < BLOCK; v++) {
        __m256 x[TUBE_MAX];
        UNROLL
        for (int t = 0; t < length; t++)
            x[t] = load_row(cube->at[t], v);
        if (inverse)
            time_inverse(x, tables->temporal[tube_kind(length)], length);
        else
            time_forward(x, tables->temporal[tube_kind(length)], length);
        UNROLL
        for (int t = 0; t < length; t++)
            store_row(cube->at[t], v, x[t]);
    }
}

static ALWAYS_INLINE void transform_time(Cube *cube, const Tables *tables, int length, bool inverse)
{
    if (length == 8)
        time_rows(cube, tables, 8, inverse);
    else if (length == 4)
        time_rows(cube, tables, 4, inverse);
    else if (length == 2)
        time_rows(cube, tables, 2, inverse);
}

/* Each direction runs over all blocks before the next starts, so no product waits for a store. */
static void transform(Cube *out, const TubeBlocks *blocks, const Tables *tables)
{
    const int length = blocks->length;
    for (int t = 0; t < length; t++) {
        const float *basis = (const float *)tables->basis[blocks->shift_y[t]];
        if (blocks->element == ELEMENT_U8)
            multiply(out->at[t], basis, blocks->samples[t], blocks->stride, 1);
        else
            multiply(out->at[t], basis, blocks->samples[t], blocks->stride, 2);
    }
    for (int t = 0; t < length; t++)
        multiply_floats(out->at[t], out->at[t], tables->transposed[blocks->shift_x[t]]);
    transform_time(out, tables, length, false);
}

static void invert(Cube *cube, const TubeBlocks *blocks, const Tables *tables)
{
    const int length = blocks->length;
    transform_time(cube, tables, length, true);
    for (int t = 0; t < length; t++)
        multiply_floats(cube->at[t], tables->transposed[blocks->shift_y[t]], cube->at[t]);
    for (int t = 0; t < length; t++)
        multiply_floats(cube->at[t], cube->at[t], tables->basis[blocks->shift_x[t]]);
}

void dsp_init_transform_avx2(Dsp *dsp)
{
    dsp->transform = transform;
    dsp->invert = invert;
}
