/* Tells the user which encoder has been chosen, and what its pixel format costs. */
#ifndef SRC_MEDIA_ENCODE_ENCODER_NOTICES_H
#define SRC_MEDIA_ENCODE_ENCODER_NOTICES_H

#include "src/media/encode/encoder.h"

void encoder_notices_give(const Encoder *encoder, const OutputPlan *plan);

#endif
