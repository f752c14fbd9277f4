/* How the public API treats its callers. */
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "src/denoise/api/clip.h"
#include "tests/support/runner.h"
#include "tests/support/video.h"

static avd_device *device;
static avd_denoiser *denoiser;
static avd_format format;
static avd_settings settings;

static void set_up(void)
{
    device = open_cpu(2);
    format = format_420(32, 24, 8);
    settings = (avd_settings)AVD_SETTINGS_INIT;
}

static void tear_down(void)
{
    avd_denoiser_destroy(&denoiser);
    avd_device_close(&device);
}

static avd_status create(void)
{
    return avd_denoiser_create(&denoiser, device, &format, &settings);
}

START_TEST(bad_formats_are_refused)
{
    const struct {
        int *member, value;
        avd_status status;
    } cases[] = {
        {&format.width, 0, AVD_ERROR_ARGUMENT},
        {&format.height, -1, AVD_ERROR_ARGUMENT},
        {&format.width, AVD_MAX_SIDE + 1, AVD_ERROR_TOO_LARGE},
        {&format.depth, 7, AVD_ERROR_UNSUPPORTED},
        {&format.depth, 17, AVD_ERROR_UNSUPPORTED},
        {&format.chroma_shift_y, 3, AVD_ERROR_UNSUPPORTED},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        format = format_420(32, 24, 8);
        *cases[i].member = cases[i].value;
        ck_assert_int_eq(create(), cases[i].status);
        ck_assert_ptr_null(denoiser);
    }
    format = format_420(AVD_MAX_SIDE, AVD_MAX_SIDE, 8);
    ck_assert_int_eq(create(), AVD_ERROR_TOO_LARGE);
}
END_TEST

START_TEST(bad_settings_are_refused)
{
    const struct {
        double *member, value;
    } cases[] = {
        {&settings.strength, -1},
        {&settings.luma_strength, NAN},
        {&settings.chroma_strength, INFINITY},
        {&settings.sigma, NAN},
        {&settings.sigma, AVD_MAX_SIGMA + 1},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        settings = (avd_settings)AVD_SETTINGS_INIT;
        *cases[i].member = cases[i].value;
        ck_assert_int_eq(create(), AVD_ERROR_ARGUMENT);
    }
    settings = (avd_settings)AVD_SETTINGS_INIT;
    settings.patch_radius = 1;
    ck_assert_int_eq(create(), AVD_ERROR_ARGUMENT);
    settings.algorithm = AVD_ALGORITHM_NLMEANS;
    ck_assert_int_eq(create(), AVD_OK);
    avd_denoiser_destroy(&denoiser);
    settings.preset = AVD_PRESET_VERYSLOW + 1;
    ck_assert_int_eq(create(), AVD_ERROR_ARGUMENT);
    ck_assert_int_eq(avd_device_self_test(device, NULL, &settings, &(double){0}),
                     AVD_ERROR_ARGUMENT);
}
END_TEST

START_TEST(structures_may_be_older_but_not_newer)
{
    settings.size = sizeof(settings) + 8;
    ck_assert_int_eq(create(), AVD_ERROR_ARGUMENT);
    settings.size = 0;
    ck_assert_int_eq(create(), AVD_ERROR_ARGUMENT);
    settings.size = offsetof(avd_settings, first_frame);
    settings.first_frame = -1;
    ck_assert_int_eq(create(), AVD_OK);
}
END_TEST

START_TEST(back_end_lists_are_checked)
{
    const char *const good[] = {NULL, "auto", "cpu", "cpu,cpu", "vulkan,rocm,cuda,cpu,cuda"};
    const char *const bad[] = {"", ",", "cpu,", ",cpu", "cp", "cpux", "auto,cpu"};
    for (int i = 0; i < COUNT_OF(good); i++)
        ck_assert_int_eq(avd_backends_check(good[i]), AVD_OK);
    for (int i = 0; i < COUNT_OF(bad); i++)
        ck_assert_int_eq(avd_backends_check(bad[i]), AVD_ERROR_ARGUMENT);
}
END_TEST

static void count_notice(void *count, avd_log_level level, const char *line)
{
    *(int *)count += level == AVD_LOG_NOTICE && !strncmp(line, "cuda skipped: ", 14);
}

START_TEST(bad_device_options_are_refused)
{
    avd_device *other;
    avd_device_options options = AVD_DEVICE_OPTIONS_INIT;
    options.index = -2;
    ck_assert_int_eq(avd_device_open(&other, &options), AVD_ERROR_ARGUMENT);
    options.index = 0;
    options.probe_timeout = NAN;
    ck_assert_int_eq(avd_device_open(&other, &options), AVD_ERROR_ARGUMENT);
    ck_assert_ptr_null(other);
    options.probe_timeout = 0;
    ck_assert_int_eq(avd_device_list(&options, NULL, NULL), AVD_ERROR_ARGUMENT);
}
END_TEST

