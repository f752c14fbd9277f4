/* Tubes: a Tracer finds their blocks, and tube.c filters and measures them. */
#ifndef KERNELS_CPU_TUBES_TUBE_H
#define KERNELS_CPU_TUBES_TUBE_H

#include "base/common.h"
#include "kernels/cpu/tubes/dsp.h"
#include "kernels/recipe.h"

/* Neighbouring tubes are traced together, in the lanes of vectors. */
#define TUBE_RUN 16

typedef struct Tracer Tracer;

/* One plane of the consecutive pictures that tubes run through, and what they do there. */
typedef struct TubeSpan {
    const Dsp *dsp;
    const Tracer *tracer;
    const Tables *tables;
    const Recipe *recipe;
    const NoiseTable *noise; /* NULL to measure */
    PlaneShape shape;
    int length;
    Surface samples[SPAN_MAX], guides[SPAN_MAX], backdrops[SPAN_MAX];
    Surface vectors[DIRECTIONS][SPAN_MAX], luma_cells[SPAN_MAX];
} TubeSpan;

/* A block's corner, in 1 / PLACE_ONE of its plane's pixels. */
typedef struct Place {
    int x, y;
} Place;

/* Where the motion takes neighbouring blocks of the anchor. */
typedef struct Paths {
    _Alignas(64) int x[SPAN_MAX][TUBE_RUN], y[SPAN_MAX][TUBE_RUN]; /* as in a Place */
    int level[TUBE_RUN]; /* of their noise; without a table, their brightness */
} Paths;

typedef struct Tube {
    TubeBlocks blocks;
    int x[TUBE_MAX], y[TUBE_MAX];
    unsigned counted; /* a bit for each block that is still where the motion took it */
    int level;        /* as in Paths */
} Tube;

/* Both follow up to TUBE_RUN blocks of one row of a grid. */
struct Tracer {
    void (*paths)(Paths *out, int count, const TubeSpan *span, const Grid *grid, int column,
                  int row);
    void (*tubes)(Tube *out, int count, const TubeSpan *span, const Grid *grid, int column,
                  int row);
};

void tracer_init(Tracer *tracer, unsigned features);
void tracer_init_avx2(Tracer *tracer);
void tracer_init_avx512(Tracer *tracer);

/* A tube as the gain sees it. */
typedef struct Spectrum {
    Cube guide_cube;
    Mixing mixing; /* only if the recipe has sweeps */
    Cube *cube;
    const Cube *guide; /* NULL, or else `guide_cube` */
    Gain gain;
    bool mixed;
} Spectrum;

/* Before and after Dsp.isolate_noise. At the end, the cube holds the noise of the blocks. */
void tube_analyse(Spectrum *out, Cube *cube, const Tube *tube, const TubeSpan *span);
void tube_synthesise(const Spectrum *spectrum, const Tube *tube, const TubeSpan *span);

/* For a span that flickers. `pilot` may be NULL. */
void tube_level_flicker(Cube *cube, Cube *pilot, const Tube *tube, const TubeSpan *span);

void tube_measure(NoiseSample *out, const Tube *tube, const TubeSpan *span);

static inline const NoiseLevel *tube_noise_level(const Tube *tube, const TubeSpan *span)
{
    return &span->noise->level[tube->level];
}

/* Makes a block of this mean come out with a first coefficient of zero, if it is in reach. */
static inline void set_backdrop(TubeBlocks *blocks, int mean)
{
    const int centred = mean - MEAN_GRAY - blocks->centre / 4;
    blocks->backdrop = iclip(centred * (1 << blocks->zoom), -MEAN_GRAY, MEAN_GRAY);
}

#endif
