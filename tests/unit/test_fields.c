/* Interlaced frames, through the public API. */
#include <math.h>

#include "tests/support/runner.h"
#include "tests/support/video.h"

static avd_settings quick_settings(void)
{
    avd_settings settings = AVD_SETTINGS_INIT;
    settings.preset = AVD_PRESET_VERYFAST;
    return settings;
}

static void flag_interlaced(Video *video, int first, int end)
{
    for (int frame = first; frame < end; frame++)
        video->hints[frame].scan = AVD_SCAN_INTERLACED;
}

static void copy_field(Video *woven, Video *field, int parity, bool weave)
{
    for (int frame = 0; frame < field->frames; frame++)
        for (int p = 0; p < field->planes; p++)
            FOR_EACH_SAMPLE (field, p, x, y) {
                if (weave)
                    video_set(woven, frame, p, x, 2 * y + parity, video_get(field, frame, p, x, y));
                else
                    video_set(field, frame, p, x, y, video_get(woven, frame, p, x, 2 * y + parity));
            }
}

/* One field is mostly repeats, and so comes out of its denoiser much later than the other. */
START_TEST(each_field_is_denoised_as_a_video_of_its_own)
{
    enum {
        FRAMES = 150
    };
    const avd_settings settings = quick_settings();
    const int depth = _i & 2 ? 10 : 8;
    Video woven = video_blank(format_420(40, 48, depth), FRAMES), expected[2];
    for (int parity = 0; parity < 2; parity++) {
        Video clean = video_scene(format_420(40, 24, depth), FRAMES, parity);
        Video field = video_noisy(&clean, 8, false, parity);
        for (int frame = 0; parity == (_i & 1) && frame < FRAMES; frame++)
            if (frame % 4)
                video_copy_frame(&field, frame, &field, frame - 1);
        copy_field(&woven, &field, parity, true);
        expected[parity] = video_denoise(&field, &settings, 1);
        FREE_VIDEOS(&clean, &field);
    }
    flag_interlaced(&woven, 0, FRAMES);
    Video result = video_denoise(&woven, &settings, 2);
    Video field = video_blank(expected[0].format, FRAMES);
    for (int parity = 0; parity < 2; parity++) {
        copy_field(&result, &field, parity, false);
        for (int frame = 0; frame < FRAMES; frame++)
            ck_assert(video_frames_equal(&field, frame, &expected[parity], frame));
    }
    FREE_VIDEOS(&woven, &result, &field, &expected[0], &expected[1]);
}
END_TEST

START_TEST(fields_of_any_height_come_back_in_place)
{
    avd_settings settings = quick_settings();
    settings.strength = 0;
    Video clean = video_scene(format_420(17, _i, 8), 3, 0);
    Video noisy = video_noisy(&clean, 20, false, _i);
    flag_interlaced(&noisy, 0, 1);
    Video result = video_denoise(&noisy, &settings, 1);
    for (int frame = 0; frame < noisy.frames; frame++)
        ck_assert(video_frames_equal(&result, frame, &noisy, frame));
    FREE_VIDEOS(&clean, &noisy, &result);
}
END_TEST

START_TEST(mixed_video_changes_lanes_and_a_range_equals_the_whole_run)
{
    enum {
        FRAMES = 400,
        HOLD = 60
    };
    Random random = random_seeded(_i);
    avd_settings settings = quick_settings();
    Video clean = video_scene(format_420(24, 22, 8), FRAMES, _i);
    Video noisy = video_noisy(&clean, 8, false, _i);
    for (int at = random_int(&random, 0, 3); at < FRAMES;
         at += random_int(&random, HOLD - 2, HOLD + 4))
        flag_interlaced(&noisy, at, at + 1);
    avd_device *device = open_cpu(1);
    Video whole = video_denoise_on(device, &noisy, &settings);
    for (int frame = 0, until = 0; frame < FRAMES; frame++) {
        if (noisy.hints[frame].scan == AVD_SCAN_INTERLACED)
            until = frame + 1 + HOLD;
        ck_assert_int_eq(whole.info[frame].number, frame);
        ck_assert_int_eq(!!(whole.info[frame].flags & AVD_FRAME_BY_FIELD), frame < until);
    }

    expect_range_to_equal(&whole, &noisy, settings, random_int(&random, 1, 120));
    avd_device_close(&device);
    FREE_VIDEOS(&clean, &noisy, &whole);
}
END_TEST

typedef enum Shooting {
    PROGRESSIVE,
    INTERLACED,
    TELECINED
} Shooting;

/* Of the kth field in time, in frames of the scene. */
static int moment_of(Shooting shooting, int k)
{
    return shooting == PROGRESSIVE ? k / 2 * 2 : shooting == INTERLACED ? k : (2 * k + 1) / 5 * 2;
}

