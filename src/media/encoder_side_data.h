/* Which of the data that travels with frames reaches the new bitstream, and how. */
#ifndef SRC_MEDIA_ENCODER_SIDE_DATA_H
#define SRC_MEDIA_ENCODER_SIDE_DATA_H

#include "src/media/input.h"

/* Sets up an encoder that is not yet open for static HDR data, chroma siting and captions. */
int encoder_side_data_declare(AVCodecContext *context, const Input *input);

bool encoder_side_data_holds_captions(AVCodecContext *context);

/* Removes what describes the old bitstream. */
void encoder_side_data_remove_stale(AVFrame *frame);

#endif
