/* Interlaced frames, through the public API. */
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

    int before, after;
    ck_assert_int_eq(avd_settings_context(&settings, &before, &after), AVD_OK);
    const int first = random_int(&random, 1, 120);
    Video range = video_slice(&noisy, first, FRAMES - first);
    settings.first_frame = first;
    Video part = video_denoise_primed(device, &range, &settings, before);
    for (int frame = before; frame < range.frames; frame++)
        ck_assert(video_frames_equal(&part, frame, &whole, first + frame));
    avd_device_close(&device);
    FREE_VIDEOS(&clean, &noisy, &whole, &range, &part);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_field_is_denoised_as_a_video_of_its_own, 0, 4);
    tcase_add_loop_test(tests, fields_of_any_height_come_back_in_place, 1, 12);
    tcase_add_loop_test(tests, mixed_video_changes_lanes_and_a_range_equals_the_whole_run, 0, 8);
    return NULL;
}
