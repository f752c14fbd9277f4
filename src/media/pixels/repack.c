#include "src/media/pixels/repack.h"

#include <string.h>

#include <libavutil/pixdesc.h>

enum {
    RUN = 1024, /* samples moved at a time */
    MAX_DEPTH = 16,
};

static bool has_plain_samples(enum AVPixelFormat format)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(format);
    const uint64_t special = AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_BITSTREAM |
                             AV_PIX_FMT_FLAG_BAYER | AV_PIX_FMT_FLAG_FLOAT;
    return !(layout->flags & special) && layout->comp[0].depth <= MAX_DEPTH &&
           format != AV_PIX_FMT_UYYVYY411; /* its luma samples are unevenly spaced */
}

bool repack_is_possible(enum AVPixelFormat from, enum AVPixelFormat to)
{
    if (!has_plain_samples(from) || !has_plain_samples(to))
        return false;
    if (pixels_model(from) == PIXELS_GRAY && pixels_model(to) == PIXELS_YUV)
        return true;
    return pixels_model(from) == pixels_model(to) && pixels_same_subsampling(from, to);
}

/* -1 if there is none. */
static int alpha_component(const AVPixFmtDescriptor *layout)
{
    return layout->flags & AV_PIX_FMT_FLAG_ALPHA ? layout->nb_components - 1 : -1;
}

/* Full-scale samples keep their maximum; video levels and chroma keep their binary fractions. */
static void change_depth(uint16_t *samples, int count, int from, int to, bool full_scale)
{
    const uint32_t old_max = (1U << from) - 1, new_max = (1U << to) - 1;
    if (full_scale) {
        for (int i = 0; i < count; i++)
            samples[i] = (samples[i] * new_max + old_max / 2) / old_max;
    } else {
        for (int i = 0; i < count; i++)
            samples[i] = FFMIN((((uint32_t)samples[i] << to) + old_max / 2 + 1) >> from, new_max);
    }
}

static void repack_component(AVFrame *to, const AVFrame *from, int component)
{
    const AVPixFmtDescriptor *before = av_pix_fmt_desc_get(from->format);
    const AVPixFmtDescriptor *after = av_pix_fmt_desc_get(to->format);
    const PixelModel model = pixels_model(to->format);
    const bool alpha = component == alpha_component(after);
    const bool chroma = model == PIXELS_YUV && component && !alpha;
    const bool full_scale = alpha || model == PIXELS_RGB || model == PIXELS_XYZ ||
                            (!chroma && from->color_range == AVCOL_RANGE_JPEG);
    const int width = AV_CEIL_RSHIFT(to->width, chroma ? after->log2_chroma_w : 0);
    const int height = AV_CEIL_RSHIFT(to->height, chroma ? after->log2_chroma_h : 0);
    const int depth = after->comp[component].depth;

    int source = alpha ? alpha_component(before) : component;
    if (chroma && pixels_model(from->format) == PIXELS_GRAY)
        source = -1;

    uint16_t samples[RUN];
    for (int i = 0; i < RUN; i++) /* opaque or colourless, where there is no source */
        samples[i] = alpha ? (1 << depth) - 1 : 1 << (depth - 1);

    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x += RUN) {
            const int count = FFMIN(width - x, RUN);
            if (source >= 0) {
                av_read_image_line(samples, (const uint8_t **)from->data, from->linesize, before, x,
                                   y, source, count, 0);
                if (before->comp[source].depth != depth)
                    change_depth(samples, count, before->comp[source].depth, depth, full_scale);
            }
            av_write_image_line(samples, to->data, to->linesize, after, x, y, component, count);
        }
    }
}

void repack(AVFrame *to, const AVFrame *from)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(to->format);
    /* av_write_image_line() only sets bits. */
    for (int plane = 0; plane < av_pix_fmt_count_planes(to->format); plane++) {
        const int shift = plane == 1 || plane == 2 ? layout->log2_chroma_h : 0;
        memset(to->data[plane], 0, (size_t)to->linesize[plane] * AV_CEIL_RSHIFT(to->height, shift));
    }
    for (int component = 0; component < layout->nb_components; component++)
        repack_component(to, from, component);
}
