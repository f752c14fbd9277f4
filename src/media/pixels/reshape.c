#include "src/media/pixels/reshape.h"

#include <stdio.h>

#include <libavutil/imgutils.h>
#include <libavutil/pixdesc.h>

#include "src/media/common/compat.h"

enum {
    ALIGNMENT = 2,     /* of sizes */
    BAR_ALIGNMENT = 4, /* for subsampled chroma in fields */
    ROWS_AT_ONCE = 32, /* so that a turn's columns are still in the cache */
};

void reshape_close(Reshape *reshape)
{
    converter_close(&reshape->widener);
    converter_close(&reshape->scaler);
}

Crop reshape_crop(const Reshape *reshape, int width, int height)
{
    const Crop crop = reshape->crop;
    return crop.left + crop.right < width && crop.top + crop.bottom < height ? crop : (Crop){0};
}

Shape reshape_shape(const Reshape *reshape, Shape shape)
{
    const Crop crop = reshape_crop(reshape, shape.width, shape.height);
    shape.width -= crop.left + crop.right;
    shape.height -= crop.top + crop.bottom;
    if (!reshape->turn.swaps)
        return shape;
    return (Shape){shape.height, shape.width,
                   shape.aspect.num ? av_inv_q(shape.aspect) : shape.aspect};
}

enum AVFieldOrder reshape_fields(const Reshape *reshape, enum AVFieldOrder order, int height)
{
    if (order == AV_FIELD_PROGRESSIVE || reshape->turn.swaps)
        return AV_FIELD_PROGRESSIVE;
    const int top_row = reshape->turn.flips ? height - reshape->crop.bottom - 1 : reshape->crop.top;
    return (order == AV_FIELD_TT) == (top_row % 2 == 0) ? AV_FIELD_TT : AV_FIELD_BB;
}

/* Whether every plane can be treated like luma. */
static bool has_whole_chroma(const Reshape *reshape, const AVFrame *frame)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(frame->format);
    const int across = (1 << layout->log2_chroma_w) - 1, down = (1 << layout->log2_chroma_h) - 1;
    const Crop crop = reshape_crop(reshape, frame->width, frame->height);
    if (!across && !down)
        return true;
    return layout->flags & AV_PIX_FMT_FLAG_PLANAR && (!reshape->turn.swaps || across == down) &&
           !((frame->width | crop.left | crop.right) & across) &&
           !((frame->height | crop.top | crop.bottom) & down);
}

static int widen(Reshape *reshape, AVFrame *frame)
{
    const bool alpha = av_pix_fmt_desc_get(frame->format)->flags & AV_PIX_FMT_FLAG_ALPHA;
    const int depth = pixels_depth(frame->format);
    char name[32];
    snprintf(name, sizeof(name), "yuv%s444p%.0d", alpha ? "a" : "", depth > 8 ? depth : 0);
    PictureFormat picture = pixels_picture_of(frame);
    picture.format = av_get_pix_fmt(name);
    return picture.format == AV_PIX_FMT_NONE
               ? AVERROR(ENOSYS)
               : converter_bring_to(&reshape->widener, frame, &picture);
}

/* `from` is the first pixel, and the two steps lead to the next column and row of the result. */
static inline void gather(uint8_t *to, ptrdiff_t stride, const uint8_t *from, ptrdiff_t across,
                          ptrdiff_t down, int width, int height, int size)
{
    for (int top = 0; top < height; top += ROWS_AT_ONCE)
        for (int x = 0; x < width; x++)
            for (int y = top; y < FFMIN(top + ROWS_AT_ONCE, height); y++)
                memcpy(to + y * stride + x * size, from + y * down + x * across, size);
}

static void turn_plane(const Reshape *reshape, AVFrame *result, const AVFrame *frame, int plane,
                       int size)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(frame->format);
    const Turn turn = reshape->turn;
    const Crop crop = reshape_crop(reshape, frame->width, frame->height);
    const int shift_x = plane % 3 ? layout->log2_chroma_w : 0;
    const int shift_y = plane % 3 ? layout->log2_chroma_h : 0;
    const int width = result->width >> shift_x, height = result->height >> shift_y;
    const ptrdiff_t row = frame->linesize[plane];
    ptrdiff_t across = turn.swaps ? row : size, down = turn.swaps ? size : row;
    const uint8_t *from = frame->data[plane] + (crop.top >> shift_y) * row +
                          (crop.left >> shift_x) * size + turn.mirrors * (width - 1) * across +
                          turn.flips * (height - 1) * down;
    across *= turn.mirrors ? -1 : 1;
    down *= turn.flips ? -1 : 1;

    uint8_t *to = result->data[plane];
    const ptrdiff_t stride = result->linesize[plane];
    if (across == size)
        av_image_copy_plane(to, (int)stride, from, (int)down, width * size, height);
    else if (size == 1) /* with a constant size, the copy is one instruction */
        gather(to, stride, from, across, down, width, height, 1);
    else if (size == 2)
        gather(to, stride, from, across, down, width, height, 2);
    else
        gather(to, stride, from, across, down, width, height, size);
}

