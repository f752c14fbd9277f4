/* How the CUDA and ROCm back ends use their drivers, and bear their failures. */
#include <stdlib.h>
#include <string.h>

#include "config.h"
#include "tests/standin/load.h"
#include "tests/support/video.h"

static const Backend *backends[2];

/* For the next jobs. */
static const char *other_backend;
static avd_settings settings = AVD_SETTINGS_INIT;
static char notices[1024];

static void note(void *opaque, avd_log_level level, const char *line)
{
    (void)opaque;
    const size_t length = strlen(notices);
    if (level <= AVD_LOG_NOTICE)
        snprintf(notices + length, sizeof(notices) - length, "%s\n", line);
}

/* One plane, since more would only repeat the same calls. */
static Video noisy_video(int side, int frames)
{
    avd_format format = format_420(side, side, 8);
    format.color = AVD_COLOR_GRAY;
    format.chroma_shift_x = format.chroma_shift_y = 0;
    Video clean = video_scene(format, frames, 0);
    Video noisy = video_noisy(&clean, 10, false, 1);
    video_free(&clean);
    return noisy;
}

typedef struct Run {
    avd_status status;
    bool has_reason;
    long long allocations_at_start, allocations_at_end, calls_at_end;
} Run;

static avd_status feed(avd_denoiser *denoiser, const Video *in, Video *out)
{
    avd_status status = AVD_AGAIN;
    for (int sent = 0, received = 0; status == AVD_AGAIN; sent++) {
        const avd_planes next = video_planes(in, imin(sent, in->frames - 1));
        status =
            sent < in->frames ? avd_denoiser_send(denoiser, &next) : avd_denoiser_finish(denoiser);
        while (status == AVD_OK) {
            const avd_planes result = video_planes(out, imin(received, in->frames - 1));
            status = avd_denoiser_receive(denoiser, &result, NULL);
            received += status == AVD_OK;
        }
    }
    return status == AVD_END ? AVD_OK : status;
}

/* From opening the device to closing it. The counts leave out the clean-up. */
static Run run_job(const Backend *backend, Standin *standin, int index, const Video *in, Video *out)
{
    avd_device_options options = AVD_DEVICE_OPTIONS_INIT;
    char names[32];
    snprintf(names, sizeof(names), other_backend ? "%s,%s" : "%s", backend->name, other_backend);
    options.backends = names;
    options.log = note;
    notices[0] = '\0';
    const int own_device = standin->current_device();
    options.threads = 1;
    options.index = index;
    avd_device *device = NULL;
    avd_denoiser *denoiser = NULL;
    standin->calls = standin->launches = standin->failures = 0;
    memset(out->data, 0, out->frames * out->frame_bytes);

    Run run = {.status = avd_device_open(&device, &options)};
    if (run.status == AVD_OK)
        run.status = avd_denoiser_create(&denoiser, device, &in->format, &settings);
    run.allocations_at_start = standin->allocations;
    if (run.status == AVD_OK)
        run.status = feed(denoiser, in, out);
    run.allocations_at_end = standin->allocations;
    run.calls_at_end = standin->calls;
    ck_assert_int_eq(standin->current_device(), own_device);
    run.has_reason = !device || avd_device_reason(device)[0];
    avd_denoiser_destroy(&denoiser);
    avd_device_close(&device);
    ck_assert_msg(standin->alive == 0, "%lld objects are left when call %lld fails", standin->alive,
                  standin->fail_call);
    ck_assert_int_eq(standin->current_device(), own_device);
    return run;
}

static bool same_bytes(const Video *a, const Video *b)
{
    return !memcmp(a->data, b->data, a->frames * a->frame_bytes);
}

typedef struct Rig {
    const Backend *backend;
    Standin *standin;
    Video in, expected, out;
} Rig;

static Run run_again(Rig *rig, int index)
{
    return run_job(rig->backend, rig->standin, index, &rig->in, &rig->out);
}

/* Its run also gets the probe, which is made once in a process, out of the way. */
static Rig rig_open(const Backend *backend, int side, int frames, int devices)
{
    Rig rig = {backend, load_standin(backend, ""), .in = noisy_video(side, frames)};
    rig.standin->devices = devices;
    rig.expected = video_blank(rig.in.format, frames);
    rig.out = video_blank(rig.in.format, frames);
    ck_assert_int_eq(run_job(backend, rig.standin, 0, &rig.in, &rig.expected).status, AVD_OK);
    return rig;
}

static void rig_close(Rig *rig)
{
    video_free(&rig->in);
    video_free(&rig->expected);
    video_free(&rig->out);
}

