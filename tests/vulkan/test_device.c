#include <string.h>

#include "backends/vulkan/device.h"
#include "base/clock.h"
#include "tests/support/runner.h"
#include "tests/vulkan/rig.h"

static Rig rig;

#define EXPECT_OK(call) ck_assert_msg(!(call), "%s", rig.reason.text)

static void open_rig(bool copy_engine)
{
    shim()->copy_engine = copy_engine;
    EXPECT_OK(rig_open(&rig, NULL));
}

static void close_rig(void)
{
    EXPECT_OK(rig_close(&rig));
    ck_assert_int_eq(live_objects(), 0);
}

static Object make_pinned(size_t size, uint8_t **bytes)
{
    void *mapped = NULL;
    Object pinned = rig_make(&rig, (ObjectSpec){OBJECT_PINNED, .size = size}, &mapped);
    EXPECT_OK(rig.error);
    ck_assert_uint_eq((uintptr_t)mapped % 64, 0);
    *bytes = mapped;
    return pinned;
}

static void finish(void)
{
    EXPECT_OK(rig.error || api->finish(rig.device));
}

START_TEST(lavapipe_is_listed_as_software_and_no_other_device_opens)
{
    const Host host = {.reason = &rig.reason};
    ProcessorList list;
    Device *device;
    EXPECT_OK(api->list(&list, &host));
    ck_assert_int_eq(list.count, 1);
    ck_assert_ptr_nonnull(strstr(list.processors[0].name, "llvmpipe"));
    ck_assert(list.processors[0].software && !list.processors[0].unusable.text[0]);
    ck_assert_int_eq(api->open(&device, &host, 1), ERROR_DEVICE);
    ck_assert_int_eq(live_objects(), 0);
}
END_TEST

START_TEST(a_buffer_is_zero_around_what_was_copied)
{
    static const uint8_t expected[16] = {[8] = 7, 7, 7, 7};
    open_rig(false);
    uint8_t *bytes;
    Object pinned = make_pinned(sizeof(expected), &bytes);
    Object buffer = rig_make(&rig, (ObjectSpec){OBJECT_BUFFER, .size = 32}, NULL);
    memset(bytes, 7, sizeof(expected));

    const Copy up = {true, pinned, .buffer = buffer, .buffer_offset = 12, .size = 4};
    const Copy down = {false, pinned, .buffer = buffer, .buffer_offset = 4, .size = 16};
    RIG_STEP(&rig, copy, _i, &up);
    RIG_STEP(&rig, copy, _i, &down);
    finish();
    ck_assert_mem_eq(bytes, expected, sizeof(expected));
    close_rig();
}
END_TEST

START_TEST(the_rings_go_round_with_one_submission_for_each_signal)
{
    const int rounds = 2 * BATCHES + 1;
    open_rig(_i);
    ck_assert_int_eq(rig_round_trips(&rig, 1, 2), 1);

    /* Setting up takes two submissions and eight objects, however many rounds follow. */
    const ShimState before = *shim();
    ck_assert_int_eq(rig_round_trips(&rig, rounds, 2), rounds);
    ck_assert_int_eq(shim()->submissions - before.submissions, 2 + QUEUES * rounds);
    ck_assert_int_eq(shim()->created - before.created, 8);
    close_rig();
}
END_TEST

START_TEST(a_signal_may_cover_more_launches_than_there_are_sets)
{
    open_rig(false);
    ck_assert_int_eq(rig_round_trips(&rig, 2, SETS + 1), 2);
    close_rig();
}
END_TEST

START_TEST(a_long_launch_is_spread_over_submissions)
{
    open_rig(false);
    rig.groups = 1000;
    rig.effort = BATCH_EFFORT / GROUP_SIZE / 128;
    ck_assert_int_eq(rig_round_trips(&rig, 2, 3), 2);
    ck_assert_int_eq(shim()->most_groups, 128);
    close_rig();
}
END_TEST

START_TEST(a_fence_covers_what_its_idle_queue_followed)
{
    open_rig(true);
    uint8_t *bytes;
    const size_t size = 16 << 20;
    Copy down = {.pinned = make_pinned(size, &bytes), .size = size};
    down.buffer = rig_make(&rig, (ObjectSpec){OBJECT_BUFFER, .size = size}, NULL);
    Object fence = rig_make(&rig, (ObjectSpec){OBJECT_FENCE, .timed = true}, NULL);
    bytes[size - 1] = 1;

    RIG_STEP(&rig, copy, QUEUE_DOWNLOAD, &down);
    RIG_STEP(&rig, signal, QUEUE_DOWNLOAD, fence);
    RIG_STEP(&rig, follow, QUEUE_UPLOAD, fence);
    RIG_STEP(&rig, signal, QUEUE_UPLOAD, fence);
    EXPECT_OK(RIG_STEP(&rig, wait, fence));
    ck_assert_int_eq(bytes[size - 1], 0);
    close_rig();
}
END_TEST

START_TEST(timed_fences_measure_the_work_between_them_every_time)
{
    open_rig(false);
    Object first = rig_make(&rig, (ObjectSpec){OBJECT_FENCE, .timed = true}, NULL);
    Object second = rig_make(&rig, (ObjectSpec){OBJECT_FENCE, .timed = true}, NULL);
    for (int i = 0; i < 2; i++) {
        const double start = clock_seconds();
        double seconds = 0;
        RIG_STEP(&rig, signal, QUEUE_COMPUTE, first);
        RIG_STEP(&rig, wait, first);
        const double work_start = clock_seconds();
        rig_round_trips(&rig, 1, 1);
        const double work = clock_seconds() - work_start;
        RIG_STEP(&rig, signal, QUEUE_COMPUTE, second);
        RIG_STEP(&rig, wait, second);
        EXPECT_OK(RIG_STEP(&rig, elapsed, first, second, &seconds));
        ck_assert_double_ge(seconds, 0.99 * work);
        ck_assert_double_le(seconds, 1.01 * (clock_seconds() - start));
    }
    close_rig();
}
END_TEST

START_TEST(too_much_memory_is_refused_and_the_device_goes_on)
{
    const ObjectSpec spec = {_i ? OBJECT_PINNED : OBJECT_BUFFER, .size = SIZE_MAX - 3};
    Object object;
    void *mapped;
    open_rig(false);
    ck_assert_int_eq(api->create(rig.device, &spec, &object, &mapped), ERROR_DEVICE_MEMORY);
    ck_assert_int_eq(rig_round_trips(&rig, 1, 1), 1);
    close_rig();
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_test(tests, lavapipe_is_listed_as_software_and_no_other_device_opens);
    tcase_add_loop_test(tests, a_buffer_is_zero_around_what_was_copied, 0, QUEUES);
    tcase_add_loop_test(tests, the_rings_go_round_with_one_submission_for_each_signal, 0, 2);
    tcase_add_test(tests, a_signal_may_cover_more_launches_than_there_are_sets);
    tcase_add_test(tests, a_long_launch_is_spread_over_submissions);
    tcase_add_test(tests, a_fence_covers_what_its_idle_queue_followed);
    tcase_add_test(tests, timed_fences_measure_the_work_between_them_every_time);
    tcase_add_loop_test(tests, too_much_memory_is_refused_and_the_device_goes_on, 0, 2);
    return NULL;
}
