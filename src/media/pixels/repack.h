/* Moves samples between layouts and depths exactly, which swscale does not promise. */
#ifndef SRC_MEDIA_PIXELS_REPACK_H
#define SRC_MEDIA_PIXELS_REPACK_H

#include "src/media/pixels/pixels.h"

/* Whether each sample of `to` is a constant, or one sample of `from` at another depth. */
bool repack_is_possible(enum AVPixelFormat from, enum AVPixelFormat to);

/* The frames have the same size and range, and `to` is from a pool. */
int repack(AVFrame *to, const AVFrame *from);

#endif
