#include "src/media/analysis/grain_meter.h"

#include <math.h>

#include <libavutil/imgutils.h>
#include <libavutil/mathematics.h>
#include <libavutil/mem.h>

#include "base/common.h"
#include "src/media/pixels/components.h"

enum {
    MAX_TOP_UP = 9, /* in power */
    MAX_STRIPS = 8,
    STRIP_ROWS = 6,
    BIN_STEP = 3, /* in columns; odd, so as not to fall in step with a codec's blocks */
    LEVELS = 256,
    MAX_DIFFERENCE = 128 * GRAIN_UNIT - 1, /* AV1's grain goes no further */
    MAX_RUN = INT32_MAX / (MAX_DIFFERENCE * MAX_DIFFERENCE),
};

/* One plane of a pair of YUV or gray frames. */
typedef struct Plane {
    const AVFrame *source, *result;
    int index, width, height;
    int shift_x, shift_y; /* from its coordinates to luma's */
    float to_level;       /* from codes to 8-bit steps */
} Plane;

static void add_plane_sums(GrainPlaneSums *to, const GrainPlaneSums *from)
{
    for (int dy = 0; dy <= GRAIN_LAG; dy++) {
        for (int i = 0; i <= 2 * GRAIN_REACH; i++) {
            to->pairs[dy][i].count += from->pairs[dy][i].count;
            to->pairs[dy][i].products += from->pairs[dy][i].products;
        }
    }
    for (int i = 0; i < GRAIN_BINS; i++) {
        to->bins[i].count += from->bins[i].count;
        to->bins[i].levels += from->bins[i].levels;
        to->bins[i].squares += from->bins[i].squares;
    }
}

void grain_sums_add(GrainSums *to, const GrainSums *from)
{
    for (int i = 0; i < GRAIN_PLANES; i++)
        add_plane_sums(&to->planes[i], &from->planes[i]);
}

void grain_sums_halve(GrainSums *sums)
{
    for (GrainPlaneSums *plane = sums->planes; plane < sums->planes + GRAIN_PLANES; plane++) {
        for (int dy = 0; dy <= GRAIN_LAG; dy++)
            for (GrainPairs *pairs = plane->pairs[dy]; pairs <= plane->pairs[dy] + 2 * GRAIN_REACH;
                 pairs++)
                *pairs = (GrainPairs){pairs->count / 2, pairs->products / 2};
        /* The mean level has to stay within its bin. */
        for (GrainBin *bin = plane->bins; bin < plane->bins + GRAIN_BINS; bin++)
            if (bin->count)
                *bin =
                    (GrainBin){bin->count / 2, av_rescale(bin->levels, bin->count / 2, bin->count),
                               av_rescale(bin->squares, bin->count / 2, bin->count)};
    }
}

void grain_sums_top_up(GrainSums *sums, const float sigmas[GRAIN_PLANES])
{
    for (int p = 0; p < GRAIN_PLANES; p++) {
        GrainPlaneSums *plane = &sums->planes[p];
        const GrainPairs own = plane->pairs[0][GRAIN_REACH];
        if (!own.products)
            continue;
        const double removed = sqrt((double)own.products / (double)own.count) / GRAIN_UNIT;
        const double left = fmax(sigmas[p] - removed, 0);
        const double gain = fmin(1 + 2 * left / removed, MAX_TOP_UP);
        for (int dy = 0; dy <= GRAIN_LAG; dy++)
            for (GrainPairs *pairs = plane->pairs[dy]; pairs <= plane->pairs[dy] + 2 * GRAIN_REACH;
                 pairs++)
                pairs->products = llround(gain * (double)pairs->products);
        for (GrainBin *bin = plane->bins; bin < plane->bins + GRAIN_BINS; bin++)
            bin->squares = llround(gain * (double)bin->squares);
    }
}

static int strip_rows(int height)
{
    return imin(STRIP_ROWS, height);
}

static int strip_count(int height)
{
    return imin(MAX_STRIPS, height / strip_rows(height));
}

/* Each strip lies in the middle of an equal share of the rows. */
static int strip_top(int height, int strip)
{
    return (2 * strip + 1) * height / (2 * strip_count(height)) - strip_rows(height) / 2;
}

static int open_conversion(GrainMeter *meter, const PictureFormat *picture)
{
    meter->source = av_frame_alloc();
    meter->result = av_frame_alloc();
    if (!meter->source || !meter->result)
        return AVERROR(ENOMEM);

    PictureFormat given = *picture, yuv = pixels_convert(picture, AV_PIX_FMT_YUV444P16);
    given.height = yuv.height = strip_count(picture->height) * strip_rows(picture->height);
    const int ret = frame_pool_open(&meter->excerpts, &given);
    return ret < 0 ? ret : converter_open(&meter->converter, &yuv);
}

int grain_meter_open(GrainMeter *meter, const PictureFormat *picture)
{
    meter->source_row = av_malloc_array(picture->width, sizeof(*meter->source_row));
    meter->result_row = av_malloc_array(picture->width, sizeof(*meter->result_row));
    meter->strip = av_malloc_array(picture->width, STRIP_ROWS * sizeof(*meter->strip));
    if (!meter->source_row || !meter->result_row || !meter->strip)
        return AVERROR(ENOMEM);

    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(picture->format);
    const bool converted = components_are_rgb(layout) || layout->flags & AV_PIX_FMT_FLAG_FLOAT;
    return converted ? open_conversion(meter, picture) : 0;
}

