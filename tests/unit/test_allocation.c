/* The linker sends the library's allocations here (--wrap), to be counted and to fail. */
#include <stdatomic.h>
#include <sys/mman.h>

#include "tests/support/runner.h"
#include "tests/support/video.h"

static atomic_int allocations, doomed;

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses,cert-dcl*)
#define WRAP(name, failure, parameters, arguments)                                                 \
    void *__real_##name parameters;                                                                \
    void *__wrap_##name parameters;                                                                \
    void *__wrap_##name parameters                                                                 \
    {                                                                                              \
        return ++allocations == doomed ? failure : __real_##name arguments;                        \
    }

WRAP(malloc, NULL, (size_t size), (size))
WRAP(calloc, NULL, (size_t count, size_t size), (count, size))
WRAP(realloc, NULL, (void *block, size_t size), (block, size))
WRAP(aligned_alloc, NULL, (size_t alignment, size_t size), (alignment, size))
WRAP(mmap, MAP_FAILED, (void *at, size_t size, int access, int flags, int file, off_t offset),
     (at, size, access, flags, file, offset))
WRAP(mmap64, MAP_FAILED, (void *at, size_t size, int access, int flags, int file, off_t offset),
     (at, size, access, flags, file, offset))
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses,cert-dcl*)

START_TEST(nothing_is_allocated_after_creation)
{
    avd_settings settings = AVD_SETTINGS_INIT;
    settings.algorithm = _i ? AVD_ALGORITHM_NLMEANS : AVD_ALGORITHM_TUBES;
    Video clean = video_scene(format_420(96, 64, 8), 40, 0);
    Video noisy = video_noisy(&clean, 8, false, 1);
    video_copy_frame(&noisy, 20, &noisy, 19);
    avd_device *device = open_cpu(3);
    avd_denoiser *denoiser;
    allocations = 0;
    const avd_status created = avd_denoiser_create(&denoiser, device, &noisy.format, &settings);
    const int at_creation = allocations;

    /* No assertion in between, since Check allocates. Going round again makes a cut. */
    const int frames = 5 * noisy.frames;
    const avd_planes out = video_planes(&clean, 0);
    int received = 0;
    for (int frame = 0; created == AVD_OK && frame <= frames; frame++) {
        const avd_planes in = video_planes(&noisy, frame % noisy.frames);
        if ((frame < frames ? avd_denoiser_send(denoiser, &in) : avd_denoiser_finish(denoiser)) !=
            AVD_OK)
            break;
        while (avd_denoiser_receive(denoiser, &out, NULL) == AVD_OK)
            received++;
    }
    const int at_end = allocations;

    ck_assert_int_eq(received, frames);
    ck_assert_int_gt(at_creation, 0);
    ck_assert_int_eq(at_end, at_creation);
    avd_denoiser_destroy(&denoiser);
    avd_device_close(&device);
    video_free(&clean);
    video_free(&noisy);
}
END_TEST

START_TEST(every_failed_allocation_is_an_error)
{
    avd_device_options options = AVD_DEVICE_OPTIONS_INIT;
    options.backends = "cpu";
    const avd_format format = format_420(64, 64, 8);
    for (int attempt = 1;; attempt++) {
        avd_device *device;
        avd_denoiser *denoiser = NULL;
        allocations = 0;
        doomed = attempt;
        avd_status status = avd_device_open(&device, &options);
        if (status == AVD_OK)
            status =
                avd_denoiser_create(&denoiser, device, &format, &(avd_settings)AVD_SETTINGS_INIT);
        const bool failed = allocations >= doomed;
        doomed = 0;
        ck_assert_int_eq(status < 0, failed);
        ck_assert_int_eq(denoiser == NULL, failed);
        avd_denoiser_destroy(&denoiser);
        avd_device_close(&device);
        if (!failed) {
            ck_assert_int_gt(attempt, 5);
            break;
        }
    }
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, nothing_is_allocated_after_creation, 0, 2);
    tcase_add_test(tests, every_failed_allocation_is_an_error);
    return NULL;
}
