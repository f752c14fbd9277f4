/* What the library promises of its results. */
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "tests/support/runner.h"
#include "tests/support/video.h"

static void expect_equal(const Video *a, const Video *b)
{
    ck_assert(!memcmp(a->data, b->data, a->frames * a->frame_bytes));
}

#define PRESETS (AVD_PRESET_VERYSLOW + 1)

static avd_settings preset_settings(int turn)
{
    avd_settings settings = AVD_SETTINGS_INIT;
    settings.preset = (avd_preset)(turn % PRESETS);
    return settings;
}

static double gain(const Video *result, const Video *noisy, const Video *clean, int plane,
                   int first, int frames)
{
    return video_psnr(result, clean, plane, first, frames) -
           video_psnr(noisy, clean, plane, first, frames);
}

static const struct {
    avd_color color;
    int depth, shift_x, shift_y;
} layouts[] = {
    {AVD_COLOR_YUV, 8, 1, 1},  {AVD_COLOR_YUV, 10, 1, 0}, {AVD_COLOR_YUV, 12, 0, 0},
    {AVD_COLOR_YUV, 16, 1, 1}, {AVD_COLOR_YUV, 8, 2, 0},  {AVD_COLOR_YUV, 9, 2, 2},
    {AVD_COLOR_YUV, 8, 0, 1},  {AVD_COLOR_GRAY, 8, 0, 0}, {AVD_COLOR_GRAY, 16, 0, 0},
};

static avd_format layout_format(int layout, int width, int height)
{
    avd_format format = format_420(width, height, layouts[layout].depth);
    format.color = layouts[layout].color;
    format.chroma_shift_x = layouts[layout].shift_x;
    format.chroma_shift_y = layouts[layout].shift_y;
    return format;
}

START_TEST(every_plane_of_every_layout_gets_cleaner)
{
    Video clean = video_scene(layout_format(_i, 131, 97), 10, 0);
    Video noisy = video_noisy(&clean, 10, false, _i);
    Video result = video_denoise(&noisy, NULL, 1);
    for (int p = 0; p < clean.planes; p++)
        ck_assert_double_gt(gain(&result, &noisy, &clean, p, 0, clean.frames), 6);
    video_free(&clean);
    video_free(&noisy);
    video_free(&result);
}
END_TEST

START_TEST(every_preset_beats_the_one_before)
{
    Video clean = video_scene(format_420(96, 64, _i ? 10 : 8), 20, _i);
    Video noisy = video_noisy(&clean, 12, _i, _i);
    double before = 0;
    for (int preset = 0; preset < PRESETS; preset++) {
        const avd_settings settings = preset_settings(preset);
        Video result = video_denoise(&noisy, &settings, 1);
        const double now = gain(&result, &noisy, &clean, 0, 0, clean.frames);
        ck_assert_double_gt(now, before);
        before = now;
        video_free(&result);
    }
    video_free(&clean);
    video_free(&noisy);
}
END_TEST

/* In a zoom, tubes diverge, and a sparse preset leaves samples between them. */
START_TEST(no_noise_is_left_between_tubes)
{
    Video clean = video_blank(layout_format(7, 131, 99), 12);
    for (int frame = 0; frame < clean.frames; frame++) {
        const double scale = pow(0.96, frame) / 9;
        FOR_EACH_SAMPLE (&clean, 0, x, y)
            video_set(&clean, frame, 0, x, y,
                      128 + 70 * sin((x - 60) * scale) * cos((y - 50) * scale));
    }
    Video noisy = video_noisy(&clean, 10, false, 1);
    const avd_settings settings = preset_settings(AVD_PRESET_VERYFAST);
    Video result = video_denoise(&noisy, &settings, 1);
    int untouched = 0;
    for (int frame = 0; frame < clean.frames; frame++) {
        FOR_EACH_SAMPLE (&clean, 0, x, y) {
            const double sample = video_get(&noisy, frame, 0, x, y);
            untouched += fabs(sample - video_get(&clean, frame, 0, x, y)) > 20 &&
                         sample == video_get(&result, frame, 0, x, y);
        }
    }
    ck_assert_int_eq(untouched, 0);
    video_free(&clean);
    video_free(&noisy);
    video_free(&result);
}
END_TEST

/* The power in the means of 8x8 blocks over the whole video, around gray. */
static double blotch_power(const Video *video)
{
    double power = 0;
    for (int top = 0; top < video->height[0]; top += 8) {
        for (int left = 0; left < video->width[0]; left += 8) {
            double sum = 0;
            for (int i = 0; i < 64 * video->frames; i++)
                sum += video_get(video, i / 64, 0, left + i % 8, top + i / 8 % 8) - 128;
            power += sum * sum;
        }
    }
    return power;
}