void grain_meter_close(GrainMeter *meter)
{
    av_frame_free(&meter->source);
    av_frame_free(&meter->result);
    frame_pool_close(&meter->excerpts);
    converter_close(&meter->converter);
    av_freep(&meter->source_row);
    av_freep(&meter->result_row);
    av_freep(&meter->strip);
}

static void read_differences(GrainMeter *meter, int16_t *differences, const Plane *plane, int y)
{
    component_read(meter->source_row, plane->source, plane->index, y);
    component_read(meter->result_row, plane->result, plane->index, y);
    const float scale = plane->to_level * GRAIN_UNIT;
    for (int x = 0; x < plane->width; x++) {
        const float difference = fclip((meter->source_row[x] - meter->result_row[x]) * scale,
                                       -MAX_DIFFERENCE, MAX_DIFFERENCE);
        differences[x] = (int16_t)(difference + copysignf(0.5f, difference));
    }
}

static void add_to_bins(GrainBin *bins, const int16_t *differences, const float *luma,
                        const Plane *plane)
{
    for (int x = 0; x < plane->width; x += BIN_STEP) {
        const int level = (int)(luma[x << plane->shift_x] * plane->to_level);
        GrainBin *bin = &bins[imin(level, LEVELS - 1) * GRAIN_BINS / LEVELS];
        bin->count++;
        bin->levels += level;
        bin->squares += differences[x] * differences[x];
    }
}

/* Runs that are too short to overflow 32 bits compile to multiply-add instructions. */
static int64_t dot_product(const int16_t *a, const int16_t *b, int count)
{
    int64_t total = 0;
    for (int start = 0; start < count; start += MAX_RUN) {
        const int end = imin(start + MAX_RUN, count);
        int32_t run = 0;
        for (int i = start; i < end; i++)
            run += a[i] * b[i];
        total += run;
    }
    return total;
}

/* Pairs a row with itself and with as many as `rows_above` rows that precede it in memory. */
static void add_pairs(GrainPlaneSums *sums, const int16_t *row, int width, int rows_above)
{
    const int reach = imin(GRAIN_REACH, width - 1);
    for (int dy = 0; dy <= imin(GRAIN_LAG, rows_above); dy++) {
        const int16_t *upper = row - dy * width;
        for (int dx = dy ? -reach : 0; dx <= reach; dx++) {
            GrainPairs *pairs = &sums->pairs[dy][GRAIN_REACH + dx];
            const int count = width - FFABS(dx);
            pairs->count += count;
            pairs->products += dot_product(upper + imax(-dx, 0), row + imax(dx, 0), count);
        }
    }
}

static void measure_strip(GrainMeter *meter, GrainPlaneSums *sums, const Plane *plane, int top)
{
    for (int i = 0; i < strip_rows(plane->height); i++) {
        int16_t *differences = meter->strip + i * plane->width;
        read_differences(meter, differences, plane, top + i);
        add_pairs(sums, differences, plane->width, i);
        if (plane->index > 0)
            component_read(meter->result_row, plane->result, 0, (top + i) << plane->shift_y);
        add_to_bins(sums->bins, differences, meter->result_row, plane);
    }
}

static void measure(GrainMeter *meter, GrainSums *sums, const AVFrame *source,
                    const AVFrame *result)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(result->format);
    for (int i = 0; i < components_of_colour(layout); i++) {
        const Plane plane = {
            .source = source,
            .result = result,
            .index = i,
            .width = component_width(result, i),
            .height = component_height(result, i),
            .shift_x = i ? layout->log2_chroma_w : 0,
            .shift_y = i ? layout->log2_chroma_h : 0,
            .to_level = ldexpf(LEVELS, -layout->comp[0].depth),
        };
        for (int strip = 0; strip < strip_count(plane.height); strip++)
            measure_strip(meter, &sums->planes[i], &plane, strip_top(plane.height, strip));
    }
}

/* For formats without subsampling. */
static int copy_strips(AVFrame *to, const AVFrame *from)
{
    const int rows = strip_rows(from->height);
    for (int i = 0; i < av_pix_fmt_count_planes(from->format); i++) {
        const int bytes = av_image_get_linesize(from->format, from->width, i);
        if (bytes < 0)
            return bytes;
        const ptrdiff_t to_stride = to->linesize[i], from_stride = from->linesize[i];
        for (int strip = 0; strip < strip_count(from->height); strip++)
            av_image_copy_plane(to->data[i] + strip * rows * to_stride, to->linesize[i],
                                from->data[i] + strip_top(from->height, strip) * from_stride,
                                from->linesize[i], bytes, rows);
    }
    return 0;
}

/* Converting all the rows would take many times as long as measuring. */
static int convert_strips(GrainMeter *meter, AVFrame *to, const AVFrame *from)
{
    av_frame_unref(to);
    int ret;
    if ((ret = frame_pool_attach(&meter->excerpts, to)) < 0 || (ret = copy_strips(to, from)) < 0)
        return ret;
    to->colorspace = from->colorspace;
    to->color_range = from->color_range;
    return converter_apply(&meter->converter, to);
}

int grain_meter_add(GrainMeter *meter, GrainSums *sums, const AVFrame *source,
                    const AVFrame *result)
{
    if (meter->source) {
        int ret;
        if ((ret = convert_strips(meter, meter->source, source)) < 0 ||
            (ret = convert_strips(meter, meter->result, result)) < 0)
            return ret;
        source = meter->source;
        result = meter->result;
    }
    measure(meter, sums, source, result);
    return 0;
}
