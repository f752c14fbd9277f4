#include "src/media/workspace.h"

#include <math.h>
#include <string.h>

#include <libavutil/mem.h>

#include "src/media/components.h"
#include "src/media/formats.h"

#define PLANE_DEPTH 16
#define PLANE_WHITE (255 * 256.0f)
#define PLANE_GRAY  32768.0f
/* Floats go past black and white. The planes see this range, and the rest stays as it is. */
#define FLOAT_LOW  (-0.125f)
#define FLOAT_HIGH 1.375f

static bool is_float(const AVPixFmtDescriptor *layout)
{
    return layout->flags & AV_PIX_FMT_FLAG_FLOAT;
}

static float largest_value(const AVPixFmtDescriptor *layout, int component)
{
    return is_float(layout) ? 1 : ldexpf(1, layout->comp[component].depth) - 1;
}

static Mapping mapping_to_planes(const AVPixFmtDescriptor *layout, int component)
{
    if (is_float(layout)) {
        const float scale = PLANE_WHITE / (FLOAT_HIGH - FLOAT_LOW);
        return (Mapping){scale, -FLOAT_LOW * scale};
    }
    if (components_are_rgb(layout))
        return (Mapping){PLANE_WHITE / largest_value(layout, component), 0};
    return (Mapping){ldexpf(1, PLANE_DEPTH - layout->comp[component].depth), 0};
}

/* Video levels scale by a power of two; full ranges keep their ends, or chroma its middle. */
static Mapping mapping_to_result(const Picture *source, const AVPixFmtDescriptor *to, int component)
{
    const AVPixFmtDescriptor *from = av_pix_fmt_desc_get(source->format);
    const bool gray = components_of_colour(from) == 1;
    const bool full =
        is_float(from) || components_are_rgb(from) || component >= components_of_colour(from) ||
        (gray ? source->range != AVCOL_RANGE_MPEG : source->range == AVCOL_RANGE_JPEG);
    const int old_depth = from->comp[component].depth, new_depth = to->comp[component].depth;
    if (!full)
        return (Mapping){ldexpf(1, new_depth - old_depth), 0};
    const float scale = largest_value(to, component) / largest_value(from, component);
    if (!component_is_chroma(from, component))
        return (Mapping){scale, 0};
    return (Mapping){scale, ldexpf(1, new_depth - 1) - ldexpf(scale, old_depth - 1)};
}

int workspace_open(Workspace *workspace, const Picture *source, enum AVPixelFormat result,
                   bool dither)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(source->format);
    avd_format *format = &workspace->format;
    *format = formats_for_denoiser(source);
    format->depth = PLANE_DEPTH;
    format->height = FFALIGN(source->height, 2 << format->chroma_shift_y);
    workspace->rgb = components_are_rgb(layout);
    workspace->dither = dither;

    size_t size = 0;
    for (int c = 0; c < components_of_colour(layout); c++) {
        workspace->to_planes[c] = mapping_to_planes(layout, c);
        workspace->widths[c] = AV_CEIL_RSHIFT(format->width, c ? format->chroma_shift_x : 0);
        workspace->heights[c] = format->height >> (c ? format->chroma_shift_y : 0);
        size += sizeof(uint16_t) * workspace->widths[c] * workspace->heights[c];
    }
    for (int c = 0; c < layout->nb_components; c++)
        workspace->to_result[c] = mapping_to_result(source, av_pix_fmt_desc_get(result), c);
    workspace->buffers = av_buffer_pool_init(size, NULL);
    workspace->rows = av_calloc(6 * (size_t)format->width, sizeof(float));
    return workspace->buffers && workspace->rows ? 0 : AVERROR(ENOMEM);
}

void workspace_close(Workspace *workspace)
{
    av_buffer_pool_uninit(&workspace->buffers);
    av_freep(&workspace->rows);
}

void workspace_adjust(const Workspace *workspace, avd_settings *settings)
{
    if (settings->sigma < 0)
        return;
    if (workspace->to_planes[0].offset != 0)
        settings->sigma /= FLOAT_HIGH - FLOAT_LOW;
    if (workspace->rgb) {
        settings->luma_strength *= sqrt(1.0 / 3);
        settings->chroma_strength *= sqrt(7.0 / 16); /* between the 1/2 of U and the 3/8 of V */
    }
}

avd_planes workspace_planes(const Workspace *workspace, const AVBufferRef *buffer)
{
    avd_planes planes = {0};
    uint8_t *at = buffer->data;
    for (int p = 0; p < AVD_MAX_PLANES; p++) {
        planes.data[p] = at;
        planes.stride[p] = (ptrdiff_t)sizeof(uint16_t) * workspace->widths[p];
        at += planes.stride[p] * workspace->heights[p];
    }
    return planes;
}

static float *source_row(const Workspace *workspace, int component)
{
    return workspace->rows + (size_t)component * workspace->format.width;
}

static float *scratch_row(const Workspace *workspace, int plane)
{
    return source_row(workspace, 3 + plane);
}

static uint16_t *plane_row(const avd_planes *planes, int plane, int y)
{
    return (uint16_t *)((uint8_t *)planes->data[plane] + y * planes->stride[plane]);
}

/* Components that go through the colour transform together. */
static int group_size(const Workspace *workspace)
{
    return workspace->rgb ? 3 : 1;
}

