/* Dust, hot pixels and flicker, and picture that looks like them. */
#include <math.h>

#include "tests/support/runner.h"
#include "tests/support/video.h"

enum {
    WIDTH = 224,
    HEIGHT = 144,
    FRAMES = 28,
    MIDDLE = FRAMES / 2,
};

static Video clean, dustless, faulty, result;
static avd_settings settings;

static void start_with(int depth)
{
    clean = video_scene(format_420(WIDTH, HEIGHT, depth), FRAMES, 0);
    dustless = video_noisy(&clean, 3, true, 1);
    faulty = video_slice(&dustless, 0, FRAMES);
}

/* Only the repairs, so that everything else has to come back as it was. */
static void set_up(void)
{
    start_with(8);
    result = (Video){0};
    settings = (avd_settings)AVD_SETTINGS_INIT;
    settings.strength = 0;
    settings.dust = settings.deflicker = 1;
}

static void tear_down(void)
{
    FREE_VIDEOS(&clean, &dustless, &faulty, &result);
}

static void repair(void)
{
    result = video_denoise(&faulty, &settings, 3);
}

static void expect_no_change(void)
{
    repair();
    for (int frame = 0; frame < FRAMES; frame++)
        ck_assert_msg(video_frames_equal(&result, frame, &faulty, frame), "frame %d", frame);
}

static double luma_psnr(const Video *video, const Video *truth)
{
    return video_psnr(video, truth, 0, 0, FRAMES);
}

static void cover(int frame, int x, int y, double share, double shade)
{
    if (x >= 0 && x < WIDTH && y >= 0 && y < HEIGHT && share > 0)
        video_set(&faulty, frame, 0, x, y,
                  video_get(&faulty, frame, 0, x, y) * (1 - share) + shade * share);
}

static void draw_disc(int frame, double x, double y, double radius, double softness, double shade)
{
    for (int row = (int)y - 12; row <= (int)y + 12; row++)
        for (int column = (int)x - 12; column <= (int)x + 12; column++)
            cover(frame, column, row,
                  fmin((radius - hypot(column - x, row - y)) / softness + 0.5, 1), shade);
}

enum {
    CRUMB,
    SOFT_SPOT,
    HAIR,
    DROPOUT,
    ROW_FLASH,
    DUST_KINDS
};

static void draw_dust(int kind, int frame, Random *random)
{
    const int x = random_int(random, 10, WIDTH - 50), y = random_int(random, 12, HEIGHT - 12);
    const double shade = video_get(&clean, frame, 0, x, y) > 125 ? 15 : 240;
    if (kind == CRUMB || kind == SOFT_SPOT)
        draw_disc(frame, x, y, random_int(random, 2, 5), kind == CRUMB ? 1 : 3, shade);
    for (int i = 0; kind == HAIR && i < 25; i++)
        draw_disc(frame, x + i, y + 6 * sin(i / 7.0), 0.7, 1, shade);
    for (int i = 0; kind == DROPOUT && i < 40; i++)
        cover(frame, x + i, y, 1, shade);
    for (int i = 0; kind == ROW_FLASH && i < WIDTH; i++)
        cover(frame, i, y, 1, 255);
}

/* In the first and last frames too, and at 8 and 10 bits. */
START_TEST(dust_is_filled_in)
{
    const int kind = _i % DUST_KINDS, count = kind == ROW_FLASH ? 1 : 3;
    if (_i >= DUST_KINDS) {
        tear_down();
        start_with(10);
    }
    Random random = random_seeded(_i);
    /* In every frame, rows that flash would be a line that moves. */
    for (int i = 0; i < FRAMES * count; i += kind == ROW_FLASH ? 3 : 1)
        draw_dust(kind, i / count, &random);
    repair();
    ck_assert_double_gt(luma_psnr(&result, &dustless), luma_psnr(&faulty, &dustless) + 9);
    ck_assert_int_gt(result.info[0].specks, 0);
    ck_assert_int_gt(result.info[FRAMES - 1].specks, 0);
}
END_TEST

/* A large picture may have large specks. A window that lights up is none. */
START_TEST(what_is_large_goes_whole_or_stays_whole)
{
    tear_down();
    clean = video_scene(format_420(1920, 1080, 8), 5, 0);
    dustless = video_noisy(&clean, 3, false, 1);
    faulty = video_slice(&dustless, 0, clean.frames);
    FOR_EACH_SAMPLE (&faulty, 0, x, y) {
        if (x > 1200 && x < 1500 && y > 300 && y < 500)
            video_set(&dustless, 2, 0, x, y, 250);
        const bool in_speck = x < 1000 && y > 600 && y < 800 && hypot(x % 200 - 100, y - 700) < 22;
        video_set(&faulty, 2, 0, x, y, in_speck ? 0 : video_get(&dustless, 2, 0, x, y));
    }
    repair();
    int wrong = 0;
    FOR_EACH_SAMPLE (&result, 0, x, y)
        wrong += fabs(video_get(&result, 2, 0, x, y) - video_get(&dustless, 2, 0, x, y)) > 40;
    ck_assert_int_lt(wrong, 50);
}
END_TEST

