/* The noise is found, and the usual traps do not mislead the search for it. */
#include <math.h>

#include "base/common.h"
#include "tests/support/runner.h"
#include "tests/support/video.h"

#define WIDTH  160
#define HEIGHT 128
#define FRAMES 24
#define SIGMA  8.0

static Video clean, noisy, result;

static void set_up(void)
{
    clean = video_scene(format_420(WIDTH, HEIGHT, 8), FRAMES, 0);
    noisy = video_noisy(&clean, SIGMA, false, 1);
    result = (Video){0};
}

static void tear_down(void)
{
    video_free(&clean);
    video_free(&noisy);
    video_free(&result);
}

static void denoise(void)
{
    result = video_denoise(&noisy, NULL, 1);
}

static double gain(int first, int frames)
{
    return video_psnr(&result, &clean, 0, first, frames) -
           video_psnr(&noisy, &clean, 0, first, frames);
}

static void expect_sigma(double sigma, double tolerance)
{
    for (int frame = 0; frame < result.frames; frame++)
        for (int p = 0; p < result.planes; p++)
            ck_assert_double_eq_tol(result.info[frame].noise[p].sigma, sigma, tolerance * sigma);
}

START_TEST(level_of_white_noise_and_grain)
{
    const double sigma = 5 + 10 * (_i >> 1);
    video_free(&noisy);
    noisy = video_noisy(&clean, sigma, _i & 1, _i);
    denoise();
    expect_sigma(sigma, 0.08);
    ck_assert_double_gt(gain(0, FRAMES), 6);
}
END_TEST

START_TEST(clean_video_is_left_nearly_alone)
{
    result = video_denoise(&clean, NULL, 1);
    ck_assert_double_gt(video_psnr(&result, &clean, 0, 0, FRAMES), 48);
}
END_TEST

/* Bars that end inside a block, and the same rows clipped to white. */
START_TEST(bars_and_clipped_areas_do_not_count)
{
    const int level = _i ? 255 : 16;
    for (int frame = 0; frame < FRAMES; frame++)
        for (int p = 0; p < noisy.planes; p++)
            FOR_EACH_SAMPLE (&noisy, p, x, y)
                if (y < noisy.height[p] * 2 / 7 || y >= noisy.height[p] * 5 / 7)
                    video_set(&noisy, frame, p, x, y, p ? 128 : level);
    denoise();
    expect_sigma(SIGMA, 0.08);
    double worst = 0;
    FOR_EACH_SAMPLE (&result, 0, x, y)
        if (y < HEIGHT * 2 / 7 || y >= HEIGHT * 5 / 7)
            worst = fmax(worst, fabs(video_get(&result, FRAMES / 2, 0, x, y) - level));
    ck_assert_double_eq(worst, 0);
}
END_TEST

/* Small print, as a still and as it jumps about, which no motion search can follow. */
START_TEST(text_is_not_taken_for_noise)
{
    Random random = random_seeded(_i);
    Video page = video_blank(clean.format, _i ? 10 : 1);
    for (int frame = 0; frame < page.frames; frame++) {
        FOR_EACH_SAMPLE (&page, 0, x, y) {
            const bool in_word = y % 16 < 11 && (x + y / 16 * 7) % 40 < 34;
            video_set(&page, frame, 0, x, y, in_word && !random_int(&random, 0, 2) ? 30 : 235);
        }
    }
    result = video_denoise(&page, NULL, 1);
    ck_assert_double_gt(video_psnr(&result, &page, 0, 0, page.frames), 50);
    video_free(&page);
}
END_TEST

START_TEST(no_more_is_removed_than_the_noise_allows)
{
    Random random = random_seeded(_i);
    avd_settings settings = AVD_SETTINGS_INIT;
    settings.sigma = 0.2;
    Video shapes = video_blank(clean.format, 1 << _i);
    for (int frame = 0; frame < shapes.frames; frame++)
        FOR_EACH_SAMPLE (&shapes, 0, x, y)
            video_set(&shapes, frame, 0, x, y,
                      y < HEIGHT / 2 ? 200 * ((x + y + 3 * frame * frame) / 5 & 1)
                                     : random_int(&random, 0, 255));
    result = video_denoise(&shapes, &settings, 1);
    ck_assert_double_gt(video_psnr(&result, &shapes, 0, 0, shapes.frames), 60);
    video_free(&shapes);
}
END_TEST

START_TEST(noise_may_vary_with_brightness)
{
    for (int frame = 0; frame < FRAMES; frame++) {
        FOR_EACH_SAMPLE (&clean, 0, x, y) {
            const double value = video_get(&clean, frame, 0, x, y);
            const double noise = video_get(&noisy, frame, 0, x, y) - value;
            const double lit = value / 2 + (x < WIDTH / 2 ? -10 : 140);
            video_set(&clean, frame, 0, x, y, lit);
            video_set(&noisy, frame, 0, x, y, lit + noise * (x < WIDTH / 2 ? 1.5 : 0.4));
        }
    }
    denoise();
    ck_assert_double_gt(gain(0, FRAMES), 10);
}
END_TEST