/* The axes are orthogonal, so noise that is independent in the primaries stays so. */
static void to_opponent(float *r, float *g, float *b, int width)
{
    for (int x = 0; x < width; x++) {
        const float outer = r[x] + b[x], middle = g[x];
        g[x] = (r[x] - b[x]) / 2 + PLANE_GRAY;
        r[x] = (outer + middle) * (1.0f / 3);
        b[x] = (outer - 2 * middle) / 4 + PLANE_GRAY;
    }
}

/* For differences, which have no offset. */
static void from_opponent(float *y, float *u, float *v, int width)
{
    for (int x = 0; x < width; x++) {
        const float outer = y[x] + v[x] * (2.0f / 3), middle = y[x] - v[x] * (4.0f / 3);
        y[x] = outer + u[x];
        v[x] = outer - u[x];
        u[x] = middle;
    }
}

/* Reads a row of a group of components, and leaves in the scratch rows what the planes get. */
static void load_rows(const Workspace *workspace, const AVFrame *source, int first, int y)
{
    const int width = workspace->widths[first];
    for (int c = first; c < first + group_size(workspace); c++) {
        const Mapping mapping = workspace->to_planes[c];
        float *values = source_row(workspace, c), *mapped = scratch_row(workspace, c);
        component_read(values, source, c, y);
        for (int x = 0; x < width; x++) {
            const float value = values[x] * mapping.scale + mapping.offset;
            mapped[x] = value > 0 ? FFMIN(value, UINT16_MAX) : 0; /* also for NaN */
        }
    }
    if (workspace->rgb)
        to_opponent(scratch_row(workspace, 0), scratch_row(workspace, 1), scratch_row(workspace, 2),
                    width);
}

static int to_sample(float value)
{
    return FFMIN((int)(value + 0.5f), UINT16_MAX);
}

void workspace_fill(const Workspace *workspace, const avd_planes *planes, const AVFrame *source)
{
    const int colours = components_of_colour(av_pix_fmt_desc_get(source->format));
    for (int first = 0; first < colours; first += group_size(workspace)) {
        const int height = component_height(source, first);
        for (int y = 0; y < workspace->heights[first]; y++) {
            /* Rows past the end repeat the last of their field. */
            const int last = FFMAX(height - 1 - ((height - 1 - y) & 1), 0);
            load_rows(workspace, source, first, FFMIN(y, last));
            for (int p = first; p < first + group_size(workspace); p++) {
                const float *mapped = scratch_row(workspace, p);
                uint16_t *samples = plane_row(planes, p, y);
                for (int x = 0; x < workspace->widths[p]; x++)
                    samples[x] = to_sample(mapped[x]);
            }
        }
    }
}

/* An 8x8 Bayer matrix, in (0, 1). It stands still, so encoders spend few bits on it. */
static float dither_threshold(int x, int y)
{
    int rank = 0;
    for (int bit = 0; bit < 3; bit++)
        rank = rank << 2 | ((x ^ y) >> bit & 1) << 1 | (y >> bit & 1);
    return ((float)rank + 0.5f) / 64;
}

static void store_row(const Workspace *workspace, AVFrame *result, int component, int y, float *row)
{
    const Mapping mapping = workspace->to_result[component];
    const int width = component_width(result, component);
    float rounding[8];
    for (int x = 0; x < 8; x++)
        rounding[x] = workspace->dither ? dither_threshold(x, y + 3 * component) : 0.5f;
    if (!is_float(av_pix_fmt_desc_get(result->format)))
        for (int x = 0; x < width; x++)
            row[x] = row[x] * mapping.scale + mapping.offset + rounding[x & 7];
    component_write(result, component, y, row);
}

static void subtract_noise(const Workspace *workspace, const avd_planes *denoised, int first, int y)
{
    const int width = workspace->widths[first];
    for (int p = first; p < first + group_size(workspace); p++) {
        float *noise = scratch_row(workspace, p);
        const uint16_t *samples = plane_row(denoised, p, y);
        for (int x = 0; x < width; x++)
            noise[x] = (float)(to_sample(noise[x]) - samples[x]);
    }
    if (workspace->rgb)
        from_opponent(scratch_row(workspace, 0), scratch_row(workspace, 1),
                      scratch_row(workspace, 2), width);
    for (int c = first; c < first + group_size(workspace); c++) {
        const float *noise = scratch_row(workspace, c), step = 1 / workspace->to_planes[c].scale;
        float *values = source_row(workspace, c);
        for (int x = 0; x < width; x++)
            values[x] -= noise[x] * step;
    }
}

int workspace_apply(const Workspace *workspace, AVFrame *result, const AVFrame *source,
                    const avd_planes *denoised)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(source->format);
    const int colours = components_of_colour(layout);
    if (result->format == source->format) {
        const int ret = av_frame_copy(result, source); /* for alpha and padding */
        if (ret < 0)
            return ret;
    } else {
        memset(result->buf[0]->data, 0, result->buf[0]->size);
        for (int y = 0; layout->flags & AV_PIX_FMT_FLAG_ALPHA && y < source->height; y++) {
            component_read(workspace->rows, source, colours, y);
            store_row(workspace, result, colours, y, workspace->rows);
        }
    }

    for (int first = 0; first < colours; first += group_size(workspace)) {
        for (int y = 0; y < component_height(source, first); y++) {
            load_rows(workspace, source, first, y);
            subtract_noise(workspace, denoised, first, y);
            for (int c = first; c < first + group_size(workspace); c++)
                store_row(workspace, result, c, y, source_row(workspace, c));
        }
    }
    return 0;
}
