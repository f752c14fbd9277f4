/* Several devices against one. The CPU can be opened any number of times. */
#include "src/media/filter/relay.h"
#include "tests/support/runner.h"
#include "tests/support/video.h"

enum {
    MOST_DEVICES = 4,
};

static void ignore(MediaLevel level, const char *file, const char *line)
{
    (void)level, (void)file, (void)line;
}

/* Some pictures are shown several times, which stretches the context. */
static Video stuttering_video(Random *random, int frames)
{
    Video clean = video_scene(format_420(24, 18, random_int(random, 8, 10)), frames, 0);
    Video noisy = video_noisy(&clean, 8, false, frames);
    const int odds = random_int(random, 0, 5);
    for (int frame = 1; frame < frames; frame++)
        if (random_int(random, 0, 5) < odds)
            video_copy_frame(&noisy, frame, &noisy, frame - 1);
    if (random_int(random, 0, 1))
        noisy.hints[random_int(random, 0, frames - 1)].scan = AVD_SCAN_INTERLACED;
    video_free(&clean);
    return noisy;
}

static void receive_all(Relay *relay, Video *out, int *received, int end)
{
    for (; *received < end; ++*received) {
        const avd_planes planes = video_planes(out, *received);
        avd_frame_info info = AVD_FRAME_INFO_INIT;
        const avd_status status = relay_receive(relay, &planes, &info);
        if (status == AVD_AGAIN)
            return;
        ck_assert_int_eq(status, AVD_OK);
        ck_assert_int_eq(info.number, *received);
    }
}

static void run_range(Relay *relay, Video *out, const Video *in, int first, int end)
{
    int received = first;
    for (int frame = 0; frame < in->frames && received < end; frame++) {
        const avd_planes planes = video_planes(in, frame);
        if (frame == end)
            relay_end_here(relay);
        ck_assert_int_eq(relay_send(relay, &planes, &in->hints[frame], frame >= first), AVD_OK);
        receive_all(relay, out, &received, frame < first ? first : end);
    }
    ck_assert_int_eq(relay_finish(relay), AVD_OK);
    receive_all(relay, out, &received, end);
    ck_assert_int_eq(received, end);
}

START_TEST(any_range_on_any_devices_equals_a_whole_run_on_one)
{
    Random random = random_seeded(_i);
    const int frames = _i ? random_int(&random, 1, 250) : 1500;
    const int first = _i % 2 ? random_int(&random, 0, frames - 1) : 0;
    const int end = _i % 3 ? random_int(&random, first + 1, frames) : frames;
    avd_settings settings = AVD_SETTINGS_INIT;
    settings.preset = _i % 5 == 4 ? AVD_PRESET_SLOW : AVD_PRESET_VERYFAST;
    settings.algorithm = _i % 4 == 3 ? AVD_ALGORITHM_NLMEANS : AVD_ALGORITHM_TUBES;

    avd_device *devices[MOST_DEVICES];
    const MediaJob job = {.devices = devices, .device_count = 2 + _i % (MOST_DEVICES - 1)};
    for (int i = 0; i < job.device_count; i++)
        devices[i] = open_cpu(1);

    Video in = stuttering_video(&random, frames);
    Video expected = video_denoise(&in, &settings, 1), found = video_blank(in.format, frames);
    Relay *relay;
    media_init(ignore);
    ck_assert_int_eq(relay_create(&relay, &job, &in.format, &settings, in.hints, NULL), AVD_OK);
    run_range(relay, &found, &in, first, end);
    for (int frame = first; frame < end; frame++)
        ck_assert(video_frames_equal(&found, frame, &expected, frame));

    relay_destroy(&relay);
    for (int i = 0; i < job.device_count; i++)
        avd_device_close(&devices[i]);
    video_free(&in);
    video_free(&expected);
    video_free(&found);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, any_range_on_any_devices_equals_a_whole_run_on_one, 0, 20);
    return NULL;
}
