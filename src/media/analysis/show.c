#include "src/media/analysis/show.h"

#include <math.h>

#include <libavutil/mem.h>

#include "src/media/pixels/components.h"

enum {
    NOISE_GAIN = 4,
    WHITE_SIGMA = 16,         /* in the map */
    WIDTH_PER_DIVIDER = 2000, /* which is two samples wide */
};

static void amplify(float *row, const float *source, int width, const AVPixFmtDescriptor *layout,
                    int component)
{
    const float gray =
        layout->flags & AV_PIX_FMT_FLAG_FLOAT ? 0.5f : ldexpf(0.5f, layout->comp[component].depth);
    for (int x = 0; x < width; x++)
        row[x] = gray + NOISE_GAIN * (source[x] - row[x]);
}

/* The value of a component in a gray from 0 to 1. */
static float gray_level(const AVFrame *frame, int component, float gray)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(frame->format);
    const float full =
        layout->flags & AV_PIX_FMT_FLAG_FLOAT ? 1 : ldexpf(1, layout->comp[component].depth);
    if (component_is_chroma(layout, component))
        return full / 2;
    const bool video_levels = !components_are_rgb(layout) && frame->color_range != AVCOL_RANGE_JPEG;
    return video_levels ? full * (16 + 219 * gray) / 256 : full * gray;
}

static void draw_map(float *row, const AVFrame *frame, int component, int y,
                     const avd_frame_info *info)
{
    const float black = gray_level(frame, component, 0), white = gray_level(frame, component, 1);
    const float *sigmas = info->luma_map[y * AVD_MAP_SIDE / component_height(frame, component)];
    const int width = component_width(frame, component);
    for (int x = 0; x < width; x++)
        row[x] = black + (white - black) * fminf(sigmas[x * AVD_MAP_SIDE / width] / WHITE_SIGMA, 1);
}

/* The source goes to the left as it is shown, and the divider is its last part. */
static void split(float *row, const float *source, const AVFrame *frame, int component, int y,
                  Turn turn)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(frame->format);
    const int subsampling = turn.swaps ? layout->log2_chroma_h : layout->log2_chroma_w;
    const int shift = component_is_chroma(layout, component) ? subsampling : 0;
    const int size = turn.swaps ? frame->height : frame->width;
    const int middle = size / 2 >> subsampling << subsampling >> shift;
    const int divider = FFMAX(2 * (1 + size / WIDTH_PER_DIVIDER) >> shift, 1);
    const float white = gray_level(frame, component, 1);
    for (int x = 0; x < component_width(frame, component); x++) {
        const int along = turn.swaps ? y : x;
        const int depth = turn.mirrors ? along - middle : middle - 1 - along;
        if (depth >= 0)
            row[x] = depth < divider ? white : source[x];
    }
}

int show_apply(MediaShow show, AVFrame *result, const AVFrame *source, const avd_frame_info *info,
               Turn turn)
{
    if (show == MEDIA_SHOW_RESULT)
        return 0;
    float *row = av_malloc_array(result->width, 2 * sizeof(float));
    if (!row)
        return AVERROR(ENOMEM);
    float *source_row = row + result->width;

    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(result->format);
    for (int c = 0; c < components_of_colour(layout); c++) {
        for (int y = 0; y < component_height(result, c); y++) {
            component_read(row, result, c, y);
            component_read(source_row, source, c, y);
            if (show == MEDIA_SHOW_SPLIT)
                split(row, source_row, result, c, y, turn);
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
