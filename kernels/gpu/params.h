/* The kernels' parameters and the layout of their buffers. Offsets count 32-bit words. */
#ifndef KERNELS_GPU_PARAMS_H
#define KERNELS_GPU_PARAMS_H

#include "kernels/constants.h"
#include "kernels/gpu/launch.h"

#ifndef STRUCT
#define STRUCT(Name)                                                                               \
    typedef struct Name Name;                                                                      \
    struct Name
#endif

/* Buffers of the motion kernels, and of the tube kernels. */
#define BUFFER_VECTORS   0
#define BUFFER_PYRAMIDS  1
#define BUFFER_MATCHES   2
#define BUFFER_CONSTANTS 1
#define BUFFER_RESULT    2 /* noise samples, or sums */
#define BUFFER_NOISE     3

/* The tube kernels have a surface for each picture, then this one. */
#define SURFACE_ANCHOR_LUMA TUBE_MAX

/* BUFFER_CONSTANTS holds Tables, then gain_models. BUFFER_NOISE holds a NoiseTable by plane. */
#define AT_BASIS     0
#define AT_TEMPORAL  (2 * BASIS_SHIFTS * BLOCK_AREA)
#define AT_WINDOW    (AT_TEMPORAL + TUBE_KINDS * TUBE_MAX * TUBE_MAX)
#define AT_GAIN      (AT_WINDOW + BLOCK_AREA)
#define GAIN_WORDS   (GAIN_UNITS * GAIN_INPUTS)
#define AT_LEVELS    (TUBE_MAX * BLOCK_AREA)
#define NOISE_WORDS  (AT_LEVELS + BRIGHTNESS_BINS)
#define SAMPLE_WORDS (1 + 3 * BLOCK_AREA)

#include "kernels/gpu/motion_params.h"

/* The vectors and the sums are rings; slots are those of the span's first picture. */
STRUCT(TubeParams)
{
    int width, height, shift_x, shift_y, depth;
    int luma_width, luma_height;
    int blocks, kind;
    int anchor, x, y, step, columns;
    int field_columns, field_rows, field_slot, field_slots;
    int sums_slot, sums_slots;
    int noise;
    float removed_scale;
};

STRUCT(ResolveParams)
{
    int width, height, depth;
    int sums_slot;
    float removed_scale;
};

#endif
