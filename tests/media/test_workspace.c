/* Every pixel format that this FFmpeg knows, also those that no test file can hold. */
#include <math.h>
#include <string.h>

#include <libavutil/imgutils.h>

#include "src/media/filter/workspace.h"
#include "src/media/pixels/components.h"
#include "src/media/pixels/formats.h"
#include "src/media/pixels/frame_pool.h"
#include "tests/support/runner.h"
#include "tests/support/video.h"

#define WIDTH  13
#define HEIGHT 19

static AVFrame *blank_frame(const PictureFormat *picture)
{
    FramePool pool;
    AVFrame *frame = av_frame_alloc();
    ck_assert(frame && frame_pool_open(&pool, picture) >= 0 &&
              frame_pool_attach(&pool, frame) >= 0);
    frame_pool_close(&pool);
    memset(frame->buf[0]->data, 0, frame->buf[0]->size);
    return frame;
}

/* Values that the format holds exactly, and that are well inside its range. */
static void fill_frame(AVFrame *frame, const AVPixFmtDescriptor *layout)
{
    Random random = random_seeded(frame->format);
    for (int c = 0; c < layout->nb_components; c++) {
        const int depth = layout->comp[c].depth, bits = FFMIN(depth, 9);
        const bool floating = layout->flags & AV_PIX_FMT_FLAG_FLOAT;
        for (int y = 0; y < component_height(frame, c); y++) {
            float row[WIDTH], back[WIDTH];
            uint32_t libavs[WIDTH];
            for (int x = 0; x < WIDTH; x++)
                row[x] = ldexpf((float)random_int(&random, 1 << bits >> 1, (3 << bits >> 2)),
                                (floating ? 0 : depth) - bits);
            component_write(frame, c, y, row);
            component_read(back, frame, c, y);
            av_read_image_line2(libavs, (const uint8_t **)frame->data, frame->linesize, layout, 0,
                                y, c, component_width(frame, c), 0, sizeof(*libavs));
            for (int x = 0; x < component_width(frame, c); x++)
                ck_assert_msg(back[x] == row[x] && (floating || (float)libavs[x] == row[x]),
                              "%s, component %d", layout->name, c);
        }
    }
}

/* The mean by which a component has changed, as a share of its range. */
static double change(const AVFrame *before, const AVFrame *after, int c)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(before->format);
    double sum = 0;
    for (int y = 0; y < component_height(before, c); y++) {
        float old_row[WIDTH], new_row[WIDTH];
        component_read(old_row, before, c, y);
        component_read(new_row, after, c, y);
        for (int x = 0; x < component_width(before, c); x++)
            sum += fabsf(new_row[x] - old_row[x]);
    }
    sum /= component_width(before, c) * component_height(before, c);
    return layout->flags & AV_PIX_FMT_FLAG_FLOAT ? sum / 1.5 : ldexp(sum, -layout->comp[c].depth);
}

/* Darkening luma by a quarter must darken luma, or all primaries, and touch nothing else. */
static void check_format(const AVPixFmtDescriptor *layout)
{
    const PictureFormat picture = {
        .width = WIDTH, .height = HEIGHT, .format = av_pix_fmt_desc_get_id(layout)};
    AVFrame *source = blank_frame(&picture), *result = blank_frame(&picture);
    fill_frame(source, layout);

    Workspace workspace = {0};
    ck_assert_int_eq(workspace_open(&workspace, &picture, picture.format, false), 0);
    ck_assert_int_eq(workspace_start(&workspace, 3), 0);
    AVFrame *planes = frame_pool_get(&workspace.copies);
    ck_assert_ptr_nonnull(planes);
    workspace_fill(&workspace, planes, source);
    workspace_apply(&workspace, result, source, planes);
    for (int c = 0; c < layout->nb_components; c++)
        ck_assert_msg(change(source, result, c) == 0, "%s, component %d", layout->name, c);

    for (int i = 0; i < WIDTH * HEIGHT; i++)
        ((uint16_t *)planes->data[0])[i] -= 1 << 14;
    workspace_apply(&workspace, result, source, planes);
    const bool has_quarters = av_get_bits_per_pixel(layout) > 4;
    for (int c = 0; has_quarters && c < layout->nb_components; c++) {
        const double expected = c == 0 || (c < 3 && components_are_rgb(layout)) ? 0.25 : 0;
        ck_assert_msg(fabs(change(source, result, c) - expected) <= 0.01 * expected,
                      "%s, component %d", layout->name, c);
    }
    av_frame_free(&planes);
    workspace_close(&workspace);
    av_frame_free(&source);
    av_frame_free(&result);
}

START_TEST(only_the_noise_is_carried_back)
{
    int checked = 0;
    for (const AVPixFmtDescriptor *layout = NULL; (layout = av_pix_fmt_desc_next(layout));) {
        if (components_are_accessible(av_pix_fmt_desc_get_id(layout))) {
            check_format(layout);
            checked++;
        }
    }
    ck_assert_int_gt(checked, 150);
}
END_TEST

START_TEST(every_format_has_a_way_to_8_and_16_bits)
{
    for (const AVPixFmtDescriptor *layout = NULL; (layout = av_pix_fmt_desc_next(layout));) {
        if (layout->flags & AV_PIX_FMT_FLAG_HWACCEL)
            continue;
        AVFrame *frame = blank_frame(
            &(PictureFormat){.width = 8, .height = 8, .format = av_pix_fmt_desc_get_id(layout)});
        for (int depth = 0; depth <= 16; depth += 8) {
            const Formats formats = formats_choose(frame, depth);
            ck_assert_msg(
                formats.result != AV_PIX_FMT_NONE && components_are_accessible(formats.base) &&
                    (!depth || av_pix_fmt_desc_get(formats.result)->comp[0].depth == depth),
                "%s at depth %d", layout->name, depth);
        }
        av_frame_free(&frame);
    }
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_test(tests, only_the_noise_is_carried_back);
    tcase_add_test(tests, every_format_has_a_way_to_8_and_16_bits);
    return NULL;
}
