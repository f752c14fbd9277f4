/* The trained network that tells noise from picture in measured tubes. */
#ifndef SRC_DENOISE_NOISE_SURVEY_NETWORK_H
#define SRC_DENOISE_NOISE_SURVEY_NETWORK_H

#include "base/common.h"
#include "src/denoise/noise/noise_model.h"

/* Is added to every measured power. */
#define LEAST_POWER 1e-4f

/* One plane's measured tubes, of which there are at most MAP_CELLS. */
typedef struct NoiseSurvey {
    const NoiseSample *samples;
    Grid grid;
    int stride; /* from one row of samples to the next */
    int tube_length, depth;
    bool chroma;
} NoiseSurvey;

typedef struct SurveyScratch SurveyScratch;
size_t survey_scratch_size(void);

static inline const NoiseSample *survey_sample(const NoiseSurvey *survey, int index)
{
    return &survey->samples[index / survey->grid.columns * survey->stride +
                            index % survey->grid.columns];
}

/* A cell lies between four measured tubes. */
static inline Grid survey_cells(const NoiseSurvey *survey)
{
    Grid cells = survey->grid;
    cells.columns = imax(cells.columns - 1, 1);
    cells.rows = imax(cells.rows - 1, 1);
    return cells;
}

/* Powers are natural logarithms of variances in 8-bit steps. */
typedef struct Estimate {
    float spectrum[POWERS], curve[BRIGHTNESS_BINS], cells[MAP_CELLS]; /* add up to the noise */
    float frozen;                                                     /* as in NoiseModel */
    float powers[MAP_CELLS][POWERS];                                  /* of each tube */
    float says[MAP_CELLS]; /* how well a tube shows the noise, over its mean power */
} Estimate;

/* The estimate lies in the scratch, until the next. */
const Estimate *survey_estimate(SurveyScratch *scratch, const NoiseSurvey *survey);

#endif
