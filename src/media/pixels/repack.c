#include "src/media/pixels/repack.h"

#include <string.h>

#include <libavutil/mem.h>

#include "src/media/pixels/components.h"

static bool has_plain_samples(enum AVPixelFormat format)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(format);
    return components_are_accessible(format) && !(layout->flags & AV_PIX_FMT_FLAG_FLOAT) &&
           layout->comp[0].depth <= 16;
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
static float change_depth(uint32_t sample, int from, int to, bool full_scale)
{
    const uint32_t old_max = (1U << from) - 1, new_max = (1U << to) - 1;
    return (float)(full_scale ? (sample * new_max + old_max / 2) / old_max
                              : ((sample << to) + old_max / 2 + 1) >> from);
}

static void repack_component(AVFrame *to, const AVFrame *from, int component, float *row)
{
    const AVPixFmtDescriptor *before = av_pix_fmt_desc_get(from->format);
    const AVPixFmtDescriptor *after = av_pix_fmt_desc_get(to->format);
    const bool alpha = component == alpha_component(after);
    const bool chroma = component_is_chroma(after, component);
    const bool full_scale =
        alpha || components_are_rgb(after) || (!chroma && from->color_range == AVCOL_RANGE_JPEG);
    const int width = component_width(to, component), depth = after->comp[component].depth;
    const int source = alpha                                      ? alpha_component(before)
                       : component < components_of_colour(before) ? component
                                                                  : -1;
    if (source >= 0 && before->comp[source].depth == depth) {
        for (int y = 0; y < component_height(to, component); y++)
            component_copy(to, component, from, source, y);
        return;
    }
    for (int x = 0; x < width; x++) /* opaque or colourless, where there is no source */
        row[x] = (float)(alpha ? (1 << depth) - 1 : 1 << (depth - 1));
    for (int y = 0; y < component_height(to, component); y++) {
        if (source >= 0)
            component_read(row, from, source, y);
        for (int x = 0; source >= 0 && x < width; x++)
            row[x] = change_depth((uint32_t)row[x], before->comp[source].depth, depth, full_scale);
        component_write(to, component, y, row);
    }
}

int repack(AVFrame *to, const AVFrame *from)
{
    float *row = av_malloc_array(to->width, sizeof(*row));
    if (!row)
        return AVERROR(ENOMEM);
    memset(to->buf[0]->data, 0, to->buf[0]->size); /* for the bits that no component has */
    for (int c = 0; c < av_pix_fmt_desc_get(to->format)->nb_components; c++)
        repack_component(to, from, c, row);
    av_free(row);
    return 0;
}
