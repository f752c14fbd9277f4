/* Fails each call of the driver in turn. Lavapipe's threads crash if work outlives its memory. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backends/vulkan/loader.h"
#include "base/common.h"
#include "src/denoise/stream/denoiser.h"
#include "tests/support/runner.h"
#include "tests/support/video.h"
#include "tests/vulkan/rig.h"

typedef Error Work(Reason *reason);

static long calls_before_cleanup;

/* The cache only saves time, and cleaning up goes on whatever the driver says. */
static bool is_ignored(const ShimState *state)
{
    return strstr(state->failed, "PipelineCache") || !strcmp(state->failed, "vkDeviceWaitIdle") ||
           state->failing_call > calls_before_cleanup;
}

/* Odd calls lose the device, and even ones run out of memory. */
static void fail_calls(Work *work, int step)
{
    ShimState *state = shim();
    for (long call = 1;; call += step) {
        calls_before_cleanup = LONG_MAX;
        *state = (ShimState){
            .failing_call = call,
            .failure = call & 1 ? VK_ERROR_DEVICE_LOST : VK_ERROR_OUT_OF_DEVICE_MEMORY,
            .instances = state->instances,
            .empty_kernels = state->empty_kernels,
        };
        Reason reason = {0};
        const Error error = work(&reason);
        ck_assert_msg(!live_objects(), "call %ld: %ld objects leaked", call, live_objects());
        if (!state->failed) {
            ck_assert_msg(!error && call > 50, "call %ld: %s", call, reason.text);
            printf("failed %ld of %ld calls in turn\n", (call - 1) / step, state->calls);
            return;
        }
        if (is_ignored(state))
            ck_assert_msg(!error, "call %ld: %s", call, reason.text);
        else
            ck_assert_msg(error == (call & 1 ? ERROR_DEVICE : ERROR_DEVICE_MEMORY) &&
                              strstr(reason.text, state->failed),
                          "call %ld, of %s, gave %d: %s", call, state->failed, error, reason.text);
    }
}

static Error use_every_function(Reason *reason)
{
    ProcessorList list;
    Error error = api->list(&list, &(Host){.reason = reason});
    if (error)
        return error;

    Rig rig;
    double seconds;
    rig_open(&rig, getenv("XDG_CACHE_HOME"));
    Object first = rig_make(&rig, (ObjectSpec){OBJECT_FENCE, .timed = true}, NULL);
    Object second = rig_make(&rig, (ObjectSpec){OBJECT_FENCE, .timed = true}, NULL);
    RIG_STEP(&rig, signal, QUEUE_COMPUTE, first);
    const int right = rig_round_trips(&rig, 2, 1);
    ck_assert(rig.error || right == 2);
    RIG_STEP(&rig, signal, QUEUE_COMPUTE, second);
    RIG_STEP(&rig, wait, second);
    RIG_STEP(&rig, elapsed, first, second, &seconds);
    error = rig_close(&rig);
    *reason = rig.reason;
    return error;
}

START_TEST(the_device_layer_survives_any_failure)
{
    fail_calls(use_every_function, 1);
}
END_TEST

static Error run_denoiser(Denoiser *denoiser, const Video *video)
{
    const avd_planes planes = video_planes(video, 0);
    Error error;
    if ((error = denoiser_send(denoiser, &planes)) || (error = denoiser_drain(denoiser)))
        return error;
    ck_assert(denoiser_ready(denoiser));
    return denoiser_receive(denoiser, &planes, &(avd_frame_info){0});
}

static Error denoise_a_frame(Reason *reason)
{
    static Denoiser denoiser;
    Video video = video_scene(format_420(16, 16, 8), 1, 0);
    Host host = {.reason = reason, .threads = 1};
    Settings settings;
    ck_assert_int_eq(settings_init(&settings, &video.format, &(avd_settings)AVD_SETTINGS_INIT), OK);
    ck_assert_int_eq(pool_create(&host.pool, host.threads), OK);

    Processor *processor;
    Error error = backend_vulkan.open(&backend_vulkan, &processor, &host, 0);
    if (!error) {
        if (!(error = denoiser_open(&denoiser, processor, host.pool, &settings))) {
            error = run_denoiser(&denoiser, &video);
            calls_before_cleanup = shim()->calls;
            denoiser_close(&denoiser);
        }
        backend_vulkan.close(processor);
    }
    pool_destroy(&host.pool);
    video_free(&video);
    return error;
}

/* It makes about a thousand calls, so only a thorough run fails them all. */
START_TEST(the_denoiser_survives_any_failure)
{
    shim()->empty_kernels = true;
    fail_calls(denoise_a_frame, getenv("AVD_TEST_EVERY_CALL") ? 1 : 11);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_test(tests, the_device_layer_survives_any_failure);
    tcase_add_test(tests, the_denoiser_survives_any_failure);
    return NULL;
}
