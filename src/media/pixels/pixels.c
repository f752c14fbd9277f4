#include "src/media/pixels/pixels.h"

#include <libavutil/avstring.h>
#include <libavutil/common.h>
#include <libavutil/pixdesc.h>

#include "src/media/common/compat.h"
#include "src/media/common/report.h"

enum {
    MAX_STANDARD_DEFINITION_HEIGHT = 576,
};

static const struct {
    enum AVPixelFormat full_range, plain;
} jpeg_formats[] = {
    {AV_PIX_FMT_YUVJ411P, AV_PIX_FMT_YUV411P}, {AV_PIX_FMT_YUVJ420P, AV_PIX_FMT_YUV420P},
    {AV_PIX_FMT_YUVJ422P, AV_PIX_FMT_YUV422P}, {AV_PIX_FMT_YUVJ440P, AV_PIX_FMT_YUV440P},
    {AV_PIX_FMT_YUVJ444P, AV_PIX_FMT_YUV444P},
};

enum AVPixelFormat pixels_plain_twin(enum AVPixelFormat format)
{
    for (size_t i = 0; i < FF_ARRAY_ELEMS(jpeg_formats); i++)
        if (format == jpeg_formats[i].full_range)
            return jpeg_formats[i].plain;
    return format;
}

AVFrame *pixels_blank_frame(enum AVPixelFormat format, int width, int height)
{
    AVFrame *frame = av_frame_alloc();
    if (!frame)
        return NULL;
    frame->format = format;
    frame->width = width;
    frame->height = height;
    if (av_frame_get_buffer(frame, 0) < 0)
        av_frame_free(&frame);
    for (int i = 0; frame && i < AV_NUM_DATA_POINTERS && frame->buf[i]; i++)
        memset(frame->buf[i]->data, 0, frame->buf[i]->size);
    return frame;
}

void pixels_normalize(AVFrame *frame)
{
    const enum AVPixelFormat plain = pixels_plain_twin(frame->format);
    if (plain != frame->format)
        frame->color_range = AVCOL_RANGE_JPEG;
    frame->format = plain;
}

PictureFormat pixels_picture_of(const AVFrame *frame)
{
    return (PictureFormat){frame->width,      frame->height,      frame->format,
                           frame->colorspace, frame->color_range, compat_field_order(frame)};
}

PixelModel pixels_model(enum AVPixelFormat format)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(format);
    if (layout->flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_BAYER))
        return PIXELS_RGB;
    if (av_strstart(layout->name, "xyz", NULL))
        return PIXELS_XYZ;
    return layout->nb_components >= 3 ? PIXELS_YUV : PIXELS_GRAY;
}

int pixels_depth(enum AVPixelFormat format)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(format);
    int depth = layout->comp[0].depth;
    for (int i = 1; i < FFMIN(layout->nb_components, 3); i++)
        depth = FFMIN(depth, layout->comp[i].depth);
    return depth;
}

bool pixels_same_subsampling(enum AVPixelFormat a, enum AVPixelFormat b)
{
    const AVPixFmtDescriptor *first = av_pix_fmt_desc_get(a), *second = av_pix_fmt_desc_get(b);
    return first->log2_chroma_w == second->log2_chroma_w &&
           first->log2_chroma_h == second->log2_chroma_h;
}

enum AVColorSpace pixels_matrix(const PictureFormat *picture)
{
    if (picture->matrix != AVCOL_SPC_UNSPECIFIED && picture->matrix != AVCOL_SPC_RGB &&
        picture->matrix != AVCOL_SPC_RESERVED)
        return picture->matrix;
    return picture->height > MAX_STANDARD_DEFINITION_HEIGHT ? AVCOL_SPC_BT709 : AVCOL_SPC_SMPTE170M;
}

