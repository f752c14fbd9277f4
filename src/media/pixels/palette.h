/* Reduces a frame to the 255 colours that suit it best, and one that is transparent. */
#ifndef SRC_MEDIA_PIXELS_PALETTE_H
#define SRC_MEDIA_PIXELS_PALETTE_H

#include <libavcodec/packet.h>
#include <libavutil/frame.h>

#define PALETTE_SOURCE_FORMAT AV_PIX_FMT_RGB32

/* Replaces the frame's pixels with AV_PIX_FMT_PAL8. There is no dither, which would be noise. */
int palette_apply(AVFrame *frame);

/* Makes a GIF frame vanish after its time, or it would show through the next one's holes. */
int palette_clear_after(AVPacket *gif);

#endif