START_TEST(video_without_faults_comes_back_as_it_was)
{
    expect_no_change();
    ck_assert_float_lt(result.info[MIDDLE].flicker, 0.002);
}
END_TEST

START_TEST(nothing_is_repaired_by_default)
{
    for (int frame = 0; frame < FRAMES; frame++)
        draw_disc(frame, 20 + frame * 67 % 180, 20 + frame * 41 % 100, 3, 1, 255);
    settings = (avd_settings)AVD_SETTINGS_INIT;
    settings.strength = 0;
    expect_no_change();
}
END_TEST

/* It is never where it was in the frame before, and it bounces. */
START_TEST(a_small_fast_ball_stays)
{
    const double radius = 3 + 2 * _i, speed = 2.5 * radius + 2;
    for (int frame = 0; frame < FRAMES; frame++)
        draw_disc(frame, 20 + fabs(fmod(frame * speed, 360) - 180), 30 + 0.1 * frame * frame,
                  radius, 1.5, 245);
    expect_no_change();
}
END_TEST

static void expose(Video *video, int frame, int x, int y, double factor)
{
    video_set(video, frame, 0, x, y, 16 + (video_get(video, frame, 0, x, y) - 16) * factor);
}

enum {
    FLASH,
    FADE,
    LAMP,
    SLOW_SWELL,
    CUT,
    CHANGE_KINDS
};

static double meant_exposure(int kind, int frame)
{
    return kind == FLASH        ? (frame == MIDDLE ? 1.4 : 1)
           : kind == FADE       ? fmin(1, (FRAMES - frame) / 14.0)
           : kind == SLOW_SWELL ? 0.85 + 0.06 * sin(frame * M_PI / FRAMES)
                                : (frame < MIDDLE ? 0.55 : 1);
}

static void change_exposure(Video *video, int kind)
{
    Video other = video_scene(video->format, FRAMES, 1);
    for (int frame = 0; frame < FRAMES; frame++) {
        if (kind == CUT && frame >= MIDDLE)
            video_copy_frame(video, frame, &other, frame);
        FOR_EACH_SAMPLE (video, 0, x, y)
            expose(video, frame, x, y, meant_exposure(kind, frame));
    }
    video_free(&other);
}

START_TEST(changes_of_exposure_that_are_meant_stay)
{
    change_exposure(&faulty, _i);
    expect_no_change();
}
END_TEST

enum {
    EVEN,
    SLOPING,
    ROLLING,
    VEIL,
    FLICKER_KINDS
};

static void add_flicker(Video *video, int kind)
{
    Random random = random_seeded(kind);
    for (int frame = 0; frame < FRAMES; frame++) {
        const double jump = (frame % 2 ? 0.05 : -0.05) + 0.025 * random_normal(&random);
        FOR_EACH_SAMPLE (video, 0, x, y) {
            if (kind == VEIL)
                video_set(video, frame, 0, x, y, video_get(video, frame, 0, x, y) + 100 * jump);
            else
                expose(video, frame, x, y,
                       1 + (kind == EVEN      ? jump
                            : kind == SLOPING ? jump * (4.0 * x / WIDTH - 2)
                                              : 0.08 * sin(y * 6 * M_PI / HEIGHT + frame * 1.1)));
        }
    }
}

START_TEST(flicker_is_removed)
{
    add_flicker(&faulty, _i);
    repair();
    ck_assert_double_gt(luma_psnr(&result, &dustless), luma_psnr(&faulty, &dustless) + 9);
    ck_assert_float_gt(result.info[MIDDLE].flicker, 0.03);
}
END_TEST

START_TEST(flicker_goes_and_leaves_what_is_meant)
{
    change_exposure(&dustless, _i);
    change_exposure(&faulty, _i);
    add_flicker(&faulty, EVEN);
    repair();
    ck_assert_double_gt(luma_psnr(&result, &dustless), luma_psnr(&faulty, &dustless) + 3);
}
END_TEST

START_TEST(half_the_amount_removes_half_the_flicker)
{
    add_flicker(&faulty, EVEN);
    settings.deflicker = 0.5;
    repair();
    ck_assert_double_eq_tol(luma_psnr(&result, &dustless), luma_psnr(&faulty, &dustless) + 6, 1);
}
END_TEST