static Video shoot(Shooting shooting, bool bottom_first, int width, int frames)
{
    Video video = video_blank(format_420(width, 48, 8), frames);
    for (int k = 0; k < 2 * frames; k++) {
        const double shift = 2.5 * moment_of(shooting, k);
        for (int p = 0; p < video.planes; p++)
            FOR_EACH_SAMPLE (&video, p, x, y)
                if (y % 2 == (k + bottom_first) % 2)
                    video_set(&video, k / 2, p, x, y,
                              128 +
                                  (p ? 10 : 50) * sin(((x << !!p) + shift) / 4 + 2 * sin(y / 7.0)) +
                                  (p ? 0 : 40) * sin((x + shift) / 17 + y / 11.0));
    }
    return video;
}

static void hint_all(Video *video, avd_scan scan)
{
    for (int frame = 0; frame < video->frames; frame++)
        video->hints[frame].scan = scan;
}

START_TEST(the_pictures_show_how_they_were_shot)
{
    static const unsigned routes[] = {0, AVD_FRAME_BY_FIELD, AVD_FRAME_FILM};
    const Shooting shooting = _i / 2;
    Video clean = shoot(shooting, _i & 1, 168, 23), noisy = video_noisy(&clean, 6, false, _i);
    hint_all(&noisy, shooting == PROGRESSIVE ? AVD_SCAN_PROGRESSIVE : AVD_SCAN_INTERLACED);
    Video told = video_denoise(&noisy, NULL, 1);
    hint_all(&noisy, AVD_SCAN_UNKNOWN);
    Video found = video_denoise(&noisy, NULL, 1);
    for (int frame = 0; frame < noisy.frames; frame++) {
        ck_assert_int_eq(found.info[frame].flags & (AVD_FRAME_BY_FIELD | AVD_FRAME_FILM),
                         routes[shooting]);
        ck_assert(video_frames_equal(&found, frame, &told, frame));
        ck_assert_double_gt(video_psnr(&found, &clean, 0, frame, 1),
                            video_psnr(&noisy, &clean, 0, frame, 1) + 5);
    }
    FREE_VIDEOS(&clean, &noisy, &told, &found);
}
END_TEST

/* Stretches of each kind, with edits that break the cadence, and hints of every sort. */
START_TEST(any_mix_keeps_its_fields_in_place_and_a_range_equals_the_whole_run)
{
    enum {
        FRAMES = 330,
        WIDTH = 136
    };
    Random random = random_seeded(_i);
    Video kinds[3], clean = video_blank(format_420(WIDTH, 48, 8), FRAMES);
    for (Shooting shooting = 0; shooting < 3; shooting++)
        kinds[shooting] = shoot(shooting, _i & 1, WIDTH, 80);
    for (int frame = 0; frame < FRAMES;) {
        const Shooting shooting =
            random_int(&random, 0, 7) ? 2 * !!random_int(&random, 0, 2) : INTERLACED;
        for (int from = random_int(&random, 0, 70); from < 80 && frame < FRAMES; from++)
            video_copy_frame(&clean, frame++, &kinds[shooting], from);
    }
    Video noisy = video_noisy(&clean, 5, false, _i);
    hint_all(&noisy, AVD_SCAN_UNKNOWN);
    for (int i = 0; i < 6; i++)
        noisy.hints[random_int(&random, 0, FRAMES - 1)].scan =
            i ? AVD_SCAN_PROGRESSIVE : AVD_SCAN_INTERLACED;

    avd_settings settings = quick_settings();
    settings.luma_strength = _i & 2 ? 0 : 1;
    avd_device *device = open_cpu(1);
    Video whole = video_denoise_on(device, &noisy, &settings);
    if (_i & 2)
        ck_assert_double_gt(video_psnr(&whole, &noisy, 0, 0, FRAMES), 150);
    expect_range_to_equal(&whole, &noisy, settings, random_int(&random, 1, 60));
    int film = 0;
    for (int frame = 0; frame < FRAMES; frame++)
        film += !!(whole.info[frame].flags & AVD_FRAME_FILM);
    ck_assert_int_gt(film, 0);
    avd_device_close(&device);
    FREE_VIDEOS(&kinds[0], &kinds[1], &kinds[2], &clean, &noisy, &whole);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_field_is_denoised_as_a_video_of_its_own, 0, 4);
    tcase_add_loop_test(tests, fields_of_any_height_come_back_in_place, 1, 12);
    tcase_add_loop_test(tests, mixed_video_changes_lanes_and_a_range_equals_the_whole_run, 0, 8);
    tcase_add_loop_test(tests, the_pictures_show_how_they_were_shot, 0, 6);
    tcase_add_loop_test(tests, any_mix_keeps_its_fields_in_place_and_a_range_equals_the_whole_run,
                        0, 6);
    return NULL;
}