static double mean_luma(const Video *video, int frame)
{
    double sum = 0;
    FOR_EACH_SAMPLE (video, 0, x, y)
        sum += video_get(video, frame, 0, x, y);
    return sum / (WIDTH * HEIGHT);
}

START_TEST(fades_keep_their_level_and_are_denoised)
{
    for (int frame = 0; frame < FRAMES; frame++) {
        const double light = fmin(fmax(imin(frame - 1, FRAMES - 2 - frame) / 8.0, 0), 1);
        for (int i = 0; i < 2 * clean.planes; i++) {
            Video *video = i & 1 ? &clean : &noisy;
            const int p = i / 2, black = p ? 128 : 16;
            FOR_EACH_SAMPLE (video, p, x, y)
                video_set(video, frame, p, x, y,
                          black + light * (video_get(video, frame, p, x, y) - black));
        }
    }
    denoise();
    for (int frame = 0; frame < FRAMES; frame++)
        ck_assert_double_eq_tol(mean_luma(&result, frame), mean_luma(&noisy, frame), 0.3);
    for (int frame = 2; frame < FRAMES - 2; frame++)
        ck_assert_double_gt(gain(frame, 1), frame > 5 && frame < FRAMES - 6 ? 6 : 0);
}
END_TEST

/* Exact repeats, and repeats that a codec has changed a little. */
START_TEST(repeats_get_their_originals_result)
{
    const int shown = 2 + _i / 2;
    const bool lossy = _i & 1;
    Random random = random_seeded(_i);
    for (int frame = FRAMES - 1; frame > 0; frame--) {
        const int original = (frame + shown - 1) / shown;
        video_copy_frame(&clean, frame, &clean, original);
        video_copy_frame(&noisy, frame, &noisy, original);
        FOR_EACH_SAMPLE (&noisy, 0, x, y)
            video_set(&noisy, frame, 0, x, y,
                      video_get(&noisy, frame, 0, x, y) + random_int(&random, -lossy, lossy));
    }
    denoise();
    expect_sigma(SIGMA, 0.1);
    ck_assert_double_gt(gain(0, FRAMES), 6);
    for (int frame = 1; frame < FRAMES - shown; frame++) {
        const bool repeat = (frame - 1) % shown;
        ck_assert_int_eq(result.info[frame].flags, repeat ? AVD_FRAME_REPEAT : 0);
        ck_assert_int_eq(video_frames_equal(&result, frame, &result, frame - 1), repeat);
    }
}
END_TEST

START_TEST(a_small_moving_thing_is_no_repeat)
{
    for (int frame = 9; frame < 12; frame++) {
        video_copy_frame(&noisy, frame, &noisy, 8);
        for (int i = 0; i < 16; i++)
            video_set(&noisy, frame, 0, 4 * frame + i % 4, 20 + i / 4, 255);
    }
    denoise();
    for (int frame = 9; frame < 12; frame++)
        ck_assert_double_gt(video_get(&result, frame, 0, 4 * frame + 1, 21), 220);
}
END_TEST

START_TEST(a_held_picture_is_denoised_and_stands_still)
{
    for (int frame = 1; frame < FRAMES; frame++) {
        video_copy_frame(&clean, frame, &clean, 0);
        video_copy_frame(&noisy, frame, &noisy, 0);
    }
    denoise();
    ck_assert_double_gt(gain(0, 1), 3);
    for (int frame = 1; frame < FRAMES; frame++)
        ck_assert(video_frames_equal(&result, frame, &result, 0));
}
END_TEST

START_TEST(each_scene_has_its_own_level)
{
    Video other = video_scene(clean.format, FRAMES, 1);
    Video quiet = video_noisy(&other, 3, false, 2);
    for (int frame = 13; frame < FRAMES; frame++)
        video_copy_frame(&noisy, frame, &quiet, frame);
    denoise();
    ck_assert_double_eq_tol(result.info[12].noise[0].sigma, SIGMA, 0.6);
    ck_assert_double_eq_tol(result.info[13].noise[0].sigma, 3, 0.3);
    video_free(&other);
    video_free(&quiet);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, level_of_white_noise_and_grain, 0, 6);
    tcase_add_test(tests, clean_video_is_left_nearly_alone);
    tcase_add_loop_test(tests, bars_and_clipped_areas_do_not_count, 0, 2);
    tcase_add_loop_test(tests, text_is_not_taken_for_noise, 0, 2);
    tcase_add_loop_test(tests, no_more_is_removed_than_the_noise_allows, 0, 4);
    tcase_add_test(tests, noise_may_vary_with_brightness);
    tcase_add_test(tests, fades_keep_their_level_and_are_denoised);
    tcase_add_loop_test(tests, repeats_get_their_originals_result, 0, 6);
    tcase_add_test(tests, a_small_moving_thing_is_no_repeat);
    tcase_add_test(tests, a_held_picture_is_denoised_and_stands_still);
    tcase_add_test(tests, each_scene_has_its_own_level);
    return NULL;
}