START_TEST(blotches_as_large_as_a_tube_are_removed)
{
    Video gray = video_blank(layout_format(8, 160, 128), 8);
    for (int frame = 0; frame < gray.frames; frame++)
        FOR_EACH_SAMPLE (&gray, 0, x, y)
            video_set(&gray, frame, 0, x, y, 128);
    Video noisy = video_noisy(&gray, 12, true, 1);
    const avd_settings settings = preset_settings(_i);
    Video result = video_denoise(&noisy, &settings, 1);
    ck_assert_double_lt(blotch_power(&result), 0.35 * blotch_power(&noisy));
    video_free(&gray);
    video_free(&noisy);
    video_free(&result);
}
END_TEST

START_TEST(chroma_keeps_more_of_a_texture_that_luma_shares)
{
    Video texture = video_blank(layout_format(7, 128, 64), 1);
    Random random = random_seeded(1);
    FOR_EACH_SAMPLE (&texture, 0, x, y)
        video_set(&texture, 0, 0, x, y, random_int(&random, 28, 228));
    double gains[2];
    for (int shared = 0; shared < 2; shared++) {
        Video clean = video_blank(layout_format(2, 64, 64), 10);
        for (int i = 0; i < clean.frames * clean.planes; i++) {
            const int p = i % clean.planes;
            FOR_EACH_SAMPLE (&clean, p, x, y) {
                const double value = video_get(&texture, 0, 0, x + (p && !shared ? 64 : 0), y);
                video_set(&clean, i / clean.planes, p, x, y, p ? 120 + value / 12 : value);
            }
        }
        Video noisy = video_noisy(&clean, 10, false, 1);
        Video result = video_denoise(&noisy, NULL, 1);
        gains[shared] = gain(&result, &noisy, &clean, 1, 0, clean.frames);
        video_free(&clean);
        video_free(&noisy);
        video_free(&result);
    }
    ck_assert_double_gt(gains[1], gains[0] + 2);
    video_free(&texture);
}
END_TEST

START_TEST(noise_below_an_8_bit_step_is_removed_from_deep_video)
{
    Video clean = video_blank(layout_format(8, 96, 64), 10);
    for (int frame = 0; frame < clean.frames; frame++)
        FOR_EACH_SAMPLE (&clean, 0, x, y)
            video_set(&clean, frame, 0, x, y, 100 + 0.03 * x + 0.01 * y);
    Video noisy = video_noisy(&clean, 0.05, false, 1);
    Video result = video_denoise(&noisy, NULL, 1);
    ck_assert_double_gt(gain(&result, &noisy, &clean, 0, 0, clean.frames), 11);
    video_free(&clean);
    video_free(&noisy);
    video_free(&result);
}
END_TEST

/* A scene of every length up to a tube's and beyond, between two others. */
START_TEST(scenes_of_any_length_are_found_and_denoised_apart)
{
    const int start = 9, end = start + _i, frames = end + 9;
    Video clean = video_scene(format_420(128, 96, 8), frames, 0);
    Video middle = video_scene(clean.format, _i, 2);
    for (int frame = start; frame < end; frame++)
        video_copy_frame(&clean, frame, &middle, frame - start);
    Video noisy = video_noisy(&clean, 10, false, _i);
    avd_settings settings = preset_settings(_i + 2);
    Video result = video_denoise(&noisy, &settings, 1);
    for (int frame = 0; frame < frames; frame++) {
        const bool first = frame == 0 || frame == start || frame == end;
        ck_assert_int_eq(result.info[frame].flags, first ? AVD_FRAME_SCENE_START : 0);
        ck_assert_double_gt(gain(&result, &noisy, &clean, 0, frame, 1), 4);
    }

    /* No ghosts: the scene comes out as if it were the whole video. */
    settings.first_frame = start;
    Video scene = video_slice(&noisy, start, _i);
    Video alone = video_denoise(&scene, &settings, 1);
    for (int frame = start; frame < end; frame++)
        ck_assert(video_frames_equal(&result, frame, &alone, frame - start));

    FREE_VIDEOS(&clean, &middle, &noisy, &result, &scene, &alone);
}
END_TEST

/* Cuts, repeats and holds at random. */
static Video random_edit(avd_format format, int frames, Random *random, int most_shown)
{
    Video edit = video_blank(format, frames);
    for (int frame = 0; frame < frames;) {
        const int pictures = random_int(random, 0, 2) ? random_int(random, 1, 60) : 1;
        Video clean = video_scene(format, pictures, random_int(random, 0, 50));
        Video noisy = video_noisy(&clean, random_int(random, 2, 15), false, frame);
        for (int i = 0; i < pictures; i++) {
            int shown =
                random_int(random, 0, 40) ? random_int(random, most_shown - 1, most_shown) : 9;
            for (shown = imax(shown, 1); shown-- && frame < frames; frame++)
                video_copy_frame(&edit, frame, &noisy, i);
        }
        video_free(&clean);
        video_free(&noisy);
    }
    return edit;
}

