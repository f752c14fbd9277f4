/* Brings frames to one size and pixel format. */
#ifndef SRC_MEDIA_CONVERTER_H
#define SRC_MEDIA_CONVERTER_H

#include "src/media/frame_pool.h"

typedef struct Converter {
    FramePool target;
    Picture source; /* what `scaler` is set up for */
    struct SwsContext *scaler;
} Converter;

int converter_open(Converter *converter, const Picture *target);
void converter_close(Converter *converter);

/* Replaces the frame's pixels, unless they already have the target's size and format. */
int converter_apply(Converter *converter, AVFrame *frame);

#endif
