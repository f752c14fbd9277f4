/*
 * AV1's decoder adds grain to a clean picture. Where all noise is to go, the clean picture is the
 * better start. Whatever then compares source and result gets grain like the decoder's from here.
 */
#ifndef SRC_MEDIA_DECODE_DECODER_GRAIN_H
#define SRC_MEDIA_DECODE_DECODER_GRAIN_H

#include <libavutil/frame.h>

/* Adds to `source` the grain that `described` says was left out, if any. */
int decoder_grain_imitate(AVFrame *source, const AVFrame *described);

#endif
