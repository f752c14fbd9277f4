/* Pixel formats: which the denoiser takes, and what to use in place of one that will not do. */
#ifndef SRC_MEDIA_PIXELS_H
#define SRC_MEDIA_PIXELS_H

#include <stdbool.h>

#include <libavcodec/avcodec.h>

#include "src/avdenoise.h"

/* What all the frames at one point of the pipeline have in common. */
typedef struct Picture {
    int width, height;
    enum AVPixelFormat format;
    enum AVColorSpace matrix;
    enum AVColorRange range;
    enum AVFieldOrder fields; /* AV_FIELD_PROGRESSIVE, AV_FIELD_TT or AV_FIELD_BB */
} Picture;

Picture pixels_picture_of(const AVFrame *frame);

/* Relabels the old yuvj formats as their plain twins at full range. */
void pixels_normalize(AVFrame *frame);

/*
 * `source` in the nearest planar YUV or gray format among `formats`, which ends with
 * AV_PIX_FMT_NONE or is NULL for all. The format is AV_PIX_FMT_NONE if there is none.
 */
Picture pixels_nearest_planar(const Picture *source, const enum AVPixelFormat *formats);

/* What a conversion loses, such as "bit depth", or NULL if nothing. */
const char *pixels_loss(enum AVPixelFormat from, enum AVPixelFormat to);

/* Tells the user of a conversion, if the formats differ. */
void pixels_announce(const char *file, enum AVPixelFormat from, enum AVPixelFormat to,
                     const char *purpose);

/* For a result of pixels_nearest_planar(). */
avd_format pixels_denoiser_format(const Picture *picture);

#endif
