/* What non-local means promises of its results. */
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "tests/support/nlmeans_formula.h"
#include "tests/support/runner.h"

#define PRESETS (AVD_PRESET_VERYSLOW + 1)

static avd_settings nlmeans_at(int preset)
{
    avd_settings settings = AVD_SETTINGS_INIT;
    settings.algorithm = AVD_ALGORITHM_NLMEANS;
    settings.preset = (avd_preset)preset;
    return settings;
}

static const struct {
    int width, height, depth, frames;
    int temporal_radius, search_radius, patch_radius;
    double sigma, strength;
} formula_cases[] = {
    {45, 35, 8, 5, 2, 2, 2, 10, 1},    {33, 24, 16, 6, 3, 3, 1, 3, 1},
    {24, 17, 12, 3, 1, 7, 4, 20, 0.5}, {40, 18, 10, 3, 1, 0, 3, 6, 1.5},
    {21, 19, 16, 1, 0, 4, 0, 10, 1},
};

START_TEST(it_agrees_with_the_formula)
{
    const int depth = formula_cases[_i].depth, frames = formula_cases[_i].frames;
    avd_settings settings = nlmeans_at(AVD_PRESET_FAST);
    settings.temporal_radius = formula_cases[_i].temporal_radius;
    settings.search_radius = formula_cases[_i].search_radius;
    settings.patch_radius = formula_cases[_i].patch_radius;
    settings.sigma = formula_cases[_i].sigma;
    settings.strength = formula_cases[_i].strength;
    Video clean = video_scene(format_420(formula_cases[_i].width, formula_cases[_i].height, depth),
                              frames, 0);
    Video noisy = video_noisy(&clean, settings.sigma, false, _i);
    Video found = video_denoise(&noisy, &settings, 1);
    Video expected = nlmeans_by_formula(&noisy, &settings);

    for (int frame = 1; frame < frames; frame++)
        ck_assert_int_eq(found.info[frame].flags, 0);

    /* Either may round the other way. */
    const double step = 256.0 / (1 << depth);
    for (int p = 0; p < noisy.planes; p++) {
        double worst = 0;
        for (int frame = 0; frame < frames; frame++)
            FOR_EACH_SAMPLE (&noisy, p, x, y)
                worst = fmax(worst, fabs(video_get(&found, frame, p, x, y) -
                                         video_get(&expected, frame, p, x, y)));
        ck_assert_double_le(worst, step + settings.sigma / 16);
        ck_assert_double_gt(video_psnr(&found, &expected, p, 0, frames),
                            video_psnr(&found, &noisy, p, 0, frames) + 30);
    }
    FREE_VIDEOS(&clean, &noisy, &found, &expected);
}
END_TEST

START_TEST(every_preset_beats_the_one_before)
{
    Video clean = video_scene(format_420(96, 64, _i ? 10 : 8), 20, _i);
    Video noisy = video_noisy(&clean, 12, _i, _i);
    double before = video_psnr(&noisy, &clean, 0, 0, clean.frames);
    for (int preset = 0; preset < PRESETS; preset++) {
        const avd_settings settings = nlmeans_at(preset);
        Video result = video_denoise(&noisy, &settings, 1);
        const double now = video_psnr(&result, &clean, 0, 0, clean.frames);
        ck_assert_double_gt(now, before);
        before = now;
        video_free(&result);
    }
    FREE_VIDEOS(&clean, &noisy);
}
END_TEST

/* The last frames of a scene are the ones with no measurement of their own. */
START_TEST(one_strength_suits_all_noise_in_every_frame)
{
    const avd_settings settings = nlmeans_at(AVD_PRESET_MEDIUM);
    Video clean = video_scene(format_420(96, 64, 12), 9 + _i, 0);
    Video noisy = video_noisy(&clean, 4 << _i, false, _i);
    Video result = video_denoise(&noisy, &settings, 1);
    for (int frame = 0; frame < clean.frames; frame++)
        for (int p = 0; p < clean.planes; p++)
            ck_assert_double_gt(video_psnr(&result, &clean, p, frame, 1),
                                video_psnr(&noisy, &clean, p, frame, 1) + 4);
    FREE_VIDEOS(&clean, &noisy, &result);
}
END_TEST

static void paste(Video *edit, int at, const Video *scene)
{
    for (int frame = 0; frame < scene->frames && at + frame < edit->frames; frame++)
        video_copy_frame(edit, at + frame, scene, frame);
}

