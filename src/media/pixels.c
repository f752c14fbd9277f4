#include "src/media/pixels.h"

#include <limits.h>

#include <libavutil/avconfig.h>
#include <libavutil/common.h>
#include <libavutil/pixdesc.h>

#include "src/media/compat.h"
#include "src/media/report.h"

enum {
    MAX_DEPTH = 16,
};

static const struct {
    enum AVPixelFormat full_range, plain;
} jpeg_formats[] = {
    {AV_PIX_FMT_YUVJ411P, AV_PIX_FMT_YUV411P}, {AV_PIX_FMT_YUVJ420P, AV_PIX_FMT_YUV420P},
    {AV_PIX_FMT_YUVJ422P, AV_PIX_FMT_YUV422P}, {AV_PIX_FMT_YUVJ440P, AV_PIX_FMT_YUV440P},
    {AV_PIX_FMT_YUVJ444P, AV_PIX_FMT_YUV444P},
};

static enum AVPixelFormat plain_format(enum AVPixelFormat format)
{
    for (size_t i = 0; i < FF_ARRAY_ELEMS(jpeg_formats); i++)
        if (format == jpeg_formats[i].full_range)
            return jpeg_formats[i].plain;
    return format;
}

void pixels_normalize(AVFrame *frame)
{
    const enum AVPixelFormat plain = plain_format(frame->format);
    if (plain != frame->format)
        frame->color_range = AVCOL_RANGE_JPEG;
    frame->format = plain;
}

Picture pixels_picture_of(const AVFrame *frame)
{
    return (Picture){frame->width,      frame->height,      frame->format,
                     frame->colorspace, frame->color_range, compat_field_order(frame)};
}

static bool is_rgb(const AVPixFmtDescriptor *layout)
{
    return layout->flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_BAYER);
}

static bool has_colour(const AVPixFmtDescriptor *layout)
{
    return layout->nb_components >= 3 || is_rgb(layout);
}

/* One native-endian integer sample after another, in a plane each for Y, U and V or for gray. */
static bool is_planar(const AVPixFmtDescriptor *layout)
{
    const int depth = layout->comp[0].depth;
    const uint64_t byte_order = depth > 8 && AV_HAVE_BIGENDIAN ? AV_PIX_FMT_FLAG_BE : 0;
    if ((layout->flags & ~(uint64_t)AV_PIX_FMT_FLAG_PLANAR) != byte_order || depth < 8 ||
        depth > MAX_DEPTH)
        return false;
    for (int i = 0; i < layout->nb_components; i++) {
        const AVComponentDescriptor *component = &layout->comp[i];
        if (component->plane != i || component->shift || component->step != (depth + 7) / 8)
            return false;
    }
    return true;
}

static bool is_listed(enum AVPixelFormat format, const enum AVPixelFormat *formats)
{
    while (*formats != format && *formats != AV_PIX_FMT_NONE)
        formats++;
    return *formats == format;
}

/* Any shortfall costs more than any excess. */
static int mismatch(int wanted, int offered)
{
    return offered < wanted ? 32 * (wanted - offered) : offered - wanted;
}

static int distance(const AVPixFmtDescriptor *from, const AVPixFmtDescriptor *to)
{
    const int depth = mismatch(from->comp[0].depth, to->comp[0].depth);
    if (has_colour(from) && !has_colour(to))
        return INT_MAX;
    if (!has_colour(from)) /* 4:2:0 is the cheapest stand-in for gray that plays everywhere */
        return 4 * depth +
               (has_colour(to) ? 1 + (to->log2_chroma_w != 1 || to->log2_chroma_h != 1) : 0);
    return depth + mismatch(to->log2_chroma_w, from->log2_chroma_w) +
           mismatch(to->log2_chroma_h, from->log2_chroma_h);
}

Picture pixels_nearest_planar(const Picture *source, const enum AVPixelFormat *formats)
{
    const AVPixFmtDescriptor *from = av_pix_fmt_desc_get(source->format);
    Picture nearest = *source;
    nearest.format = AV_PIX_FMT_NONE;
    int least = INT_MAX;

    for (const AVPixFmtDescriptor *to = NULL; (to = av_pix_fmt_desc_next(to));) {
        const enum AVPixelFormat format = av_pix_fmt_desc_get_id(to);
        if (is_planar(to) && format == plain_format(format) &&
            (!formats || is_listed(format, formats)) && distance(from, to) < least) {
            least = distance(from, to);
            nearest.format = format;
        }
    }
    if (is_rgb(from)) {
        nearest.matrix = AVCOL_SPC_BT709;
        nearest.range = AVCOL_RANGE_JPEG;
    }
    return nearest;
}

const char *pixels_loss(enum AVPixelFormat from, enum AVPixelFormat to)
{
    const AVPixFmtDescriptor *before = av_pix_fmt_desc_get(from);
    const AVPixFmtDescriptor *after = av_pix_fmt_desc_get(to);
    if (before->flags & AV_PIX_FMT_FLAG_ALPHA)
        return "transparency";
    if (after->comp[0].depth < before->comp[0].depth)
        return "bit depth";
    if (has_colour(before) && (after->log2_chroma_w > before->log2_chroma_w ||
                               after->log2_chroma_h > before->log2_chroma_h))
        return "chroma resolution";
    return is_rgb(before) ? "exact RGB values" : NULL;
}

void pixels_announce(const char *file, enum AVPixelFormat from, enum AVPixelFormat to,
                     const char *purpose)
{
    if (from == to)
        return;
    const char *loss = pixels_loss(from, to);
    report(loss ? MEDIA_WARNING : MEDIA_NOTICE, file, "converting %s to %s for %s%s%s",
           av_get_pix_fmt_name(from), av_get_pix_fmt_name(to), purpose,
           loss ? ", which loses " : "", loss ? loss : "");
}

avd_format pixels_denoiser_format(const Picture *picture)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(picture->format);
    avd_format format = AVD_FORMAT_INIT;
    format.width = picture->width;
    format.height = picture->height;
    format.color = has_colour(layout) ? AVD_COLOR_YUV : AVD_COLOR_GRAY;
    format.depth = layout->comp[0].depth;
    format.chroma_shift_x = layout->log2_chroma_w;
    format.chroma_shift_y = layout->log2_chroma_h;
    return format;
}
