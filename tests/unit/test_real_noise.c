/* Noise that varies over the picture and in time, a sensor's pattern, and picture that looks like
 * noise. */
#include <math.h>

#include "tests/support/runner.h"
#include "tests/support/video.h"

enum {
    WIDTH = 288,
    HEIGHT = 176,
    FRAMES = 20
};
#define SIGMA 7.0

static Video clean, noisy, result;

static void set_up(void)
{
    avd_format format = format_420(WIDTH, HEIGHT, 8);
    format.color = AVD_COLOR_GRAY;
    clean = video_scene(format, FRAMES, 0);
    noisy = video_noisy(&clean, SIGMA, false, 1);
    result = (Video){0};
}

static void tear_down(void)
{
    FREE_VIDEOS(&clean, &noisy, &result);
}

#define FOR_EACH_PIXEL(frame, x, y)                                                                \
    for (int(frame) = 0; (frame) < FRAMES; (frame)++)                                              \
        FOR_EACH_SAMPLE (&clean, 0, x, y)

static double error_at(const Video *video, int frame, int x, int y)
{
    return video_get(video, frame, 0, x, y) - video_get(&clean, frame, 0, x, y);
}

static void scale_noise(int frame, int x, int y, double factor)
{
    video_set(&noisy, frame, 0, x, y,
              video_get(&clean, frame, 0, x, y) + factor * error_at(&noisy, frame, x, y));
}

static void add_to(Video *video, int frame, int x, int y, double value)
{
    video_set(video, frame, 0, x, y, video_get(video, frame, 0, x, y) + value);
}

static double columns_psnr(const Video *video, int left, int end)
{
    double squares = 1e-9;
    FOR_EACH_PIXEL (frame, x, y)
        squares += x >= left && x < end ? pow(error_at(video, frame, x, y), 2) : 0;
    return 10 * log10(255.0 * 255 * FRAMES * HEIGHT * (end - left) / squares);
}

START_TEST(a_noisy_third_is_denoised_as_if_all_were_noisy)
{
    const int left = WIDTH / 3, end = 2 * WIDTH / 3;
    avd_settings settings = AVD_SETTINGS_INIT;
    settings.algorithm = _i;
    Video whole = video_denoise(&noisy, &settings, 2);
    FOR_EACH_PIXEL (frame, x, y)
        scale_noise(frame, x, y, x >= left && x < end);
    result = video_denoise(&noisy, &settings, 2);
    ck_assert_double_gt(columns_psnr(&result, left, end),
                        columns_psnr(&whole, left, end) - (_i ? 1.5 : 0.7));
    ck_assert_double_gt(columns_psnr(&result, 0, left - 16), 52);

    const avd_frame_info *info = &result.info[FRAMES / 2];
    const float *row = info->luma_map[AVD_MAP_SIDE / 2];
    ck_assert_double_eq_tol(info->noise[0].sigma, SIGMA, 0.15 * SIGMA);
    ck_assert_double_eq_tol(row[AVD_MAP_SIDE / 2], SIGMA, 0.15 * SIGMA);
    ck_assert_double_lt(row[2], 1);
    video_free(&whole);
}
END_TEST

START_TEST(no_frame_near_a_jump_in_the_noise_is_harmed)
{
    const int jump = 9 + _i / 2;
    const bool rises = _i & 1;
    FOR_EACH_PIXEL (frame, x, y)
        scale_noise(frame, x, y, (frame >= jump) == rises ? 2 : 0.25);
    result = video_denoise(&noisy, NULL, 2);
    for (int frame = 0; frame < FRAMES; frame++) {
        const double sigma = SIGMA * ((frame >= jump) == rises ? 2 : 0.25);
        ck_assert_double_eq_tol(result.info[frame].noise[0].sigma, sigma, 0.2 * sigma);
        ck_assert_double_gt(video_psnr(&result, &clean, 0, frame, 1),
                            video_psnr(&noisy, &clean, 0, frame, 1) + 3);
    }
}
END_TEST