START_TEST(no_window_crosses_a_cut)
{
    const avd_format format = format_420(96, 64, 8);
    const int cut = 6;
    avd_settings settings = nlmeans_at(AVD_PRESET_VERYSLOW);
    settings.sigma = 40; /* which would let any two patches match */
    Video edit = video_scene(format, 2 * cut, 0), second = video_scene(format, cut, 2);
    Video first = video_slice(&edit, 0, cut);
    paste(&edit, cut, &second);
    Video whole = video_denoise(&edit, &settings, 1);
    Video parts[] = {video_denoise(&first, &settings, 1), video_denoise(&second, &settings, 1)};
    for (int frame = 0; frame < edit.frames; frame++)
        ck_assert(video_frames_equal(&whole, frame, &parts[frame / cut], frame % cut));
    FREE_VIDEOS(&edit, &first, &second, &whole, &parts[0], &parts[1]);
}
END_TEST

/* Scenes of any length and noise, whose pictures are each shown this many times. */
static Video random_scenes(avd_format format, int frames, int shown, Random *random)
{
    Video edit = video_blank(format, frames);
    for (int frame = 0; frame < frames;) {
        Video clean = video_scene(format, random_int(random, 1, 40), random_int(random, 0, 50));
        Video noisy = video_noisy(&clean, random_int(random, 2, 15), frame & 1, frame);
        for (int i = 0; i < noisy.frames * shown && frame < frames; i++)
            video_copy_frame(&edit, frame++, &noisy, i / shown);
        FREE_VIDEOS(&clean, &noisy);
    }
    return edit;
}

START_TEST(a_range_with_its_context_equals_the_whole_run)
{
    Random random = random_seeded(_i);
    avd_format format = format_420(32, 24, 8);
    format.color = AVD_COLOR_GRAY;
    avd_settings settings = nlmeans_at(_i % PRESETS);
    avd_device *device = open_cpu(1);
    int before, after;
    ck_assert_int_eq(avd_settings_context(&settings, &before, &after), AVD_OK);

    const int first = random_int(&random, 1, 30), wanted = 10, frames = before + wanted + after;
    Video noisy = random_scenes(format, first + frames + 20, _i < PRESETS ? 5 : 1, &random);
    Video range = video_slice(&noisy, first, frames);
    Video whole = video_denoise_on(device, &noisy, &settings);
    settings.first_frame = first;
    Video part = video_denoise_primed(device, &range, &settings, _i & 1 ? before : 0);
    for (int frame = before; frame < before + wanted; frame++)
        ck_assert(video_frames_equal(&part, frame, &whole, first + frame));
    avd_device_close(&device);
    FREE_VIDEOS(&noisy, &range, &whole, &part);
}
END_TEST

START_TEST(any_small_video_gives_the_same_bytes_on_any_threads)
{
    Random random = random_seeded(_i);
    const int largest = _i & 1 ? 12 : 140, width = random_int(&random, 1, largest);
    avd_format format = format_420(width, random_int(&random, 1, largest), 8 + _i % 9);
    format.chroma_shift_x = _i % 3;
    format.chroma_shift_y = _i / 3 % 3;
    avd_settings settings = nlmeans_at(_i % PRESETS);
    settings.search_radius = _i % (AVD_MAX_SEARCH_RADIUS + 1);
    settings.patch_radius = random_int(&random, 0, AVD_MAX_PATCH_RADIUS);
    Video noisy = random_scenes(format, random_int(&random, 1, 12), 1, &random);
    Video one = video_denoise(&noisy, &settings, 1);
    Video many = video_denoise(&noisy, &settings, random_int(&random, 2, 7));
    ck_assert(!memcmp(one.data, many.data, one.frames * one.frame_bytes));
    ck_assert_double_gt(video_psnr(&one, &noisy, 0, 0, noisy.frames), 20);
    FREE_VIDEOS(&noisy, &one, &many);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, it_agrees_with_the_formula, 0, COUNT_OF(formula_cases));
    tcase_add_loop_test(tests, every_preset_beats_the_one_before, 0, 2);
    tcase_add_loop_test(tests, one_strength_suits_all_noise_in_every_frame, 0, 4);
    tcase_add_test(tests, no_window_crosses_a_cut);
    tcase_add_loop_test(tests, a_range_with_its_context_equals_the_whole_run, 0, 2 * PRESETS);
    tcase_add_loop_test(tests, any_small_video_gives_the_same_bytes_on_any_threads, 0, 9);
    return NULL;
}
