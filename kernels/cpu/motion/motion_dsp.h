/* The motion routines with vector versions, all of which give the same results as plain C. */
#ifndef KERNELS_CPU_MOTION_MOTION_DSP_H
#define KERNELS_CPU_MOTION_MOTION_DSP_H

#include <stdbool.h>

#include "kernels/cpu/features.h"
#include "kernels/motion_constants.h"
#include "kernels/surface.h"
#include "kernels/types.h"

/* Pyramid levels repeat their edges this far, which stands for repeating them without end. */
#define PYRAMID_BORDER (MATCH_SIZE + 2)

typedef struct FitRow {
    Vector *part[FIT_PARTS];
} FitRow;

typedef struct MotionSearch {
    const Surface *from, *to; /* one level of two pyramids */
    const Surface *source;    /* of the candidates; NULL at the top */
    bool inherits;            /* the source is the level above, not this one */
    int candidates;           /* how many of the CANDIDATES are tried */
    int steps;                /* of one pixel, from the best of them */
    int level;
    int columns, rows;
} MotionSearch;

typedef struct MotionDsp {
    /* [1 2 1] both ways over rows[0..2], reduced to 8 bits, with the ends repeated. */
    void (*blur_row)(uint8_t *out, const void *const rows[3], int width, int depth);
    /* Means of 2x2 samples. */
    void (*halve_row)(uint8_t *out, const uint8_t *in, ptrdiff_t stride, int width);

    /* Fits the cells of an even row, and of the next if there is one. */
    void (*search_rows)(const FitRow out[2], const MotionSearch *search, int row);
    /* Gives the camera's vector to those cells of a row whose own rests on nothing but noise. */
    void (*steady_row)(const Surface *vectors, const Surface *from, const Surface *to,
                       Vector camera, int row);

    /* For these two, rows[1] is the row itself, between the ones above and below. */
    void (*solve_row)(Vector *out, const FitRow rows[3], int columns);
    void (*median_row)(Vector *out, const Vector *const rows[3], int columns);
} MotionDsp;

void motion_dsp_init(MotionDsp *dsp, unsigned features);

void dsp_init_pyramid_c(MotionDsp *dsp);
void dsp_init_search_c(MotionDsp *dsp);
void dsp_init_field_c(MotionDsp *dsp);

void dsp_init_pyramid_avx2(MotionDsp *dsp);
void dsp_init_search_avx2(MotionDsp *dsp);
void dsp_init_search_avx512(MotionDsp *dsp);
void dsp_init_field_avx2(MotionDsp *dsp);

void dsp_init_pyramid_neon(MotionDsp *dsp);
void dsp_init_search_neon(MotionDsp *dsp);
void dsp_init_field_neon(MotionDsp *dsp);

#endif
