/* Reduces a frame to the 255 colours that suit it best, and one that is transparent. */
#ifndef SRC_MEDIA_PALETTE_H
#define SRC_MEDIA_PALETTE_H

#include <libavutil/frame.h>

#define PALETTE_SOURCE_FORMAT AV_PIX_FMT_RGB32

/* Replaces the frame's pixels with AV_PIX_FMT_PAL8. There is no dither, which would be noise. */
int palette_apply(AVFrame *frame);

#endif