/* The texture is rougher than the louder noise. */
START_TEST(a_jump_in_the_noise_is_found_in_dense_texture)
{
    Video texture = video_noisy(&clean, 14, false, 2);
    FOR_EACH_PIXEL (frame, x, y) {
        const double noise = error_at(&noisy, frame, x, y) * (frame >= 9 ? 1.4 : 0.3);
        video_set(&noisy, frame, 0, x, y,
                  video_get(&texture, 0, 0, (x + frame) % WIDTH, y) + noise);
    }
    result = video_denoise(&noisy, NULL, 2);
    for (int frame = 1; frame < FRAMES; frame++)
        ck_assert_int_eq(result.info[frame].flags, frame == 9 ? AVD_FRAME_SCENE_START : 0);
    video_free(&texture);
}
END_TEST

/* On a fixed camera, and on one that pans by a pixel in every frame or in every third. */
START_TEST(faint_stars_keep_their_height)
{
    enum {
        SKY = 40,
        HEIGHT_OF_STAR = 24
    };
    Random random = random_seeded(_i);
    FOR_EACH_PIXEL (frame, x, y)
        video_set(&clean, frame, 0, x, y, SKY);
    for (int top = 12; top < HEIGHT - 24; top += 20) {
        for (int left = 8; left < WIDTH - 40; left += 20) {
            const int x = left + random_int(&random, 0, 9), y = top + random_int(&random, 0, 9);
            for (int frame = 0; frame < FRAMES; frame++)
                add_to(&clean, frame, x + (_i ? frame / (2 * _i - 1) : 0), y, HEIGHT_OF_STAR);
        }
    }
    video_free(&noisy);
    noisy = video_noisy(&clean, 6.5, false, _i);
    result = video_denoise(&noisy, NULL, 2);

    double stars = 0, lost = 0, sky_squares = 0;
    FOR_EACH_PIXEL (frame, x, y) {
        const bool star = video_get(&clean, frame, 0, x, y) > SKY;
        stars += star;
        lost -= star * error_at(&result, frame, x, y);
        sky_squares += !star * pow(error_at(&result, frame, x, y), 2);
    }
    ck_assert_double_lt(lost / stars, 0.25 * HEIGHT_OF_STAR);
    ck_assert_double_lt(sqrt(sky_squares / (FRAMES * WIDTH * HEIGHT)), 0.7);
}
END_TEST

START_TEST(rain_is_not_noise)
{
    Random random = random_seeded(1);
    for (int drop = 0; drop < FRAMES * 150; drop++) {
        const int x = random_int(&random, 0, WIDTH - 1), top = random_int(&random, 0, HEIGHT - 12);
        const int brightness = random_int(&random, 15, 60);
        for (int y = top; y < top + 12; y++)
            add_to(&clean, drop % FRAMES, x, y, brightness);
    }
    result = video_denoise(&clean, NULL, 2);
    ck_assert_double_lt(result.info[FRAMES / 2].noise[0].sigma, 2.5); /* the rain's own is 7 */
    ck_assert_double_gt(columns_psnr(&result, 0, WIDTH), 44);
}
END_TEST

/* How much of a pattern of columns is left, against the picture without it. */
static double share_left(const double *offsets)
{
    double products = 0, squares = 0;
    FOR_EACH_PIXEL (frame, x, y) {
        products += offsets[x] * error_at(&result, frame, x, y);
        squares += offsets[x] * offsets[x];
    }
    return products / squares;
}

/* A sensor's columns go. A fence stays, and so do streaks that are too short to be a sensor's. */
START_TEST(only_a_sensors_stripes_are_removed)
{
    Random random = random_seeded(_i);
    double offsets[WIDTH];
    for (int x = 0; x < WIDTH; x++)
        offsets[x] = _i == 1 ? (x % 3 ? -4 : 8) : 5 * random_normal(&random);
    const bool short_streaks = _i == 2;
    FOR_EACH_PIXEL (frame, x, y) {
        const double error = error_at(&noisy, frame, x, y);
        video_set(&clean, frame, 0, x, y, video_get(&clean, 0, 0, x, y));
        video_set(&noisy, frame, 0, x, y,
                  video_get(&clean, 0, 0, x, y) + error +
                      (short_streaks && y >= HEIGHT / 2 ? 0 : offsets[x]));
    }
    result = video_denoise(&noisy, NULL, 2);
    if (_i == 0)
        ck_assert_double_lt(share_left(offsets), 0.25);
    else
        ck_assert_double_gt(share_left(offsets), short_streaks ? 0.4 : 0.8);
}
END_TEST