START_TEST(a_skipped_back_end_is_announced_once)
{
    avd_device_close(&device); /* its threads would rule out a fork */
    int notices = 0;
    avd_device_options options = AVD_DEVICE_OPTIONS_INIT;
    options.log = count_notice;
    options.log_opaque = &notices;
    options.index = 1000;
    options.probe_timeout = 60;
    options.backends = "cuda";
    ck_assert_int_eq(avd_device_open(&device, &options), AVD_ERROR_NO_BACKEND);
    options.backends = "cuda,cpu";
    ck_assert_int_eq(avd_device_open(&device, &options), AVD_OK);
    ck_assert_str_eq(avd_device_backend(device), "cpu");
    ck_assert_int_eq(notices, 1);
}
END_TEST

START_TEST(context_comes_before_the_frames_that_are_wanted)
{
    Video video = video_scene(format, 1, 0);
    const avd_planes planes = video_planes(&video, 0);
    avd_frame_info info = AVD_FRAME_INFO_INIT;
    ck_assert_int_eq(avd_denoiser_create(&denoiser, device, &format, &settings), AVD_OK);
    ck_assert_int_eq(avd_denoiser_prime(denoiser, &planes), AVD_OK);
    ck_assert_int_eq(avd_denoiser_send(denoiser, &planes), AVD_OK);
    ck_assert_int_eq(avd_denoiser_prime(denoiser, &planes), AVD_ERROR_ARGUMENT);
    ck_assert_int_eq(avd_denoiser_finish(denoiser), AVD_OK);
    ck_assert_int_eq(avd_denoiser_receive(denoiser, &planes, &info), AVD_OK);
    ck_assert_int_eq(info.number, 1);
    ck_assert_int_eq(avd_denoiser_receive(denoiser, &planes, &info), AVD_END);
    avd_denoiser_destroy(&denoiser);
    video_free(&video);
}
END_TEST

START_TEST(the_self_test_takes_any_format)
{
    double psnr = 0;
    format.color = AVD_COLOR_GRAY;
    format.depth = 12;
    ck_assert_int_eq(avd_device_self_test(device, &format, &settings, &psnr), AVD_OK);
    ck_assert_double_infinite(psnr);
    format.depth = 17;
    ck_assert_int_eq(avd_device_self_test(device, &format, &settings, &psnr),
                     AVD_ERROR_UNSUPPORTED);
}
END_TEST

static void add_time(void *sum, const char *name, double seconds)
{
    ck_assert_ptr_nonnull(strchr(name, '.'));
    *(double *)sum += seconds;
}

START_TEST(the_benchmark_times_frames_and_passes)
{
    avd_speed speed = AVD_SPEED_INIT;
    double seconds = 0;
    ck_assert_int_eq(avd_device_benchmark(device, &format, &settings, &speed, add_time, &seconds),
                     AVD_OK);
    ck_assert(speed.frames_per_second > 0 && isfinite(speed.frames_per_second));
    ck_assert(speed.serial_share > 0 && speed.serial_share < 1);
    ck_assert(seconds > 0 && isfinite(seconds));
    ck_assert_int_eq(format.width, 32);
    format.width = 0;
    ck_assert_int_eq(avd_device_benchmark(device, &format, &settings, &speed, NULL, NULL),
                     AVD_ERROR_ARGUMENT);
}
END_TEST

/* The self-test and the benchmark count on all this. */
START_TEST(generated_frames_have_noise_one_cut_and_no_repeats)
{
    enum {
        FRAMES = 12,
        CUT = 9
    };
    Clip clip;
    format = format_420(72, 48, 8);
    ck_assert_int_eq(clip_create(&clip, &format, FRAMES), OK);
    clip_paint(&clip, CUT);
    Video in = video_blank(format, FRAMES);
    ck_assert_uint_eq(in.frame_bytes, clip.frame_bytes);
    memcpy(in.data, clip.data, FRAMES * clip.frame_bytes);
    Video out = video_denoise_on(device, &in, &settings);
    for (int frame = 1; frame < FRAMES; frame++) {
        ck_assert_uint_eq(out.info[frame].flags, frame == CUT ? AVD_FRAME_SCENE_START : 0);
        ck_assert_float_eq_tol(out.info[frame].noise[0].sigma, 7, 2);
    }
    video_free(&out);
    video_free(&in);
    clip_free(&clip);
}
END_TEST

