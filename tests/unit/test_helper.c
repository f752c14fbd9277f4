/* Probing through the spawned helper, from a process with threads. Runs in the build folder. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "config.h"
#include "src/avdenoise.h"
#include "tests/support/runner.h"

static const struct {
    const char *helper, *fault, *obstacle;
    double timeout;
} cases[] = {
    {"./avdenoise-probe", "", NULL, 100},
    {"./avdenoise-probe", "print", NULL, 100},
    {"./avdenoise-probe", "crash", "crashed", 100},
    {"./avdenoise-probe", "exit", "ended its process", 100},
    {"./avdenoise-probe", "wrong", "wrong answer", 100},
    {"./avdenoise-probe", "hang", "no answer", 0.3},
    {"./missing", "", "./missing: No such file", 100},
};

typedef struct Listing {
    int index, devices;
    char obstacle[256];
} Listing;

static void note_device(void *opaque, const avd_device_info *info)
{
    Listing *listing = opaque;
    listing->devices++;
    snprintf(listing->obstacle, sizeof(listing->obstacle), "%s",
             info->obstacle ? info->obstacle : "");
}

static void *list_devices(void *opaque)
{
    Listing *listing = opaque;
    avd_device_options options = AVD_DEVICE_OPTIONS_INIT;
    options.backends = "cuda";
    options.probe_helper = avd_probe_helper();
    options.probe_timeout = cases[listing->index].timeout;
    return avd_device_list(&options, note_device, listing) == AVD_OK ? listing : NULL;
}

START_TEST(the_helper_judges_a_driver)
{
    ck_assert(!setenv("LD_LIBRARY_PATH", "tests/standin/cuda", 1));
    ck_assert(!setenv("AVDENOISE_PROBE_HELPER", cases[_i].helper, 1));
    ck_assert(!setenv("AVD_STANDIN_FAULT", cases[_i].fault, 1));
    Listing listing = {.index = _i};
    pthread_t thread;
    void *listed;
    ck_assert(!pthread_create(&thread, NULL, list_devices, &listing));
    ck_assert(!pthread_join(thread, &listed));
    ck_assert_ptr_nonnull(listed);
    ck_assert_int_eq(listing.devices, 1);
    if (cases[_i].obstacle)
        ck_assert_msg(strstr(listing.obstacle, cases[_i].obstacle), "%s", listing.obstacle);
    else
        ck_assert_str_eq(listing.obstacle, "");
}
END_TEST

START_TEST(the_helper_serves_only_its_own_version)
{
    char *argv[] = {"helper", "0.0.0", "1", "cuda", "0", "", "", NULL};
    ck_assert_int_eq(avd_probe_main(COUNT_OF(argv) - 1, argv), EXIT_FAILURE);
    ck_assert_int_eq(avd_probe_main(1, argv), EXIT_FAILURE);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_helper_judges_a_driver, 0, COUNT_OF(cases));
    tcase_add_test(tests, the_helper_serves_only_its_own_version);
#ifdef HAVE_CUDA
    return NULL;
#else
    return "CUDA is not in this build";
#endif
}
