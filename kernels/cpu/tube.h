/* Finding a tube's blocks, and what is measured on them. */
#ifndef KERNELS_CPU_TUBE_H
#define KERNELS_CPU_TUBE_H

#include "kernels/cpu/dsp.h"

/* One plane of the consecutive pictures that tubes run through. */
typedef struct TubeSpan {
    PlaneShape shape;
    Grid grid;
    int length;
    Surface samples[TUBE_MAX];
    Surface forward[TUBE_MAX], backward[TUBE_MAX]; /* luma's vectors */
    Surface anchor_luma;
} TubeSpan;

typedef struct Tube {
    TubeBlocks blocks;
    int x[TUBE_MAX], y[TUBE_MAX];
    unsigned counted; /* a bit for each block that is still where the motion took it */
    float brightness;
} Tube;

/* The tube with this number in the grid, counted row by row. */
void tube_trace(Tube *tube, const TubeSpan *span, int index);

float tube_noise_level(const Tube *tube, const NoiseTable *noise);

void tube_measure(NoiseSample *out, const Tube *tube, const Cube *coefficients);

#endif
