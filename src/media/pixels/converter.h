/* Brings frames to one size, pixel format, range and matrix. */
#ifndef SRC_MEDIA_PIXELS_CONVERTER_H
#define SRC_MEDIA_PIXELS_CONVERTER_H

#include "src/media/pixels/frame_pool.h"

typedef struct Converter {
    FramePool target;
    PictureFormat source;          /* what `scalers` are set up for */
    struct SwsContext *scalers[2]; /* one for the frame, or one for each field */
} Converter;

int converter_open(Converter *converter, const PictureFormat *target);
void converter_close(Converter *converter);

/* Replaces the frame's pixels, unless they already suit the target. */
int converter_apply(Converter *converter, AVFrame *frame);

/* The same for a target that may change. The converter starts zeroed, and needs no opening. */
int converter_bring_to(Converter *converter, AVFrame *frame, const PictureFormat *target);

#endif
