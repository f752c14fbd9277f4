#include "src/media/analysis/show.h"

#include <math.h>
#include <string.h>

#include <libavutil/mem.h>

#include "src/media/pixels/components.h"

enum {
    NOISE_GAIN = 4,
    WHITE_SIGMA = 16, /* in the map */
};

static void amplify(float *row, const float *source, int width, const AVPixFmtDescriptor *layout,
                    int component)
{
    const float gray =
        layout->flags & AV_PIX_FMT_FLAG_FLOAT ? 0.5f : ldexpf(0.5f, layout->comp[component].depth);
    for (int x = 0; x < width; x++)
        row[x] = gray + NOISE_GAIN * (source[x] - row[x]);
}

static void draw_map(float *row, const AVFrame *frame, int component, int y,
                     const avd_frame_info *info)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(frame->format);
    const float full =
        layout->flags & AV_PIX_FMT_FLAG_FLOAT ? 1 : ldexpf(1, layout->comp[component].depth);
    const bool video_levels = !components_are_rgb(layout) && frame->color_range != AVCOL_RANGE_JPEG;
    const float black = video_levels ? full * 16 / 256 : 0,
                white = video_levels ? full * 235 / 256 : full;
    const float *sigmas = info->luma_map[y * AVD_MAP_SIDE / component_height(frame, component)];
    const int width = component_width(frame, component);
    for (int x = 0; x < width; x++)
        row[x] = component_is_chroma(layout, component)
                     ? full / 2
                     : black + (white - black) *
                                   fminf(sigmas[x * AVD_MAP_SIDE / width] / WHITE_SIGMA, 1);
}

int show_apply(MediaShow show, AVFrame *result, const AVFrame *source, const avd_frame_info *info)
{
    if (show == MEDIA_SHOW_RESULT)
        return 0;
    float *row = av_malloc_array(result->width, 2 * sizeof(float));
    if (!row)
        return AVERROR(ENOMEM);
    float *source_row = row + result->width;

    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(result->format);
    const int middle = result->width / 2 >> layout->log2_chroma_w << layout->log2_chroma_w;
    for (int c = 0; c < components_of_colour(layout); c++) {
        const int left = middle >> (component_is_chroma(layout, c) ? layout->log2_chroma_w : 0);
        for (int y = 0; y < component_height(result, c); y++) {
            component_read(row, result, c, y);
            component_read(source_row, source, c, y);
            if (show == MEDIA_SHOW_SPLIT)
                memcpy(row, source_row, left * sizeof(float));
            else if (show == MEDIA_SHOW_MAP)
                draw_map(row, result, c, y, info);
            else
                amplify(row, source_row, component_width(result, c), layout, c);
            component_write(result, c, y, row);
        }
    }
    av_free(row);
    return 0;
}
