/* What a caller may say of the noise: zones with other strengths, and a profile. */
#include <math.h>
#include <string.h>

#include "tests/support/runner.h"
#include "tests/support/video.h"

enum {
    WIDTH = 128,
    HEIGHT = 96,
    FRAMES = 10
};

static Video clean, noisy, usual, result;

static void set_up(void)
{
    clean = video_scene(format_420(WIDTH, HEIGHT, 10), FRAMES, 0);
    noisy = video_noisy(&clean, 7, true, 1);
    usual = video_denoise(&noisy, NULL, 1);
    result = (Video){0};
}

static void tear_down(void)
{
    FREE_VIDEOS(&clean, &noisy, &usual, &result);
}

static void hint_from(int first, const avd_zone *zone)
{
    for (int frame = first; frame < FRAMES; frame++) {
        noisy.hints[frame].zone_count = 1;
        noisy.hints[frame].zones = zone;
    }
}

START_TEST(a_rectangle_at_0_is_the_source_and_the_rest_is_as_ever)
{
    Random random = random_seeded(_i);
    avd_zone zone = {.chroma_factor = 1};
    zone.left = random_int(&random, 0, WIDTH - 1);
    zone.top = random_int(&random, 0, HEIGHT - 1);
    zone.width = random_int(&random, 1, WIDTH - zone.left);
    zone.height = random_int(&random, 1, HEIGHT - zone.top);
    const int first = random_int(&random, 0, FRAMES - 1);
    for (int frame = 0; frame < FRAMES; frame++)
        noisy.hints[frame].scan = _i & 1 ? AVD_SCAN_INTERLACED : AVD_SCAN_PROGRESSIVE;
    Video plain = video_denoise(&noisy, NULL, 1);
    hint_from(first, &zone);
    result = video_denoise(&noisy, NULL, 2);

    int wrong = 0;
    for (int frame = 0; frame < FRAMES; frame++)
        for (int p = 0; p < result.planes; p++)
            FOR_EACH_SAMPLE (&result, p, x, y) {
                const bool inside = !p && frame >= first && x >= zone.left && y >= zone.top &&
                                    x < zone.left + zone.width && y < zone.top + zone.height;
                wrong += video_get(&result, frame, p, x, y) !=
                         video_get(inside ? &noisy : &plain, frame, p, x, y);
            }
    ck_assert_int_eq(wrong, 0);
    video_free(&plain);
}
END_TEST

START_TEST(a_zone_of_all_frames_is_as_its_strength)
{
    avd_settings settings = AVD_SETTINGS_INIT;
    settings.strength = _i ? 2 : 0.5;
    Video set = video_denoise(&noisy, &settings, 1);
    hint_from(0, &(avd_zone){.luma_factor = settings.strength, settings.strength});
    result = video_denoise(&noisy, NULL, 1);
    for (int p = 0; p < result.planes; p++)
        ck_assert_double_gt(video_psnr(&result, &set, p, 0, FRAMES),
                            video_psnr(&usual, &set, p, 0, FRAMES) + 15);
    video_free(&set);
}
END_TEST

START_TEST(a_zone_has_to_lie_in_the_frame)
{
    static const uint8_t mask[1];
    const avd_zone wrong[] = {
        {.luma_factor = -1}, {.chroma_factor = NAN}, {.left = WIDTH - 1, 0, 2, 1},
        {.top = -1, 1, 1},   {.mask = mask},
    };
    avd_device *device = open_cpu(1);
    avd_denoiser *denoiser;
    ck_assert_int_eq(
        avd_denoiser_create(&denoiser, device, &noisy.format, &(avd_settings)AVD_SETTINGS_INIT),
        AVD_OK);
    for (int i = 0; i < COUNT_OF(wrong); i++) {
        hint_from(0, &wrong[i]);
        ck_assert_int_eq(avd_denoiser_hint(denoiser, noisy.hints), AVD_ERROR_ARGUMENT);
    }
    avd_denoiser_destroy(&denoiser);
    avd_device_close(&device);
}
END_TEST

START_TEST(a_profile_of_what_was_measured_does_as_well)
{
    avd_profile profile;
    memcpy(profile.noise, usual.info[FRAMES / 2].noise, sizeof(profile.noise));
    memcpy(profile.spectra, usual.info[FRAMES / 2].spectra, sizeof(profile.spectra));
    avd_settings settings = AVD_SETTINGS_INIT;
    settings.profile = &profile;
    result = video_denoise(&noisy, &settings, 1);
    ck_assert_double_gt(video_psnr(&result, &clean, 0, 0, FRAMES),
                        video_psnr(&usual, &clean, 0, 0, FRAMES) - 0.3);

    int before, after;
    profile.spectra[2][5] = NAN;
    ck_assert_int_eq(avd_settings_context(&settings, &before, &after), AVD_ERROR_ARGUMENT);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, a_rectangle_at_0_is_the_source_and_the_rest_is_as_ever, 0, 4);
    tcase_add_loop_test(tests, a_zone_of_all_frames_is_as_its_strength, 0, 2);
    tcase_add_test(tests, a_zone_has_to_lie_in_the_frame);
    tcase_add_test(tests, a_profile_of_what_was_measured_does_as_well);
    return NULL;
}
