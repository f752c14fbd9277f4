#include "src/media/pixels/formats.h"

#include <limits.h>
#include <math.h>
#include <string.h>

#include <libavutil/intreadwrite.h>
#include <libavutil/mem.h>

#include "src/media/pixels/components.h"
#include "src/media/pixels/repack.h"

enum {
    DEEPEST = 16,
};

static bool has_alpha(const AVPixFmtDescriptor *layout)
{
    return layout->flags & AV_PIX_FMT_FLAG_ALPHA;
}

static bool is_xyz(const AVPixFmtDescriptor *layout)
{
    return components_are_rgb(layout) && !(layout->flags & AV_PIX_FMT_FLAG_RGB);
}

/* Native-endian integers of one depth, in the low bits of their words. */
static bool is_regular(const AVPixFmtDescriptor *layout, int depth)
{
    const uint64_t allowed = AV_PIX_FMT_FLAG_PLANAR | AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_ALPHA;
    const uint64_t byte_order = depth > 8 && AV_HAVE_BIGENDIAN ? AV_PIX_FMT_FLAG_BE : 0;
    bool regular =
        (layout->flags & ~allowed) == byte_order && strncmp(layout->name, "yuvj", 4) != 0;
    for (int i = 0; i < layout->nb_components; i++)
        regular &= layout->comp[i].depth == depth && !layout->comp[i].shift;
    return regular;
}

static bool is_planar(const AVPixFmtDescriptor *layout)
{
    return av_pix_fmt_count_planes(av_pix_fmt_desc_get_id(layout)) == layout->nb_components;
}

bool formats_is_plain(enum AVPixelFormat format)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(format);
    const int depth = layout->comp[0].depth;
    return depth >= 8 && depth <= DEEPEST && is_regular(layout, depth) && is_planar(layout) &&
           !components_are_rgb(layout) && !has_alpha(layout);
}

/* What `to` holds beyond `from`, or INT_MAX if it holds less. */
static int excess(const AVPixFmtDescriptor *from, const AVPixFmtDescriptor *to)
{
    const int colours = components_of_colour(to) - components_of_colour(from);
    const int across = from->log2_chroma_w - to->log2_chroma_w;
    const int down = from->log2_chroma_h - to->log2_chroma_h;
    if (components_are_rgb(from) != components_are_rgb(to) || has_alpha(from) != has_alpha(to) ||
        colours < 0 || across < 0 || down < 0)
        return INT_MAX;
    return colours + across + down;
}

/* The smallest of that depth that loses nothing else; planar if there is a choice. */
static enum AVPixelFormat with_depth(enum AVPixelFormat format, int depth)
{
    const AVPixFmtDescriptor *from = av_pix_fmt_desc_get(format);
    enum AVPixelFormat best = AV_PIX_FMT_NONE;
    int64_t least = INT_MAX;
    for (const AVPixFmtDescriptor *to = NULL; (to = av_pix_fmt_desc_next(to));) {
        const int64_t cost = 2 * (int64_t)excess(from, to) + !is_planar(to);
        if (cost < least && is_regular(to, depth) && !is_xyz(to)) {
            least = cost;
            best = av_pix_fmt_desc_get_id(to);
        }
    }
    return best;
}

enum AVPixelFormat formats_planar_twin(enum AVPixelFormat format)
{
    const enum AVPixelFormat twin = with_depth(format, av_pix_fmt_desc_get(format)->comp[0].depth);
    return twin != AV_PIX_FMT_NONE && formats_is_plain(twin) && repack_is_possible(format, twin)
               ? twin
               : AV_PIX_FMT_NONE;
}

static bool palette_is_opaque(const AVFrame *frame)
{
    bool opaque[AVPALETTE_COUNT];
    for (int i = 0; i < AVPALETTE_COUNT; i++)
        opaque[i] = AV_RN32(frame->data[1] + 4 * i) >> 24 == 255;
    for (int y = 0; y < frame->height; y++)
        for (int x = 0; x < frame->width; x++)
            if (!opaque[frame->data[0][(ptrdiff_t)y * frame->linesize[0] + x]])
                return false;
    return true;
}

bool formats_is_opaque(const AVFrame *frame)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(frame->format);
    if (layout->flags & AV_PIX_FMT_FLAG_PAL)
        return palette_is_opaque(frame);
    if (!has_alpha(layout))
        return true;
    const int alpha = layout->nb_components - 1;
    const float full =
        layout->flags & AV_PIX_FMT_FLAG_FLOAT ? 1 : ldexpf(1, layout->comp[alpha].depth);
    /* ProRes widens 8 bits of alpha without filling the low ones. */
    const float least = full * 255 / 256;
    float *row = av_malloc_array(frame->width, sizeof(*row));
    bool opaque = row && components_are_accessible(frame->format);
    for (int y = 0; opaque && y < frame->height; y++) {
        component_read(row, frame, alpha, y);
        for (int x = 0; x < frame->width; x++)
            opaque &= row[x] >= least;
    }
    av_free(row);
    return opaque;
}

/* Later frames may use an entry that the first does not. */
static bool palette_has_holes(const AVFrame *frame)
{
    int count = AVPALETTE_COUNT; /* a short palette is filled up with zeros */
    while (count > 1 && !AV_RN64(frame->data[1] + 4 * (count - 2)))
        count--;
    for (int i = 0; i < count - (count < AVPALETTE_COUNT); i++)
        if (AV_RN32(frame->data[1] + 4 * i) >> 24 != 255)
            return true;
    return !palette_is_opaque(frame);
}

static enum AVPixelFormat accessible_format(const AVFrame *frame)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(frame->format);
    if (components_are_accessible(frame->format))
        return frame->format;
    if (layout->flags & AV_PIX_FMT_FLAG_PAL)
        return palette_has_holes(frame) ? AV_PIX_FMT_RGBA : AV_PIX_FMT_RGB24;
    if (components_are_rgb(layout))
        return av_get_bits_per_pixel(layout) > 8 ? AV_PIX_FMT_RGB48 : AV_PIX_FMT_RGB24;
    return with_depth(frame->format, FFMAX(layout->comp[0].depth, 8));
}

Formats formats_choose(const AVFrame *frame, int depth)
{
    Formats formats = {.base = accessible_format(frame)};
    const AVPixFmtDescriptor *base = av_pix_fmt_desc_get(formats.base);
    if (!base || !depth ||
        (depth == base->comp[0].depth && !(base->flags & AV_PIX_FMT_FLAG_FLOAT))) {
        formats.result = formats.base;
        return formats;
    }

    /* XYZ and some subsamplings exist only at some depths. */
    formats.result = with_depth(formats.base, depth);
    if (formats.result != AV_PIX_FMT_NONE &&
        (is_xyz(base) || excess(base, av_pix_fmt_desc_get(formats.result))))
        formats.base =
            depth >= base->comp[0].depth ? formats.result : with_depth(formats.result, DEEPEST);
    return formats;
}

avd_format formats_for_denoiser(const PictureFormat *picture)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(picture->format);
    avd_format format = AVD_FORMAT_INIT;
    format.width = picture->width;
    format.height = picture->height;
    format.color = components_of_colour(layout) > 1 ? AVD_COLOR_YUV : AVD_COLOR_GRAY;
    format.depth = layout->comp[0].depth;
    format.chroma_shift_x = layout->log2_chroma_w;
    format.chroma_shift_y = layout->log2_chroma_h;
    return format;
}