/* A frame like this one, but of another shape, with pixels yet to be set. */
static int create_like(AVFrame **created, const AVFrame *frame, Shape shape)
{
    AVFrame *result = *created = av_frame_alloc();
    int ret = result ? av_frame_copy_props(result, frame) : AVERROR(ENOMEM);
    if (ret < 0)
        return ret;
    result->format = frame->format;
    result->width = shape.width;
    result->height = shape.height;
    result->sample_aspect_ratio = shape.aspect;
    return av_frame_get_buffer(result, 0);
}

static int replace(AVFrame *frame, AVFrame **result, int ret)
{
    if (ret >= 0) {
        av_frame_unref(frame);
        av_frame_move_ref(frame, *result);
    }
    av_frame_free(result);
    return ret;
}

int reshape_turn(Reshape *reshape, AVFrame *frame)
{
    if (!turn_moves_pixels(reshape->turn) && !crop_removes_pixels(reshape->crop))
        return 0;
    AVFrame *result = NULL;
    int ret = has_whole_chroma(reshape, frame) ? 0 : widen(reshape, frame);
    if (ret >= 0 &&
        (ret = create_like(&result, frame, reshape_shape(reshape, shape_of(frame)))) >= 0) {
        int sizes[4];
        av_image_fill_max_pixsteps(sizes, NULL, av_pix_fmt_desc_get(frame->format));
        for (int plane = 0; plane < av_pix_fmt_count_planes(frame->format); plane++)
            turn_plane(reshape, result, frame, plane, sizes[plane]);
        compat_set_field_order(result,
                               reshape_fields(reshape, compat_field_order(frame), frame->height));
    }
    return replace(frame, &result, ret);
}

static int align(double size)
{
    return (int)FFMIN(ceil(size / ALIGNMENT - 0.01) * ALIGNMENT, AVD_MAX_SIDE);
}

static double display_ratio(Shape shape)
{
    return shape.width * shape_aspect(shape) / shape.height;
}

Shape reshape_cover(Shape one, Shape other)
{
    const Shape finer = shape_aspect(other) < shape_aspect(one) ? other : one;
    const int height = FFMAX(one.height, other.height);
    const double ratio = FFMAX(display_ratio(one), display_ratio(other));
    return (Shape){align(height * ratio / shape_aspect(finer)), height, finer.aspect};
}

Shape reshape_to_square_pixels(Shape shape)
{
    const double aspect = shape_aspect(shape);
    return (Shape){aspect > 1 ? align(shape.width * aspect) : shape.width,
                   aspect < 1 ? align(shape.height / aspect) : shape.height,
                   {1, 1}};
}

/* Bars that are too thin to align are left out. */
static int shrink_between_bars(int size, double share)
{
    const int bar = (int)(size * (1 - share) / 2) / BAR_ALIGNMENT * BAR_ALIGNMENT;
    return FFMAX(size - 2 * bar, 1);
}

Shape reshape_fitted(Shape frame, Shape canvas)
{
    const double share = display_ratio(frame) / display_ratio(canvas);
    if (share < 1)
        canvas.width = shrink_between_bars(canvas.width, share);
    else
        canvas.height = shrink_between_bars(canvas.height, 1 / share);
    return canvas;
}

static int add_bars(AVFrame *frame, Shape canvas)
{
    AVFrame *result = NULL;
    int ret = create_like(&result, frame, canvas);
    ptrdiff_t strides[4];
    for (int plane = 0; ret >= 0 && plane < 4; plane++)
        strides[plane] = result->linesize[plane];
    if (ret >= 0)
        ret = av_image_fill_black(result->data, strides, frame->format, frame->color_range,
                                  canvas.width, canvas.height);

    const int shift_y = av_pix_fmt_desc_get(frame->format)->log2_chroma_h;
    const int left = (canvas.width - frame->width) / 2, top = (canvas.height - frame->height) / 2;
    for (int plane = 0; ret >= 0 && plane < av_pix_fmt_count_planes(frame->format); plane++) {
        const int shift = plane % 3 ? shift_y : 0;
        av_image_copy_plane(result->data[plane] + (top >> shift) * strides[plane] +
                                av_image_get_linesize(frame->format, left, plane),
                            result->linesize[plane], frame->data[plane], frame->linesize[plane],
                            av_image_get_linesize(frame->format, frame->width, plane),
                            AV_CEIL_RSHIFT(frame->height, shift));
    }
    return replace(frame, &result, ret);
}

int reshape_fit(Reshape *reshape, AVFrame *frame, const PictureFormat *picture, AVRational aspect)
{
    const Shape canvas = {picture->width, picture->height, aspect};
    const Shape fitted = reshape_fitted(shape_of(frame), canvas);
    PictureFormat inner = *picture;
    inner.width = fitted.width;
    inner.height = fitted.height;
    const int ret = converter_bring_to(&reshape->scaler, frame, &inner);
    frame->sample_aspect_ratio = aspect;
    return ret < 0 || shape_equal(fitted, canvas) ? ret : add_bars(frame, canvas);
}
