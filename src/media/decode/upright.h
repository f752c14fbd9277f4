/* A frame as a viewer sees it. */
#ifndef SRC_MEDIA_DECODE_UPRIGHT_H
#define SRC_MEDIA_DECODE_UPRIGHT_H

#include "src/media/demux/input.h"

/* Converts it to 8-bit RGBA, and crops and turns it as the input's labels say. */
int upright_convert(const Input *input, AVFrame *frame);

#endif
