/* Makes a model of the noise from the measured tubes of one span. */
#ifndef SRC_DENOISE_NOISE_NOISE_SURVEY_H
#define SRC_DENOISE_NOISE_NOISE_SURVEY_H

#include "src/denoise/noise/survey_network.h"

void noise_survey(NoiseModel *out, SurveyScratch *scratch, const NoiseSurvey *survey);

#endif
