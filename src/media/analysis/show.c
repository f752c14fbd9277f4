#include "src/media/analysis/show.h"

#include <math.h>
#include <string.h>

#include <libavutil/mem.h>

#include "src/media/pixels/components.h"

enum {
    NOISE_GAIN = 4,
};

static void amplify(float *row, const float *source, int width, const AVPixFmtDescriptor *layout,
                    int component)
{
    const float gray =
        layout->flags & AV_PIX_FMT_FLAG_FLOAT ? 0.5f : ldexpf(0.5f, layout->comp[component].depth);
    for (int x = 0; x < width; x++)
        row[x] = gray + NOISE_GAIN * (source[x] - row[x]);
}

int show_apply(MediaShow show, AVFrame *result, const AVFrame *source)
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
            else
                amplify(row, source_row, component_width(result, c), layout, c);
            component_write(result, c, y, row);
        }
    }
    av_free(row);
    return 0;
}
