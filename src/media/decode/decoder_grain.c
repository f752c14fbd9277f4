#include "src/media/decode/decoder_grain.h"

#include <math.h>

#include <libavutil/film_grain_params.h>
#include <libavutil/lfg.h>
#include <libavutil/mem.h>

#include "base/common.h"
#include "src/media/pixels/components.h"

enum {
    TILE = 128,        /* the pattern repeats after this */
    RANDOM_SIGMA = 32, /* of AV1's random numbers, in 8-bit steps */
};

typedef struct Pattern {
    float planes[3][TILE][TILE];
} Pattern;

/* Each value leans on those above and to its left, and chroma on luma. */
static void make_plane(Pattern *pattern, const AVFilmGrainAOMParams *grain, int plane,
                       const AVPixFmtDescriptor *layout, AVLFG *random)
{
    const int8_t *taps = plane ? grain->ar_coeffs_uv[plane - 1] : grain->ar_coeffs_y;
    const int lag = iclip(grain->ar_coeff_lag, 0, 3), count = 2 * lag * (lag + 1);
    const int shift_x = layout->log2_chroma_w, shift_y = layout->log2_chroma_h;
    float(*values)[TILE] = pattern->planes[plane];
    for (int y = 0; y < TILE; y++) {
        for (int x = 0; x < TILE; x++) {
            float sum = 0, luma = 0;
            for (int i = 0; i < count; i++) {
                const int above = y + i / (2 * lag + 1) - lag, beside = x + i % (2 * lag + 1) - lag;
                sum += taps[i] * values[above & (TILE - 1)][beside & (TILE - 1)];
            }
            for (int i = 0; plane && grain->num_y_points && i < 4; i++)
                luma += pattern->planes[0][((y << shift_y) + (i / 2 & shift_y)) % TILE]
                                       [((x << shift_x) + (i & shift_x)) % TILE];
            double normal[2];
            av_bmg_get(random, normal);
            values[y][x] = fclip(
                ldexpf(RANDOM_SIGMA * (float)normal[0], -grain->grain_scale_shift) +
                    ldexpf(plane ? sum + taps[count] * luma / 4 : sum, -grain->ar_coeff_shift),
                -128, 127);
        }
    }
}

static float scale_at(const uint8_t (*points)[2], int count, float level)
{
    int i = 0;
    while (i < count && points[i][0] <= level)
        i++;
    if (!i || i == count)
        return count ? points[i ? i - 1 : 0][1] : 0;
    const float share = (level - points[i - 1][0]) / (float)(points[i][0] - points[i - 1][0]);
    return points[i - 1][1] + share * (float)(points[i][1] - points[i - 1][1]);
}

/* Levels are 8-bit ones. */
static float scale_of(const AVFilmGrainAOMParams *grain, int plane, float level, float luma)
{
    if (!plane || grain->chroma_scaling_from_luma)
        return scale_at(grain->y_points, grain->num_y_points, luma);
    const int i = plane - 1;
    return scale_at(grain->uv_points[i], grain->num_uv_points[i],
                    (luma * grain->uv_mult_luma[i] + level * grain->uv_mult[i]) / 64 +
                        grain->uv_offset[i]);
}

static void add_plane(AVFrame *frame, const AVFilmGrainAOMParams *grain, int plane,
                      const Pattern *pattern, float *row)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(frame->format);
    const int shift_x = plane ? layout->log2_chroma_w : 0;
    const int shift_y = plane ? layout->log2_chroma_h : 0;
    const float step = ldexpf(1, layout->comp[0].depth - 8);
    const float unit = ldexpf(step, -grain->scaling_shift);
    float *luma = row + frame->width;
    for (int y = 0; y < component_height(frame, plane); y++) {
        component_read(row, frame, plane, y);
        component_read(luma, frame, 0, y << shift_y);
        for (int x = 0; x < component_width(frame, plane); x++)
            row[x] += 0.5f + unit * pattern->planes[plane][y % TILE][x % TILE] *
                                 scale_of(grain, plane, row[x] / step, luma[x << shift_x] / step);
        component_write(frame, plane, y, row);
    }
}

int decoder_grain_imitate(AVFrame *source, const AVFrame *described)
{
    const AVFrameSideData *data =
        av_frame_get_side_data(described, AV_FRAME_DATA_FILM_GRAIN_PARAMS);
    const AVFilmGrainParams *parameters = data ? (const AVFilmGrainParams *)data->data : NULL;
    if (!parameters || parameters->type != AV_FILM_GRAIN_PARAMS_AV1)
        return 0;

    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(source->format);
    Pattern *pattern = av_mallocz(sizeof(*pattern));
    float *rows = av_malloc_array(source->width, 2 * sizeof(*rows));
    const int ret = pattern && rows ? av_frame_make_writable(source) : AVERROR(ENOMEM);
    AVLFG random;
    av_lfg_init(&random, parameters->seed);
    for (int plane = 0; ret >= 0 && plane < components_of_colour(layout); plane++)
        make_plane(pattern, &parameters->codec.aom, plane, layout, &random);
    /* Luma comes last, since chroma's grain depends on the clean one. */
    for (int plane = components_of_colour(layout); ret >= 0 && plane--;)
        add_plane(source, &parameters->codec.aom, plane, pattern, rows);
    av_free(pattern);
    av_free(rows);
    return ret;
}
