/* The size and the aspect of frames, and how they are to be cropped and turned for showing. */
#ifndef SRC_MEDIA_COMMON_SHAPE_H
#define SRC_MEDIA_COMMON_SHAPE_H

#include <stdbool.h>

#include <math.h>

#include <libavutil/frame.h>

typedef struct Shape {
    int width, height;
    AVRational aspect; /* of a pixel; 0 if it is unknown, which counts as square */
} Shape;

/* The axes are swapped first. */
typedef struct Turn {
    bool swaps, mirrors, flips;
    bool askew; /* by another angle than those; the rest is then false */
} Turn;

static inline Shape shape_of(const AVFrame *frame)
{
    return (Shape){frame->width, frame->height, frame->sample_aspect_ratio};
}

static inline double shape_aspect(Shape shape)
{
    return shape.aspect.num > 0 && shape.aspect.den > 0 ? av_q2d(shape.aspect) : 1;
}

static inline bool shape_same_aspect(Shape one, Shape other, double tolerance)
{
    return fabs(shape_aspect(one) / shape_aspect(other) - 1) <= tolerance;
}

static inline bool shape_equal(Shape one, Shape other)
{
    return one.width == other.width && one.height == other.height &&
           shape_same_aspect(one, other, 0.01);
}

static inline bool turn_moves_pixels(Turn turn)
{
    return turn.swaps || turn.mirrors || turn.flips;
}

typedef struct Crop {
    int left, top, right, bottom;
} Crop;

static inline bool crop_removes_pixels(Crop crop)
{
    return crop.left || crop.top || crop.right || crop.bottom;
}

#endif
