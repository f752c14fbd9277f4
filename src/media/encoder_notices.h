/* Tells the user which encoder has been chosen, and what its pixel format costs. */
#ifndef SRC_MEDIA_ENCODER_NOTICES_H
#define SRC_MEDIA_ENCODER_NOTICES_H

#include "src/media/encoder.h"

void encoder_notices_give(const Encoder *encoder, const Plan *plan);

#endif
