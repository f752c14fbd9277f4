/*
 * Turns measurements into the parameters of AV1's film grain synthesis.
 *
 * For each plane, a decoder runs white noise through a recursive filter to make a template. It
 * adds that to the picture, scaled by a function of brightness.
 */
#ifndef SRC_MEDIA_ANALYSIS_GRAIN_FIT_H
#define SRC_MEDIA_ANALYSIS_GRAIN_FIT_H

#include "src/media/analysis/grain_meter.h"

enum {
    GRAIN_TAPS = 2 * GRAIN_LAG * (GRAIN_LAG + 1),
};

typedef struct GrainPoint {
    uint8_t level, scaling;
} GrainPoint;

typedef struct GrainPlane {
    int8_t taps[GRAIN_TAPS]; /* for the samples that precede the new one, in reading order */
    int point_count;         /* 0 if the plane was not measured */
    GrainPoint points[GRAIN_BINS];
} GrainPlane;

typedef struct GrainModel {
    int ar_shift;          /* the taps' fraction bits */
    int grain_scale_shift; /* halvings of the white noise */
    int scaling_shift;     /* the scalings' fraction bits */
    GrainPlane planes[GRAIN_PLANES];
} GrainModel;

/* The result is valid and its filters are stable, even if nothing was measured. */
GrainModel grain_fit(const GrainSums *sums);

#endif