PictureFormat pixels_convert(const PictureFormat *source, enum AVPixelFormat format)
{
    const PixelModel from = pixels_model(source->format), to = pixels_model(format);
    PictureFormat result = *source;
    result.format = format;
    if (from == to)
        return result;

    if (to == PIXELS_RGB || to == PIXELS_XYZ) {
        result.matrix = AVCOL_SPC_RGB;
        result.range = AVCOL_RANGE_JPEG;
    } else if (from == PIXELS_RGB || from == PIXELS_XYZ) {
        result.matrix = pixels_matrix(source);
        result.range = to == PIXELS_GRAY ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    } else if (source->matrix == AVCOL_SPC_RGB) { /* as gray images are tagged */
        result.matrix = AVCOL_SPC_UNSPECIFIED;
    }
    return result;
}

unsigned pixels_loss(enum AVPixelFormat from, enum AVPixelFormat to)
{
    const AVPixFmtDescriptor *before = av_pix_fmt_desc_get(from), *after = av_pix_fmt_desc_get(to);
    const bool paletted = before->flags & AV_PIX_FMT_FLAG_PAL; /* its flags claim alpha always */
    unsigned loss = 0;
    if (before->flags & ~after->flags & AV_PIX_FMT_FLAG_ALPHA && !paletted)
        loss |= PIXELS_LOSE_ALPHA;
    if (pixels_depth(to) < pixels_depth(from) ||
        before->flags & ~after->flags & AV_PIX_FMT_FLAG_FLOAT)
        loss |= PIXELS_LOSE_DEPTH;
    if (pixels_model(from) == PIXELS_GRAY)
        return loss;

    if (pixels_model(to) != pixels_model(from))
        loss |= pixels_model(to) == PIXELS_GRAY ? PIXELS_LOSE_COLOUR : PIXELS_LOSE_MODEL;
    if (after->log2_chroma_w > before->log2_chroma_w ||
        after->log2_chroma_h > before->log2_chroma_h)
        loss |= PIXELS_LOSE_CHROMA;
    return loss;
}

/* Any shortfall costs more than any excess. */
static int shortfall_or_excess(int wanted, int offered)
{
    return offered < wanted ? 32 * (wanted - offered) : offered - wanted;
}

int pixels_distance(enum AVPixelFormat from, enum AVPixelFormat to)
{
    if (from == to)
        return 0;
    const AVPixFmtDescriptor *before = av_pix_fmt_desc_get(from), *after = av_pix_fmt_desc_get(to);
    const int distance = 1 + 4 * shortfall_or_excess(pixels_depth(from), pixels_depth(to)) +
                         (pixels_model(from) != pixels_model(to)) +
                         !!((before->flags ^ after->flags) & AV_PIX_FMT_FLAG_ALPHA);
    /* 4:2:0 is the cheapest stand-in for gray that plays everywhere. */
    if (pixels_model(from) == PIXELS_GRAY && pixels_model(to) != PIXELS_GRAY)
        return distance + 1 + !pixels_same_subsampling(to, AV_PIX_FMT_YUV420P);
    return distance + shortfall_or_excess(after->log2_chroma_w, before->log2_chroma_w) +
           shortfall_or_excess(after->log2_chroma_h, before->log2_chroma_h);
}

void pixels_announce_with_remedy(const char *file, enum AVPixelFormat from, enum AVPixelFormat to,
                                 unsigned told, const char *purpose, const char *remedy)
{
    static const char *const names[] = {"chroma resolution", "bit depth", "exact colour values",
                                        "transparency", "colour"};
    if (from == to)
        return;

    const unsigned loss = pixels_loss(from, to) & told;
    char losses[128] = "";
    for (unsigned i = 0; i < FF_ARRAY_ELEMS(names); i++) {
        const char *joint = !losses[0] ? ", which loses " : loss >> (i + 1) ? ", " : " and ";
        if (loss >> i & 1)
            av_strlcatf(losses, sizeof(losses), "%s%s", joint, names[i]);
    }
    report(loss ? MEDIA_WARNING : MEDIA_NOTICE, file, "converting %s to %s for %s%s%s",
           av_get_pix_fmt_name(from), av_get_pix_fmt_name(to), purpose, losses, loss ? remedy : "");
}

void pixels_announce(const char *file, enum AVPixelFormat from, enum AVPixelFormat to,
                     const char *purpose)
{
    pixels_announce_with_remedy(file, from, to, ~0U, purpose, "");
}
