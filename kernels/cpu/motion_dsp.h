/* The motion routines with vector versions, all of which give the same results as plain C. */
#ifndef KERNELS_CPU_MOTION_DSP_H
#define KERNELS_CPU_MOTION_DSP_H

#include "kernels/cpu/features.h"
#include "kernels/motion_constants.h"
#include "kernels/surface.h"
#include "kernels/types.h"

/* A window to search for. Rows y and y + MATCH_SIZE / 2 lie side by side. */
typedef struct Patch {
    _Alignas(32) uint8_t rows[MATCH_SIZE / 2][2][MATCH_SIZE];
} Patch;

static inline int patch_offset(int difference_of_sums)
{
    return (difference_of_sums + MATCH_SIZE * MATCH_SIZE / 2) >> 8;
}

/* The order of ssd_cross()'s results. */
enum {
    CROSS_CENTRE,
    CROSS_LEFT,
    CROSS_RIGHT,
    CROSS_UP,
    CROSS_DOWN,
    CROSS_POINTS
};

typedef struct MotionDsp {
    /* [1 2 1] both ways over rows[0..2], reduced to 8 bits, with the ends repeated. */
    void (*blur_row)(uint8_t *out, const void *const rows[3], int width, int depth);
    /* Means of 2x2 samples. */
    void (*halve_row)(uint8_t *out, const uint8_t *in, ptrdiff_t stride, int width);

    /* Loads the window at a, made as bright as the one at b, so that flicker is not motion. */
    void (*load_patch)(Patch *out, const uint8_t *a, const uint8_t *b, ptrdiff_t stride);
    /* Differences from the window at b, from the 3x3 windows around it in raster order, and
     * squared from it and its four neighbours. */
    int (*sad)(const Patch *a, const uint8_t *b, ptrdiff_t stride);
    void (*sad_3x3)(int out[9], const Patch *a, const uint8_t *b, ptrdiff_t stride);
    void (*ssd_cross)(int out[CROSS_POINTS], const Patch *a, const uint8_t *b, ptrdiff_t stride);
} MotionDsp;

void motion_dsp_init(MotionDsp *dsp, unsigned features);

void dsp_init_pyramid_c(MotionDsp *dsp);
void dsp_init_match_c(MotionDsp *dsp);

void dsp_init_pyramid_avx2(MotionDsp *dsp);
void dsp_init_match_avx2(MotionDsp *dsp);

void dsp_init_pyramid_neon(MotionDsp *dsp);

#endif
