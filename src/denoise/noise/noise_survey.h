/* Finds the noise in the measured tubes of one span, with a trained network. */
#ifndef SRC_DENOISE_NOISE_NOISE_SURVEY_H
#define SRC_DENOISE_NOISE_NOISE_SURVEY_H

#include "src/denoise/noise/noise_model.h"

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

void noise_survey(NoiseModel *out, SurveyScratch *scratch, const NoiseSurvey *survey);

#endif