START_TEST(colour_that_flickers_is_steadied)
{
    for (int frame = 0; frame < FRAMES; frame++)
        FOR_EACH_SAMPLE (&faulty, 2, x, y)
            video_set(&faulty, frame, 2, x, y,
                      video_get(&faulty, frame, 2, x, y) + frame % 3 * 4 - 4);
    repair();
    ck_assert_double_gt(video_psnr(&result, &dustless, 2, 0, FRAMES),
                        video_psnr(&faulty, &dustless, 2, 0, FRAMES) + 10);
}
END_TEST

/* Without being asked to remove it, each frame keeps its own exposure. */
START_TEST(flicker_does_not_spoil_the_denoising)
{
    Video steady = video_denoise(&dustless, NULL, 2);
    const double usual = luma_psnr(&steady, &clean);
    add_flicker(&clean, EVEN);
    add_flicker(&faulty, EVEN);
    result = video_denoise(&faulty, NULL, 2);
    ck_assert_double_gt(luma_psnr(&result, &clean), usual - 1);
    video_free(&steady);
}
END_TEST

/* The stars drift by a pixel in every third frame, or stand still. Those are drawn by a lens. */
START_TEST(hot_pixels_go_and_stars_stay)
{
    const int drift = _i;
    for (int frame = 0; frame < FRAMES; frame++) {
        FOR_EACH_SAMPLE (&faulty, 0, x, y)
            video_set(&faulty, frame, 0, x, y,
                      50 + video_get(&dustless, frame, 0, x, y) -
                          video_get(&clean, frame, 0, x, y));
        for (int star = 0; star < 24; star++) {
            const int x = 12 + star % 6 * 33 + drift * frame / 3, y = 14 + star / 6 * 33;
            draw_disc(frame, x, y, drift ? 0.5 : 1, 1, 140);
        }
        video_copy_frame(&dustless, frame, &faulty, frame);
        cover(frame, 61, 30, 1, 200);
        cover(frame, 130, 97, 1, 0);
    }
    repair();
    for (int frame = 0; frame < FRAMES; frame++) {
        ck_assert_int_eq(result.info[frame].hot_pixels, 2);
        FOR_EACH_SAMPLE (&result, 0, x, y)
            if (fabs(video_get(&result, frame, 0, x, y) - video_get(&dustless, frame, 0, x, y)) >
                12)
                ck_abort_msg("frame %d at %d, %d", frame, x, y);
    }
}
END_TEST

/* Seeded, with repeats, and for every number of threads. */
START_TEST(a_range_equals_the_whole_run)
{
    settings.strength = 1;
    settings.preset = AVD_PRESET_VERYFAST;
    int before, after;
    ck_assert_int_eq(avd_settings_context(&settings, &before, &after), AVD_OK);
    Random random = random_seeded(_i);
    const int first = random_int(&random, 1, 30), frames = first + before + 30;
    Video video = video_blank(format_420(64, 48, 8), frames);
    for (int frame = 0; frame < frames; frame++) {
        const double exposure = 1 + 0.05 * random_normal(&random);
        const int speck_x = random_int(&random, 0, 60), speck_y = random_int(&random, 0, 44);
        FOR_EACH_SAMPLE (&video, 0, x, y)
            video_set(&video, frame, 0, x, y,
                      hypot(x - speck_x, y - speck_y) < 2.5
                          ? 250
                          : exposure * (100 + 40 * sin((x + frame) / 9.0) * sin(y / 7.0)) +
                                3 * random_normal(&random));
        if (frame && !random_int(&random, 0, 5))
            video_copy_frame(&video, frame, &video, frame - 1);
    }
    result = video_denoise(&video, &settings, 1 + _i);
    int specks = 0;
    for (int frame = first + before; frame < frames; frame++)
        specks += result.info[frame].specks;
    ck_assert_int_gt(specks, 15);
    expect_range_to_equal(&result, &video, settings, first);
    video_free(&video);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, dust_is_filled_in, 0, 2 * DUST_KINDS);
    tcase_add_test(tests, what_is_large_goes_whole_or_stays_whole);
    tcase_add_test(tests, video_without_faults_comes_back_as_it_was);
    tcase_add_test(tests, nothing_is_repaired_by_default);
    tcase_add_loop_test(tests, a_small_fast_ball_stays, 0, 3);
    tcase_add_loop_test(tests, changes_of_exposure_that_are_meant_stay, 0, CHANGE_KINDS);
    tcase_add_loop_test(tests, flicker_is_removed, 0, FLICKER_KINDS);
    tcase_add_loop_test(tests, flicker_goes_and_leaves_what_is_meant, FADE, CHANGE_KINDS);
    tcase_add_test(tests, half_the_amount_removes_half_the_flicker);
    tcase_add_test(tests, colour_that_flickers_is_steadied);
    tcase_add_test(tests, flicker_does_not_spoil_the_denoising);
    tcase_add_loop_test(tests, hot_pixels_go_and_stars_stay, 0, 2);
    tcase_add_loop_test(tests, a_range_equals_the_whole_run, 0, 3);
    return NULL;
}