START_TEST(each_failed_call_is_an_error_and_leaks_nothing)
{
    Rig rig = rig_open(backends[_i], 8, 2, 1);
    const long long working_calls = run_again(&rig, 0).calls_at_end, calls = rig.standin->calls;
    ck_assert_int_gt(working_calls, 100);
    int errors = 0;
    for (long long call = 1; call <= calls; call++) {
        rig.standin->fail_call = call;
        const Run run = run_again(&rig, 0);
        ck_assert_int_eq(rig.standin->failures, 1);
        /* Giving the thread its device back is part of cleaning up, whenever it happens. */
        if (call <= working_calls && run.status != AVD_OK)
            ck_assert_msg((run.status == AVD_ERROR_DEVICE || run.status == AVD_ERROR_NO_BACKEND) &&
                              run.has_reason,
                          "status %d when call %lld fails", run.status, call);
        else
            ck_assert(run.status == AVD_OK && same_bytes(&rig.out, &rig.expected));
        errors += run.status != AVD_OK;
    }
    ck_assert_int_gt(errors, working_calls * 3 / 4);
    rig_close(&rig);
}
END_TEST

START_TEST(a_device_lost_at_any_launch_is_an_error)
{
    Rig rig = rig_open(backends[_i], 8, 2, 1);
    ck_assert_int_eq(run_again(&rig, 0).status, AVD_OK);
    const long long launches = rig.standin->launches;
    ck_assert_int_gt(launches, 10);
    for (long long launch = 0; launch < launches; launch++) {
        rig.standin->lose_after = launch;
        rig.standin->lost = false;
        const Run run = run_again(&rig, 0);
        ck_assert(run.status == AVD_ERROR_DEVICE && run.has_reason);
    }
    rig_close(&rig);
}
END_TEST

/* In every kind of plan. Fifty frames take all the rings round. */
START_TEST(a_lost_device_leaves_the_same_bytes_to_the_next_back_end)
{
    const int kind = _i % 4, count = built_backends(backends);
    settings.preset = kind == 1 ? AVD_PRESET_SLOW : kind ? AVD_PRESET_FAST : AVD_PRESET_MEDIUM;
    settings.algorithm = kind == 2 ? AVD_ALGORITHM_NLMEANS : AVD_ALGORITHM_TUBES;
    settings.dust = settings.deflicker = kind == 3;
    Rig rig = rig_open(backends[_i / 4], 8, kind == 1 ? 90 : 60, 1);
    ck_assert_int_eq(run_again(&rig, 0).status, AVD_OK);
    const long long launches = rig.standin->launches;
    other_backend = kind == 3 && count == 2 ? backends[!(_i / 4)]->name : "cpu";
    if (kind == 3 && count == 2)
        load_standin(backends[!(_i / 4)], "");

    Random random = random_seeded(_i);
    for (int i = 0; i < (getenv("AVD_TEST_FULL") ? 60 : 3); i++) {
        rig.standin->lose_after = i ? random_int(&random, 0, (int)launches - 1) : launches - 20;
        rig.standin->lost = false;
        ck_assert_int_eq(run_again(&rig, 0).status, AVD_OK);
        ck_assert_msg(same_bytes(&rig.out, &rig.expected), "at launch %lld",
                      rig.standin->lose_after);
        ck_assert_ptr_nonnull(strstr(notices, " lost: "));
        ck_assert_str_eq(strchr(notices, '\n'), "\n");
    }
    rig_close(&rig);
}
END_TEST

START_TEST(too_little_memory_is_told_apart)
{
    Rig rig = rig_open(backends[_i], 16, 1, 1);
    int refusals = 0;
    for (rig.standin->memory = 1;; rig.standin->memory *= 2, refusals++) {
        const Run run = run_again(&rig, 0);
        if (run.status == AVD_OK)
            break;
        ck_assert_int_eq(run.status, AVD_ERROR_DEVICE_MEMORY);
    }
    ck_assert_int_gt(refusals, 10);
    rig_close(&rig);
}
END_TEST

START_TEST(the_driver_allocates_nothing_after_creation)
{
    Rig rig = rig_open(backends[_i], 16, 70, 1);
    const Run run = run_again(&rig, 0);
    ck_assert_int_eq(run.status, AVD_OK);
    ck_assert_int_gt(run.allocations_at_start, 0);
    ck_assert_int_eq(run.allocations_at_end, run.allocations_at_start);
    rig_close(&rig);
}
END_TEST

START_TEST(another_device_gives_the_same_bytes)
{
    Rig rig = rig_open(backends[_i], 16, 4, 2);
    ck_assert_int_eq(run_again(&rig, 1).status, AVD_OK);
    ck_assert(same_bytes(&rig.out, &rig.expected));
    rig_close(&rig);
}
END_TEST

