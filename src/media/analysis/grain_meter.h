/* Measures what was taken out of a video, as the difference between source and result. */
#ifndef SRC_MEDIA_ANALYSIS_GRAIN_METER_H
#define SRC_MEDIA_ANALYSIS_GRAIN_METER_H

#include <stdint.h>

#include "src/media/pixels/converter.h"

enum {
    GRAIN_PLANES = 3,
    GRAIN_LAG = 3,               /* how far AV1's filter looks up, left and right */
    GRAIN_REACH = 2 * GRAIN_LAG, /* so two of its taps are at most this many columns apart */
    GRAIN_BINS = 10,             /* AV1 allows no more scaling points for chroma */
    GRAIN_UNIT = 16,             /* differences count in these parts of an 8-bit step */
};

/* Pairs of differences that lie a given way apart. */
typedef struct GrainPairs {
    int64_t count, products;
} GrainPairs;

/* Differences where the result's luma, as an 8-bit level, is in a given range. */
typedef struct GrainBin {
    int64_t count, levels, squares;
} GrainBin;

typedef struct GrainPlaneSums {
    /* By rows down, and GRAIN_REACH + columns right. Row 0 has no left half: it is symmetric. */
    GrainPairs pairs[GRAIN_LAG + 1][2 * GRAIN_REACH + 1];
    GrainBin bins[GRAIN_BINS];
} GrainPlaneSums;

/* Nothing but int64_t, so that however a scene is split, its parts add up to the same bytes. */
typedef struct GrainSums {
    GrainPlaneSums planes[GRAIN_PLANES];
} GrainSums;

void grain_sums_add(GrainSums *to, const GrainSums *from);

/* Makes them count half as much against those that are added later. */
void grain_sums_halve(GrainSums *sums);

/*
 * Makes them describe the grain that brings the result back to these sigmas, in 8-bit steps. What
 * was removed and what was left are the same noise and add up, but new grain adds only its power.
 */
void grain_sums_top_up(GrainSums *sums, const float sigmas[GRAIN_PLANES]);

typedef struct GrainMeter {
    FramePool excerpts; /* for the rows that are to be converted */
    Converter converter;
    AVFrame *source, *result; /* converted; NULL if frames are measured as they come */
    float *source_row, *result_row;
    int16_t *strip; /* rows of differences */
} GrainMeter;

/* `meter` starts zeroed, and needs closing even if this fails. */
int grain_meter_open(GrainMeter *meter, const PictureFormat *picture);
void grain_meter_close(GrainMeter *meter);

/* Both frames have the picture's size and format, which component_read() must be able to read. */
int grain_meter_add(GrainMeter *meter, GrainSums *sums, const AVFrame *source,
                    const AVFrame *result);

#endif