START_TEST(sending_waits_for_receiving)
{
    Video video = video_scene(format, 64, 0);
    ck_assert_int_eq(create(), AVD_OK);
    avd_device_close(&device); /* the denoiser keeps it alive */

    avd_planes planes = video_planes(&video, 0);
    ck_assert_int_eq(avd_denoiser_receive(denoiser, &planes, NULL), AVD_AGAIN);
    int sent = 0;
    avd_status status;
    do {
        planes = video_planes(&video, sent);
        status = avd_denoiser_send(denoiser, &planes);
    } while (status == AVD_OK && ++sent < video.frames);
    ck_assert_int_eq(status, AVD_AGAIN);

    ck_assert_int_eq(avd_denoiser_finish(denoiser), AVD_OK);
    ck_assert_int_eq(avd_denoiser_send(denoiser, &planes), AVD_ERROR_ARGUMENT);
    for (int frame = 0; frame < sent; frame++)
        ck_assert_int_eq(avd_denoiser_receive(denoiser, &planes, NULL), AVD_OK);
    ck_assert_int_eq(avd_denoiser_receive(denoiser, &planes, NULL), AVD_END);
    video_free(&video);
}
END_TEST

/* Whatever waits takes memory. */
START_TEST(plain_video_waits_for_the_tubes_alone)
{
    Video clean = video_scene(format_420(168, 48, 8), 40, 0);
    Video video = video_noisy(&clean, 6, false, 1), result = video_blank(clean.format, 1);
    format = video.format;
    ck_assert_int_eq(create(), AVD_OK);
    avd_hints hints = AVD_HINTS_INIT;
    hints.scan = _i ? AVD_SCAN_UNKNOWN : AVD_SCAN_PROGRESSIVE;
    const avd_planes out = video_planes(&result, 0);
    int waiting = 0;
    for (int frame = 0; frame < video.frames; frame++) {
        const avd_planes in = video_planes(&video, frame);
        ck_assert_int_eq(avd_denoiser_hint(denoiser, &hints), AVD_OK);
        ck_assert_int_eq(avd_denoiser_send(denoiser, &in), AVD_OK);
        for (waiting++; avd_denoiser_receive(denoiser, &out, NULL) == AVD_OK;)
            waiting--;
    }
    ck_assert_int_eq(waiting, 10);
    FREE_VIDEOS(&clean, &video, &result);
}
END_TEST

START_TEST(strides_may_be_negative_but_not_short)
{
    Video video = video_scene(format, 2, 0);
    settings.strength = 0;
    ck_assert_int_eq(create(), AVD_OK);
    avd_planes planes = video_planes(&video, 0);
    planes.stride[2]--;
    ck_assert_int_eq(avd_denoiser_send(denoiser, &planes), AVD_ERROR_ARGUMENT);

    planes = video_planes(&video, 0);
    planes.data[0] = (char *)planes.data[0] + (format.height - 1) * planes.stride[0];
    planes.stride[0] *= -1;
    ck_assert_int_eq(avd_denoiser_send(denoiser, &planes), AVD_OK);
    ck_assert_int_eq(avd_denoiser_finish(denoiser), AVD_OK);
    planes = video_planes(&video, 1);
    ck_assert_int_eq(avd_denoiser_receive(denoiser, &planes, NULL), AVD_OK);
    FOR_EACH_SAMPLE (&video, 0, x, y)
        ck_assert(video_get(&video, 1, 0, x, y) ==
                  video_get(&video, 0, 0, x, format.height - 1 - y));
    video_free(&video);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, bad_formats_are_refused);
    tcase_add_test(tests, bad_settings_are_refused);
    tcase_add_test(tests, structures_may_be_older_but_not_newer);
    tcase_add_test(tests, back_end_lists_are_checked);
    tcase_add_test(tests, bad_device_options_are_refused);
    tcase_add_test(tests, a_skipped_back_end_is_announced_once);
    tcase_add_test(tests, context_comes_before_the_frames_that_are_wanted);
    tcase_add_test(tests, the_self_test_takes_any_format);
    tcase_add_test(tests, the_benchmark_times_frames_and_passes);
    tcase_add_test(tests, generated_frames_have_noise_one_cut_and_no_repeats);
    tcase_add_test(tests, sending_waits_for_receiving);
    tcase_add_loop_test(tests, plain_video_waits_for_the_tubes_alone, 0, 2);
    tcase_add_test(tests, strides_may_be_negative_but_not_short);
    return NULL;
}
