#include "src/media/filter/workspace.h"

#include <math.h>
#include <string.h>

#include <libavutil/imgutils.h>
#include <libavutil/mem.h>

#include "base/common.h"
#include "src/media/pixels/components.h"
#include "src/media/pixels/formats.h"

#define PLANE_DEPTH 16
#define PLANE_WHITE (255 * 256.0f)
#define PLANE_GRAY  32768.0f
/* Floats go past black and white. The planes see this range, and the rest stays as it is. */
#define FLOAT_LOW  (-0.125f)
#define FLOAT_HIGH 1.375f

enum {
    DITHER_SIDE = 8, /* rows of floats are padded to a multiple */
    BAND_ROWS = 6,
    BANDS_PER_THREAD = 4,
    LEAST_BAND_HEIGHT = 8,
};

/* One thread's part of a frame. */
typedef struct Band {
    const Workspace *workspace;
    const AVFrame *planes;
    const AVFrame *source;
    AVFrame *result;
    int index;
} Band;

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
static Mapping mapping_to_result(const PictureFormat *source, const AVPixFmtDescriptor *to,
                                 int component)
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

int workspace_open(Workspace *workspace, const PictureFormat *source, enum AVPixelFormat result,
                   bool dither)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(source->format);
    avd_format *format = &workspace->format;
    *format = formats_for_denoiser(source);
    format->depth = PLANE_DEPTH;
    workspace->rgb = components_are_rgb(layout);
    workspace->dither = dither;

    for (int c = 0; c < components_of_colour(layout); c++)
        workspace->to_planes[c] = mapping_to_planes(layout, c);
    for (int c = 0; c < layout->nb_components; c++)
        workspace->to_result[c] = mapping_to_result(source, av_pix_fmt_desc_get(result), c);
    return frame_pool_open_planes(&workspace->copies, format);
}

static int row_length(const Workspace *workspace)
{
    return FFALIGN(workspace->format.width, DITHER_SIDE);
}

int workspace_start(Workspace *workspace, int threads)
{
    if (workspace->pool)
        return 0;
    const avd_format *format = &workspace->format;
    workspace->bands = FFMIN(BANDS_PER_THREAD * threads, format->height / LEAST_BAND_HEIGHT + 1);
    workspace->rows =
        av_calloc((size_t)workspace->bands * BAND_ROWS * row_length(workspace), sizeof(float));
    if (!workspace->rows)
        return AVERROR(ENOMEM);
    const Error error = pool_create(&workspace->pool, FFMIN(threads, workspace->bands));
    return !error ? 0 : AVERROR(error == ERROR_MEMORY ? ENOMEM : EAGAIN);
}

