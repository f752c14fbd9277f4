#include "src/media/converter.h"

#include <string.h>

#include <libswscale/swscale.h>

enum {
    FIXED_POINT_ONE = 1 << 16,
    SCALER_FLAGS = SWS_BICUBIC | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INP | SWS_BITEXACT,
};

int converter_open(Converter *converter, const Picture *target)
{
    return frame_pool_open(&converter->target, target);
}

void converter_close(Converter *converter)
{
    sws_freeContext(converter->scaler);
    converter->scaler = NULL;
    frame_pool_close(&converter->target);
}

static int prepare_scaler(Converter *converter, const Picture *from)
{
    if (converter->scaler && !memcmp(from, &converter->source, sizeof(*from)))
        return 0;

    const Picture *to = &converter->target.picture;
    sws_freeContext(converter->scaler);
    converter->source = *from;
    converter->scaler = sws_getContext(from->width, from->height, from->format, to->width,
                                       to->height, to->format, SCALER_FLAGS, NULL, NULL, NULL);
    if (!converter->scaler)
        return AVERROR(ENOTSUP);

    /* The matrix matters only to RGB sources. Some versions return -1 for all others. */
    const int *matrix = sws_getCoefficients(to->matrix);
    (void)sws_setColorspaceDetails(converter->scaler, matrix, from->range == AVCOL_RANGE_JPEG,
                                   matrix, to->range == AVCOL_RANGE_JPEG, 0, FIXED_POINT_ONE,
                                   FIXED_POINT_ONE);
    return 0;
}

int converter_apply(Converter *converter, AVFrame *frame)
{
    const Picture from = pixels_picture_of(frame);
    const Picture *to = &converter->target.picture;
    if (from.width == to->width && from.height == to->height && from.format == to->format)
        return 0;

    AVFrame *result = av_frame_alloc();
    if (!result)
        return AVERROR(ENOMEM);
    int ret;
    if ((ret = prepare_scaler(converter, &from)) >= 0 &&
        (ret = av_frame_copy_props(result, frame)) >= 0 &&
        (ret = frame_pool_attach(&converter->target, result)) >= 0 &&
        (ret = sws_scale(converter->scaler, (const uint8_t *const *)frame->data, frame->linesize, 0,
                         from.height, result->data, result->linesize)) >= 0) {
        result->colorspace = to->matrix;
        result->color_range = to->range;
        av_frame_unref(frame);
        av_frame_move_ref(frame, result);
    }
    av_frame_free(&result);
    return ret < 0 ? ret : 0;
}
