/* The tube kernels' part of params.h, which includes it. */
#ifndef KERNELS_GPU_TUBE_PARAMS_H
#define KERNELS_GPU_TUBE_PARAMS_H

/* BUFFER_CONSTANTS has Tables with a word for each entry, the two bases again with half a word,
 * and then the noise tables. */
#define AT_BASIS      0
#define AT_TRANSPOSED (AT_BASIS + BASIS_SHIFTS * BLOCK_AREA)
#define AT_ODD        (AT_TRANSPOSED + BASIS_SHIFTS * BLOCK_AREA)
#define AT_TURNS      (AT_ODD + TUBE_MAX * TUBE_MAX / 2)
#define AT_WINDOW     (AT_TURNS + 4 * TURN_STEPS)
#define AT_HALVES     (AT_WINDOW + BLOCK_AREA)
#define AT_NOISE      (AT_HALVES + AT_ODD / 2)

/* GainUnit, NoiseTable and NoiseSample are as on the host. */
#define UNIT_LOCAL    0
#define UNIT_BROAD    4
#define UNIT_TIME     8
#define UNIT_POSITION (UNIT_TIME + TUBE_MAX / 2)
#define UNIT_WORDS    (UNIT_POSITION + BLOCK_AREA / 2)

#define NOISE_AT_SPECTRUM   (GAIN_SETS * MAX_UNITS * UNIT_WORDS)
#define NOISE_AT_LEVELS     (NOISE_AT_SPECTRUM + TUBE_MAX * BLOCK_AREA / 2)
#define NOISE_AT_SCALES     (NOISE_AT_LEVELS + 2 * NOISE_LEVELS)
#define NOISE_AT_BRIGHTNESS (NOISE_AT_SCALES + NOISE_LEVELS)
#define NOISE_AT_CELLS      (NOISE_AT_BRIGHTNESS + BRIGHTNESS_STEPS / 4)
#define NOISE_AT_MAP        (NOISE_AT_CELLS + MAP_CELLS / 4)
#define NOISE_AT_SHARE      (NOISE_AT_MAP + 5)
#define NOISE_AT_STILL      (NOISE_AT_SHARE + 2)
#define NOISE_AT_FLICKERS   (NOISE_AT_STILL + 4)
#define NOISE_WORDS         (NOISE_AT_FLICKERS + 1 + TUBE_MAX)
#define NO_NOISE            (-1) /* in place of a table, while it is measured */
#define SAMPLE_WORDS        (1 + 3 * BLOCK_AREA + 2 * BLOCK)

/* BUFFER_PATHS has this many words for each block, by row, grid, column and picture. The kernel
 * `follow` leaves a place in them, as x and y. */
#define PATH_WORDS 2

/* A group of the kernels `trace` and `follow` has so many paths, with a thread for each way. */
#define GROUP_PATHS (GROUP_SIZE / 2)

/* A group of the kernel `patch` looks for holes in so many cells. */
#define PATCHED_CELLS 8

/* The longest tube of the kernels `measure`, `tubes` and `tubes_guided`. */
#define SHORT_TUBE 8

#define TRACK_NOTHING 0
#define TRACK_NOISY   1
#define TRACK_PILOT   2

#define GUIDED_BY_NOTHING 0
#define GUIDED_BY_LUMA    1
#define GUIDED_BY_PILOT   2

/* A grid as one word: its anchor, then its x and y, each plus BLOCK. */
#define TRACE_GRIDS      12
#define GRID_ANCHOR_BITS 4
#define GRID_OFFSET_BITS 13

/* Rows of samples take a multiple of so many words, as on the host. */
#define ROW_UNIT 16

/* One plane of all pictures in use. Its cells and vectors lie in rings with the same slots. */
STRUCT(Ring)
{
    int width, height, depth;
    int slot, slots; /* the first is that of the job's first picture */
};

/* How a plane lies on luma's cells. */
STRUCT(LumaCells)
{
    int shift_x, shift_y;
    int columns, rows;
};

STRUCT(PlaneParams)
{
    Ring ring;
};

STRUCT(ReduceParams)
{
    Ring ring; /* of luma */
    Ring reduced;
    int shift_x, shift_y;
};

STRUCT(TraceParams)
{
    Ring ring;
    LumaCells luma;
    int blocks, noise, tracking;
    int steps;                  /* from any anchor to the farther end */
    int spacing, columns, rows; /* of the largest grid; the others end with the plane */
    int grid_count;
    int grids[TRACE_GRIDS];
};

STRUCT(TubeParams)
{
    Ring ring;
    LumaCells luma;
    int blocks, kind;
    int noise, units;
    int guide, sweeps;
    int moving_share, weight_limit;
    int sums_slot, sums_slots;
    float still_scale, slow_scale, fast_scale; /* at MAX_ZOOM */
};

STRUCT(ResolveParams)
{
    Ring ring;
    int sums_slot;
    int amount;
};

#endif
