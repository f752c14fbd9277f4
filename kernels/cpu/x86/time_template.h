/* The transform along time, for a file that has included words.h or words512.h. */
#ifndef KERNELS_CPU_X86_TIME_TEMPLATE_H
#define KERNELS_CPU_X86_TIME_TEMPLATE_H

#include <stdbool.h>

#include "kernels/cpu/tubes/dsp.h"

static ALWAYS_INLINE Words times_odd(Words value, const Tables *tables, int row, int t)
{
    return WIDE(mulhrs_epi16)(value, splat_pair(tables->odd[row][t]));
}

/* One halving of the transform in time. Those that a tube is too short for do nothing. */
static ALWAYS_INLINE void fold(Cube *cube, int q, Words x[TUBE_MAX], int half, int length,
                               const Tables *tables)
{
    Words differences[TUBE_MAX / 2];
    if (half >= length)
        return;
    UNROLL
    for (int t = 0; t < half; t++) {
        differences[t] = WIDE(subs_epi16)(x[t], x[2 * half - 1 - t]);
        x[t] = WIDE(mulhrs_epi16)(WIDE(adds_epi16)(x[t], x[2 * half - 1 - t]), words(HALF_ROOT_2));
    }
    UNROLL
    for (int k = 0; k < half; k++) {
        Words sum = words(0);
        UNROLL
        for (int t = 0; t < half; t++)
            sum = WIDE(add_epi16)(sum, times_odd(differences[t], tables, half + k, t));
        store_part(cube->at[(2 * k + 1) * length / (2 * half)], q, sum);
    }
}

static ALWAYS_INLINE void unfold(const Cube *cube, int q, Words x[TUBE_MAX], int half, int length,
                                 const Tables *tables)
{
    if (half >= length)
        return;
    UNROLL
    for (int t = 0; t < half; t++) {
        const Words even = WIDE(mulhrs_epi16)(x[t], words(HALF_ROOT_2));
        Words odd = words(0);
        UNROLL
        for (int k = 0; k < half; k++) {
            const Words plane = load_part(cube->at[(2 * k + 1) * length / (2 * half)], q);
            odd = WIDE(add_epi16)(odd, times_odd(plane, tables, half + k, t));
        }
        x[t] = WIDE(add_epi16)(even, odd);
        x[2 * half - 1 - t] = WIDE(sub_epi16)(even, odd);
    }
}

static ALWAYS_INLINE void time_parts(Cube *cube, int length, const Tables *tables, bool inverse)
{
    for (int q = 0; q < PARTS; q++) {
        Words x[TUBE_MAX];
        if (inverse) {
            x[0] = load_part(cube->at[0], q);
            unfold(cube, q, x, 1, length, tables);
            unfold(cube, q, x, 2, length, tables);
            unfold(cube, q, x, 4, length, tables);
            unfold(cube, q, x, 8, length, tables);
            UNROLL
            for (int t = 0; t < length; t++)
                store_part(cube->at[t], q, x[t]);
        } else {
            UNROLL
            for (int t = 0; t < length; t++)
                x[t] = load_part(cube->at[t], q);
            fold(cube, q, x, 8, length, tables);
            fold(cube, q, x, 4, length, tables);
            fold(cube, q, x, 2, length, tables);
            fold(cube, q, x, 1, length, tables);
            store_part(cube->at[0], q, x[0]);
        }
    }
}

static ALWAYS_INLINE void transform_time(Cube *cube, int length, const Tables *tables, bool inverse)
{
    if (length == 8)
        time_parts(cube, 8, tables, inverse);
    else if (length == 16)
        time_parts(cube, 16, tables, inverse);
    else if (length == 4)
        time_parts(cube, 4, tables, inverse);
    else if (length == 2)
        time_parts(cube, 2, tables, inverse);
}

#endif