START_TEST(any_small_video_gives_the_same_bytes_on_any_threads)
{
    Random random = random_seeded(_i);
    const int largest = _i % 2 ? 12 : 150;
    const int width = random_int(&random, 1, largest), height = random_int(&random, 1, largest);
    const avd_format format = layout_format(_i % COUNT_OF(layouts), width, height);
    Video noisy = random_edit(format, random_int(&random, 1, 30), &random, 1 + _i % 3);
    const avd_settings settings = preset_settings(_i);
    Video one = video_denoise(&noisy, &settings, 1);
    Video many = video_denoise(&noisy, &settings, random_int(&random, 2, 7));
    expect_equal(&one, &many);
    ck_assert_double_gt(video_psnr(&one, &noisy, 0, 0, noisy.frames), 20);
    video_free(&noisy);
    video_free(&one);
    video_free(&many);
}
END_TEST

START_TEST(a_range_with_its_context_equals_the_whole_run)
{
    Random random = random_seeded(_i);
    const avd_format format = layout_format(7, 48, 32);
    avd_settings settings = preset_settings(_i / 2);
    avd_device *device = open_cpu(1);
    int before, after;
    ck_assert_int_eq(avd_settings_context(&settings, &before, &after), AVD_OK);

    const int first = random_int(&random, 1, 30), wanted = 10;
    Video noisy = random_edit(format, first + before + wanted + after + 20, &random, 1 + _i % 5);
    Video range = video_slice(&noisy, first, before + wanted + after);
    Video whole = video_denoise_on(device, &noisy, &settings);
    settings.first_frame = first;
    Video part = video_denoise_primed(device, &range, &settings, _i & 1 ? before : 0);
    for (int frame = before; frame < before + wanted; frame++) {
        ck_assert_int_eq(part.info[frame].number, first + frame);
        ck_assert(video_frames_equal(&part, frame, &whole, first + frame));
    }
    avd_device_close(&device);
    FREE_VIDEOS(&noisy, &range, &whole, &part);
}
END_TEST

START_TEST(a_plane_at_strength_0_is_untouched)
{
    Random random = random_seeded(_i);
    Video noisy = random_edit(format_420(61, 47, _i & 1 ? 10 : 8), 12, &random, 2);
    avd_settings settings = AVD_SETTINGS_INIT;
    double *const dials[] = {&settings.luma_strength, &settings.chroma_strength, &settings.strength,
                             &settings.sigma};
    *dials[_i] = 0;
    Video result = video_denoise(&noisy, &settings, 1);
    for (int p = 0; p < noisy.planes; p++) {
        const bool untouched = video_psnr(&result, &noisy, p, 0, noisy.frames) > 150;
        ck_assert_int_eq(untouched, _i >= 2 || _i == (p > 0));
    }
    video_free(&noisy);
    video_free(&result);
}
END_TEST

START_TEST(more_strength_removes_more)
{
    Video clean = video_scene(format_420(96, 64, 8), 8, 0);
    Video noisy = video_noisy(&clean, 10, false, 1);
    avd_settings settings = AVD_SETTINGS_INIT;
    settings.sigma = _i ? 10 : -1;
    double likeness = INFINITY;
    for (int step = -4; step <= 4; step += 2) {
        settings.strength = ldexp(1, step);
        Video result = video_denoise(&noisy, &settings, 1);
        const double now = video_psnr(&result, &noisy, 0, 0, noisy.frames);
        ck_assert_double_lt(now, likeness);
        likeness = now;
        video_free(&result);
    }
    video_free(&clean);
    video_free(&noisy);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_plane_of_every_layout_gets_cleaner, 0, COUNT_OF(layouts));
    tcase_add_loop_test(tests, every_preset_beats_the_one_before, 0, 2);
    tcase_add_test(tests, no_noise_is_left_between_tubes);
    tcase_add_loop_test(tests, blotches_as_large_as_a_tube_are_removed, 0, PRESETS);
    tcase_add_test(tests, chroma_keeps_more_of_a_texture_that_luma_shares);
    tcase_add_test(tests, noise_below_an_8_bit_step_is_removed_from_deep_video);
    tcase_add_loop_test(tests, scenes_of_any_length_are_found_and_denoised_apart, 1, 18);
    tcase_add_loop_test(tests, any_small_video_gives_the_same_bytes_on_any_threads, 0, 36);
    tcase_add_loop_test(tests, a_range_with_its_context_equals_the_whole_run, 0, 10);
    tcase_add_loop_test(tests, a_plane_at_strength_0_is_untouched, 0, 4);
    tcase_add_loop_test(tests, more_strength_removes_more, 0, 2);
    return NULL;
}