static double speckle_left(const Video *speckle)
{
    double products = 0, squares = 0;
    FOR_EACH_PIXEL (frame, x, y) {
        const double offset = frame >= FRAMES / 2
                                  ? video_get(speckle, 0, 0, x, y) - video_get(&clean, 0, 0, x, y)
                                  : 0;
        products += offset * error_at(&result, frame, x, y);
        squares += offset * offset;
    }
    return products / squares;
}

/* The left half stands still. Only if the right one moves does anything show that the speckle is
 * not the picture's. */
START_TEST(speckle_is_removed_only_on_evidence)
{
    const bool moves = _i;
    for (int frame = 1; frame < FRAMES; frame++)
        FOR_EACH_SAMPLE (&clean, 0, x, y)
            video_set(&clean, frame, 0, x, y,
                      video_get(&clean, 0, 0, moves && x >= WIDTH / 2 ? x - frame : x, y));
    Video speckle = video_noisy(&clean, 5, false, 2);
    video_free(&noisy);
    noisy = video_noisy(&clean, 1, false, 1);
    FOR_EACH_PIXEL (frame, x, y)
        add_to(&noisy, frame, x, y,
               video_get(&speckle, 0, 0, x, y) - video_get(&clean, 0, 0, x, y));
    result = video_denoise(&noisy, NULL, 2);
    if (moves)
        ck_assert_double_lt(speckle_left(&speckle), 0.42);
    else
        ck_assert_double_gt(speckle_left(&speckle), 0.7);
    video_free(&speckle);
}
END_TEST

START_TEST(a_range_learns_the_same_speckle_as_the_whole_run)
{
    avd_settings settings = AVD_SETTINGS_INIT;
    settings.preset = AVD_PRESET_VERYFAST;
    int before, after;
    ck_assert_int_eq(avd_settings_context(&settings, &before, &after), AVD_OK);
    const int first = 23 + 7 * _i, frames = first + before + 20;
    Video video = video_blank(format_420(96, 96, 8), frames);
    Random temporal = random_seeded(_i);
    for (int frame = 0; frame < frames; frame++) {
        Random fixed = random_seeded(9);
        FOR_EACH_SAMPLE (&video, 0, x, y)
            video_set(&video, frame, 0, x, y,
                      128 + 60 * sin((x + frame) / 9.0) * sin(y / 11.0) +
                          5 * random_normal(&fixed) + 2 * random_normal(&temporal));
    }
    result = video_denoise(&video, &settings, 2);
    ck_assert_double_lt(result.info[frames - 1].noise[0].sigma, 3.5); /* the speckle went first */
    expect_range_to_equal(&result, &video, settings, first);
    video_free(&video);
}
END_TEST

START_TEST(grain_as_wide_as_a_block_is_removed)
{
    video_free(&noisy);
    noisy = video_coarse_grain(&clean);
    result = video_denoise(&noisy, NULL, 2);
    ck_assert_double_gt(columns_psnr(&result, 0, WIDTH), columns_psnr(&noisy, 0, WIDTH) + 5.5);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, a_noisy_third_is_denoised_as_if_all_were_noisy, AVD_ALGORITHM_TUBES,
                        AVD_ALGORITHM_NONE);
    tcase_add_loop_test(tests, no_frame_near_a_jump_in_the_noise_is_harmed, 0, 4);
    tcase_add_test(tests, a_jump_in_the_noise_is_found_in_dense_texture);
    tcase_add_loop_test(tests, faint_stars_keep_their_height, 0, 3);
    tcase_add_test(tests, rain_is_not_noise);
    tcase_add_loop_test(tests, only_a_sensors_stripes_are_removed, 0, 3);
    tcase_add_loop_test(tests, speckle_is_removed_only_on_evidence, 0, 2);
    tcase_add_loop_test(tests, a_range_learns_the_same_speckle_as_the_whole_run, 0, 2);
    tcase_add_test(tests, grain_as_wide_as_a_block_is_removed);
    return NULL;
}
