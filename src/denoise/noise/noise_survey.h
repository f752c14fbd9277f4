/* Picks the tubes of one span that show noise and little else. Figures are in 8-bit steps. */
#ifndef SRC_DENOISE_NOISE_NOISE_SURVEY_H
#define SRC_DENOISE_NOISE_NOISE_SURVEY_H

#include "base/region.h"
#include "kernels/types.h"

/* Below any noise that samples can hold; keeps ratios and logarithms finite. */
#define POWER_FLOOR 1e-8f

/* Every member is a sum, so that summaries can be weighted and added. */
typedef struct NoiseSummary {
    float tubes[BRIGHTNESS_BINS];
    float log_power[BRIGHTNESS_BINS]; /* times the tubes */
    float band[BANDS][BLOCK_AREA];    /* at a power of 1, times the tubes of all bins */
} NoiseSummary;

/* One plane's grid of measured tubes. */
typedef struct NoiseSurvey {
    const NoiseSample *samples;
    int columns, rows;
    int tube_length, depth;
} NoiseSurvey;

typedef struct NoiseScratch {
    struct Candidate *candidates;
    float *values;
} NoiseScratch;

/* For both rounds of a region. */
void noise_carve(NoiseScratch *scratch, Region *region, int samples);

void noise_summarise(NoiseSummary *out, const NoiseScratch *scratch, const NoiseSurvey *survey);
void noise_pool(NoiseSummary *pool, const NoiseSummary *summary, float weight);

/* Rings of spatial frequency, from coarse to fine. */
#define RINGS 3

static inline int ring_of(int frequency)
{
    const int diagonal = frequency % BLOCK + frequency / BLOCK;
    return (diagonal > 2) + (diagonal > 5);
}

/* The band that holds the least of the picture. A bin's power is the mean of it. */
static inline int cleanest_band(int tube_length)
{
    return band_of(tube_length - 1, tube_length);
}

#endif
