/* Pixel formats: what they hold, and what is lost between one and another. */
#ifndef SRC_MEDIA_PIXELS_PIXELS_H
#define SRC_MEDIA_PIXELS_PIXELS_H

#include <stdbool.h>

#include <libavcodec/avcodec.h>

#include "src/avdenoise.h"

/* What all the frames at one point of the pipeline have in common. */
typedef struct PictureFormat {
    int width, height;
    enum AVPixelFormat format;
    enum AVColorSpace matrix;
    enum AVColorRange range;
    enum AVFieldOrder fields; /* AV_FIELD_PROGRESSIVE, AV_FIELD_TT or AV_FIELD_BB */
} PictureFormat;

PictureFormat pixels_picture_of(const AVFrame *frame);

/* One of the three orders that a picture has, for any of libav's. */
static inline enum AVFieldOrder pixels_field_order(enum AVFieldOrder order)
{
    return order == AV_FIELD_TT || order == AV_FIELD_TB   ? AV_FIELD_TT
           : order == AV_FIELD_BB || order == AV_FIELD_BT ? AV_FIELD_BB
                                                          : AV_FIELD_PROGRESSIVE;
}

/* Of zeros. NULL when memory runs out. */
AVFrame *pixels_blank_frame(enum AVPixelFormat format, int width, int height);

/* Relabels the old yuvj formats as their plain twins at full range. */
void pixels_normalize(AVFrame *frame);

/* `format` itself, unless it is a yuvj format. */
enum AVPixelFormat pixels_plain_twin(enum AVPixelFormat format);

typedef enum PixelModel {
    PIXELS_GRAY,
    PIXELS_YUV,
    PIXELS_RGB,
    PIXELS_XYZ,
} PixelModel;

PixelModel pixels_model(enum AVPixelFormat format);

/* The bits of the shallowest component. */
int pixels_depth(enum AVPixelFormat format);

bool pixels_same_subsampling(enum AVPixelFormat a, enum AVPixelFormat b);

/* The picture's YUV matrix or, if it names none, the one that players assume at its size. */
enum AVColorSpace pixels_matrix(const PictureFormat *picture);

/* `source` in another format, with the matrix and range that are usual after that conversion. */
PictureFormat pixels_convert(const PictureFormat *source, enum AVPixelFormat format);

/* From the mildest to the worst. */
enum {
    PIXELS_LOSE_CHROMA = 1 << 0,
    PIXELS_LOSE_DEPTH = 1 << 1,
    PIXELS_LOSE_MODEL = 1 << 2,
    PIXELS_LOSE_ALPHA = 1 << 3,
    PIXELS_LOSE_COLOUR = 1 << 4,
};

unsigned pixels_loss(enum AVPixelFormat from, enum AVPixelFormat to);

/* Ranks formats that lose the same: 0 for `from` itself, and more the less alike they are. */
int pixels_distance(enum AVPixelFormat from, enum AVPixelFormat to);

/* Tells the user of a conversion, if the formats differ. */
void pixels_announce(const char *file, enum AVPixelFormat from, enum AVPixelFormat to,
                     const char *purpose);

/* The same, and `remedy` ends the line if the conversion loses any of what is to be `told`. */
void pixels_announce_with_remedy(const char *file, enum AVPixelFormat from, enum AVPixelFormat to,
                                 unsigned told, const char *purpose, const char *remedy);

#endif
