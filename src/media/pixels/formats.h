/* The pixel formats that a video passes through around the denoiser. */
#ifndef SRC_MEDIA_PIXELS_FORMATS_H
#define SRC_MEDIA_PIXELS_FORMATS_H

#include "src/media/pixels/pixels.h"

typedef struct Formats {
    enum AVPixelFormat base;   /* frames are converted to it first; nearly always their own */
    enum AVPixelFormat result; /* like `base` but for its depth; AV_PIX_FMT_NONE if there is none */
} Formats;

/* A depth of 0 keeps the frame's. */
Formats formats_choose(const AVFrame *frame, int depth);

bool formats_is_opaque(const AVFrame *frame);

/* Whether the denoiser takes its planes as they are. */
bool formats_is_plain(enum AVPixelFormat format);

/* The plain format with the very same samples, as yuv420p has those of nv12; or AV_PIX_FMT_NONE. */
enum AVPixelFormat formats_planar_twin(enum AVPixelFormat format);

/* The planes of luma and chroma that such a picture has, or would have. */
avd_format formats_for_denoiser(const PictureFormat *picture);

#endif