START_TEST(an_unfit_device_is_listed_with_its_reason)
{
    const Backend *backend = backends[_i];
    Standin *standin = load_standin(backend, "");
    standin->devices = 2;
    standin->first_is_unfit = true;
    Reason reason;
    ProcessorList list;
    ck_assert_int_eq(backend->list(backend, &list, &(Host){.reason = &reason}), OK);
    ck_assert_int_eq(list.count, 2);
    ck_assert_ptr_nonnull(strstr(list.processors[0].unusable.text, backend == &backend_cuda
                                                                       ? "capability is 3.0"
                                                                       : "it is a gfx803"));
    ck_assert_str_eq(list.processors[1].unusable.text, "");
    ck_assert_int_eq(list.processors[1].memory, standin->memory);
}
END_TEST

START_TEST(a_faulty_device_makes_room_for_the_next)
{
    Standin *standin = load_standin(backends[_i], "");
    standin->devices = 2;
    standin->first_is_faulty = true;
    Video in = noisy_video(8, 2), out = video_blank(in.format, in.frames);
    ck_assert_int_eq(run_job(backends[_i], standin, AVD_BEST_DEVICE, &in, &out).status, AVD_OK);
    ck_assert_ptr_nonnull(strstr(notices, "stand-in 0: cannot load the kernels"));
    ck_assert_int_eq(run_job(backends[_i], standin, 0, &in, &out).status, AVD_ERROR_NO_BACKEND);
    FREE_VIDEOS(&in, &out);
}
END_TEST

START_TEST(an_apu_is_known_by_its_architecture)
{
    Standin *standin = load_standin(&backend_rocm, "");
    standin->devices = 2;
    standin->first_is_an_apu = true;
    ProcessorList list;
    ck_assert_int_eq(backend_rocm.list(&backend_rocm, &list, &(Host){.reason = &(Reason){""}}), OK);
    ck_assert(list.processors[0].integrated && !list.processors[1].integrated);
}
END_TEST

START_TEST(an_old_driver_gets_ptx_and_an_older_one_is_named)
{
    Rig rig = rig_open(&backend_cuda, 8, 1, 1);
#ifdef CUDA_TOOLKIT_MAJOR
    ck_assert(!rig.standin->loaded_ptx);
#endif
    rig.standin->cuda_version = 11000;
    ck_assert_int_eq(run_again(&rig, 0).status, AVD_OK);
    rig.standin->cuda_version = 10020;
    ck_assert_int_eq(run_again(&rig, 0).status, AVD_ERROR_NO_BACKEND);
    ck_assert_ptr_nonnull(
        strstr(notices, "for CUDA 10.2, and this build needs 11.0, which is driver 450"));
    rig_close(&rig);
}
END_TEST

START_TEST(a_missing_symbol_is_named)
{
    const Backend *backend = backends[_i];
    const Standin *standin = load_standin(backend, "-incomplete");
    Reason reason;
    ProcessorList list;
    ck_assert_int_eq(backend->list(backend, &list, &(Host){.reason = &reason}), ERROR_DEVICE);
    ck_assert_ptr_nonnull(strstr(reason.text, backend == &backend_cuda ? "lacks cuCtxGetCurrent"
                                                                       : "lacks hipGetDevice"));
    ck_assert_int_eq(standin->calls, 0);
}
END_TEST

const char *add_tests(TCase *tests)
{
    const int count = built_backends(backends);
    tcase_add_loop_test(tests, each_failed_call_is_an_error_and_leaks_nothing, 0, count);
    tcase_add_loop_test(tests, a_device_lost_at_any_launch_is_an_error, 0, count);
    tcase_add_loop_test(tests, too_little_memory_is_told_apart, 0, count);
    tcase_add_loop_test(tests, the_driver_allocates_nothing_after_creation, 0, count);
    tcase_add_loop_test(tests, another_device_gives_the_same_bytes, 0, count);
    tcase_add_loop_test(tests, an_unfit_device_is_listed_with_its_reason, 0, count);
    tcase_add_loop_test(tests, a_lost_device_leaves_the_same_bytes_to_the_next_back_end, 0,
                        4 * count);
    tcase_add_loop_test(tests, a_faulty_device_makes_room_for_the_next, 0, count);
    if (backend_rocm.api)
        tcase_add_test(tests, an_apu_is_known_by_its_architecture);
    if (backend_cuda.api)
        tcase_add_test(tests, an_old_driver_gets_ptx_and_an_older_one_is_named);
    tcase_add_loop_test(tests, a_missing_symbol_is_named, 0, count);
    return count ? NULL : "neither CUDA nor ROCm is in this build";
}