void workspace_close(Workspace *workspace)
{
    frame_pool_close(&workspace->copies);
    pool_destroy(&workspace->pool);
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

static Band band_of(const void *whole, int index)
{
    Band band = *(const Band *)whole;
    band.index = index;
    return band;
}

static int band_top(const Band *band, int height)
{
    return height * band->index / band->workspace->bands;
}

static int band_end(const Band *band, int height)
{
    return height * (band->index + 1) / band->workspace->bands;
}

static float *source_row(const Band *band, int component)
{
    const Workspace *workspace = band->workspace;
    return workspace->rows + (size_t)(band->index * BAND_ROWS + component) * row_length(workspace);
}

static float *scratch_row(const Band *band, int plane)
{
    return source_row(band, 3 + plane);
}

static uint16_t *plane_row(const AVFrame *planes, int plane, int y)
{
    return (uint16_t *)(planes->data[plane] + (ptrdiff_t)y * planes->linesize[plane]);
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
static void load_rows(const Band *band, int first, int y)
{
    const Workspace *workspace = band->workspace;
    const int width = component_width(band->source, first);
    for (int c = first; c < first + group_size(workspace); c++) {
        const Mapping mapping = workspace->to_planes[c];
        float *values = source_row(band, c), *mapped = scratch_row(band, c);
        component_read(values, band->source, c, y);
        for (int x = 0; x < width; x++) {
            const float value = values[x] * mapping.scale + mapping.offset;
            mapped[x] = fmin2(fmax2(value, 0), UINT16_MAX); /* also for NaN */
        }
    }
    if (workspace->rgb)
        to_opponent(scratch_row(band, 0), scratch_row(band, 1), scratch_row(band, 2), width);
}

static int to_sample(float value)
{
    return FFMIN((int)(value + 0.5f), UINT16_MAX);
}

static void fill_band(void *whole, int index)
{
    const Band band = band_of(whole, index);
    const Workspace *workspace = band.workspace;
    const int colours = components_of_colour(av_pix_fmt_desc_get(band.source->format));
    for (int first = 0; first < colours; first += group_size(workspace)) {
        const int width = component_width(band.source, first);
        const int height = component_height(band.source, first);
        for (int y = band_top(&band, height); y < band_end(&band, height); y++) {
            load_rows(&band, first, y);
            for (int p = first; p < first + group_size(workspace); p++) {
                const float *mapped = scratch_row(&band, p);
                uint16_t *samples = plane_row(band.planes, p, y);
                for (int x = 0; x < width; x++)
                    samples[x] = to_sample(mapped[x]);
            }
        }
    }
}

void workspace_fill(const Workspace *workspace, const AVFrame *planes, const AVFrame *source)
{
    pool_run(workspace->pool, workspace->bands, fill_band,
             &(Band){.workspace = workspace, .planes = planes, .source = source});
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
    float rounding[DITHER_SIDE];
    for (int x = 0; x < DITHER_SIDE; x++)
        rounding[x] = workspace->dither ? dither_threshold(x, y + 3 * component) : 0.5f;
    if (!is_float(av_pix_fmt_desc_get(result->format)))
        for (int x = 0; x < width; x += DITHER_SIDE)
            for (int i = 0; i < DITHER_SIDE; i++)
                row[x + i] = row[x + i] * mapping.scale + mapping.offset + rounding[i];
    component_write(result, component, y, row);
}

static void subtract_noise(const Band *band, int first, int y)
{
    const Workspace *workspace = band->workspace;
    const int width = component_width(band->source, first);
    for (int p = first; p < first + group_size(workspace); p++) {
        float *noise = scratch_row(band, p);
        const uint16_t *samples = plane_row(band->planes, p, y);
        for (int x = 0; x < width; x++)
            noise[x] = (float)(to_sample(noise[x]) - samples[x]);
    }
    if (workspace->rgb)
        from_opponent(scratch_row(band, 0), scratch_row(band, 1), scratch_row(band, 2), width);
    for (int c = first; c < first + group_size(workspace); c++) {
        const float *noise = scratch_row(band, c), step = 1 / workspace->to_planes[c].scale;
        float *values = source_row(band, c);
        for (int x = 0; x < width; x++)
            values[x] -= noise[x] * step;
    }
}

/* Sets the bits that no colour is stored in: alpha and padding. */
static void prepare_result(const Band *band)
{
    const AVFrame *source = band->source;
    AVFrame *result = band->result;
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(result->format);
    const bool same = result->format == source->format;
    unsigned prepared = 0;
    for (int c = 0; c < layout->nb_components; c++) {
        const int p = layout->comp[c].plane, height = component_height(result, c);
        const int bytes = av_image_get_linesize(result->format, result->width, p);
        if (bytes < 0 || prepared & 1U << p)
            continue;
        prepared |= 1U << p;
        for (int y = band_top(band, height); y < band_end(band, height); y++) {
            uint8_t *row = result->data[p] + (ptrdiff_t)y * result->linesize[p];
            if (same)
                memcpy(row, source->data[p] + (ptrdiff_t)y * source->linesize[p], bytes);
            else
                memset(row, 0, bytes);
        }
    }

    if (same || !(av_pix_fmt_desc_get(source->format)->flags & AV_PIX_FMT_FLAG_ALPHA))
        return;
    const int alpha = components_of_colour(layout);
    for (int y = band_top(band, source->height); y < band_end(band, source->height); y++) {
        component_read(source_row(band, 0), source, alpha, y);
        store_row(band->workspace, result, alpha, y, source_row(band, 0));
    }
}

/* Components that share a plane have the same height, so no two bands write to one row. */
static void apply_band(void *whole, int index)
{
    const Band band = band_of(whole, index);
    const Workspace *workspace = band.workspace;
    const int colours = components_of_colour(av_pix_fmt_desc_get(band.source->format));
    prepare_result(&band);
    for (int first = 0; first < colours; first += group_size(workspace)) {
        const int height = component_height(band.source, first);
        for (int y = band_top(&band, height); y < band_end(&band, height); y++) {
            load_rows(&band, first, y);
            subtract_noise(&band, first, y);
            for (int c = first; c < first + group_size(workspace); c++)
                store_row(workspace, band.result, c, y, source_row(&band, c));
        }
    }
}

void workspace_apply(const Workspace *workspace, AVFrame *result, const AVFrame *source,
                     const AVFrame *denoised)
{
    pool_run(
        workspace->pool, workspace->bands, apply_band,
        &(Band){.workspace = workspace, .planes = denoised, .source = source, .result = result});
}
