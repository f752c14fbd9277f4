/* The rules on handles and threads, over a device that only keeps count. */
#include <pthread.h>
#include <stdlib.h>

#include "backends/gpu/gpu.h"
#include "tests/support/runner.h"

static int alive[OBJECT_FENCE + 1], devices, launches, entered;
static bool unfinished;

static Error mock_open(Device **device, const Host *host, int index)
{
    (void)index;
    *device = malloc(sizeof(**device));
    ck_assert_ptr_nonnull(*device);
    **device = (Device){.host = host, .max_buffer = 1024};
    devices++;
    return OK;
}

static void mock_close(Device *device)
{
    free(device);
    devices--;
}

static Error mock_enter(Device *device)
{
    (void)device;
    entered++;
    return OK;
}

static void mock_leave(Device *device)
{
    (void)device;
    entered--;
}

static Error mock_create(Device *device, const ObjectSpec *spec, Object *object, void **mapped)
{
    (void)device, (void)mapped;
    *object = &alive[spec->kind];
    alive[spec->kind]++;
    return OK;
}

static void mock_destroy(Device *device, ObjectKind kind, Object object)
{
    (void)device;
    ck_assert(!unfinished && object == &alive[kind] && alive[kind]-- > 0);
}

static Error mock_copy(Device *device, Queue queue, const Copy *copy)
{
    (void)device, (void)queue, (void)copy;
    unfinished = true;
    return OK;
}

static Error mock_launch(Device *device, const Launch *launch)
{
    (void)device, (void)launch;
    unfinished = true;
    launches++;
    return OK;
}

static Error mock_finish(Device *device)
{
    (void)device;
    unfinished = false;
    return OK;
}

static const DeviceApi api = {
    .open = mock_open,
    .close = mock_close,
    .enter = mock_enter,
    .leave = mock_leave,
    .create = mock_create,
    .destroy = mock_destroy,
    .copy = mock_copy,
    .launch = mock_launch,
    .finish = mock_finish,
};
static Reason reason;
static const Host host = {.reason = &reason};
static Gpu gpu;
static Handle buffer;

static Handle create(ObjectSpec spec)
{
    Handle handle;
    ck_assert_int_eq(gpu_create(&gpu, &spec, &handle, NULL), OK);
    return handle;
}

static Error launch_on(Gpu *on, Handle handle)
{
    return gpu_launch(on, &(GpuLaunch){.groups = 1, .buffers = {handle}});
}

static void set_up(void)
{
    launches = 0;
    ck_assert_int_eq(gpu_open(&gpu, &api, &host, 0), OK);
    ck_assert_int_eq(gpu_enter(&gpu), OK);
    buffer = create((ObjectSpec){OBJECT_BUFFER, .size = 32});
}

static void tear_down(void)
{
    gpu_close(&gpu);
    ck_assert_int_eq(devices, 0);
    ck_assert_int_eq(entered, 0);
    for (int kind = 0; kind <= OBJECT_FENCE; kind++)
        ck_assert_int_eq(alive[kind], 0);
}

START_TEST(releasing_twice_is_harmless)
{
    Handle stale = buffer;
    ck_assert_int_eq(gpu_release(&gpu, &buffer), OK);
    ck_assert_int_eq(gpu_release(&gpu, &buffer), OK);
    const Handle successor = create((ObjectSpec){OBJECT_BUFFER, .size = 4});
    ck_assert_int_eq(successor.index, stale.index);
    ck_assert_int_eq(launch_on(&gpu, stale), ERROR_HANDLE);
    ck_assert_int_eq(gpu_release(&gpu, &stale), OK);
    ck_assert_int_eq(launch_on(&gpu, successor), OK);
}
END_TEST

START_TEST(handles_of_other_and_closed_devices_are_refused)
{
    Gpu other;
    ck_assert_int_eq(gpu_open(&other, &api, &host, 0), OK);
    ck_assert_int_eq(gpu_enter(&other), OK);
    ck_assert_int_eq(launch_on(&gpu, buffer), ERROR_THREAD); /* its context is not current */
    ck_assert_int_eq(launch_on(&other, buffer), ERROR_HANDLE);
    ck_assert_int_eq(gpu_release(&other, &buffer), ERROR_HANDLE);
    gpu_close(&other);

    const Handle old = buffer;
    gpu_close(&gpu);
    ck_assert_int_eq(launch_on(&gpu, old), ERROR_HANDLE);
    set_up();
    ck_assert_int_eq(launch_on(&gpu, old), ERROR_HANDLE);
    ck_assert_int_eq(launches, 0);
}
END_TEST

/* Before entering, on entering, and after. */
static void *launch_elsewhere(void *results)
{
    Error *errors = results;
    errors[0] = launch_on(&gpu, buffer);
    errors[1] = gpu_enter(&gpu);
    errors[2] = launch_on(&gpu, buffer);
    gpu_leave(&gpu);
    return NULL;
}

START_TEST(another_thread_has_to_enter_after_the_first_has_left)
{
    const bool left = _i;
    pthread_t thread;
    Error errors[3];
    if (left)
        gpu_leave(&gpu);
    ck_assert_int_eq(pthread_create(&thread, NULL, launch_elsewhere, errors), 0);
    ck_assert_int_eq(pthread_join(thread, NULL), 0);
    ck_assert_int_eq(errors[0], ERROR_THREAD);
    ck_assert_int_eq(errors[1], left ? OK : ERROR_THREAD);
    ck_assert_int_eq(errors[2], left ? OK : ERROR_THREAD);
    ck_assert_int_eq(launch_on(&gpu, buffer), left ? ERROR_THREAD : OK);
    ck_assert_int_eq(launches, 1);
}
END_TEST

START_TEST(ranges_and_limits_are_checked)
{
    Handle handle;
    const Handle pinned = create((ObjectSpec){OBJECT_PINNED, .size = 64});
    const struct {
        GpuCopy copy;
        Error error;
    } copies[] = {
        {{false, pinned, buffer, .pinned_offset = 32, .size = 32}, OK},
        {{false, pinned, buffer, .buffer_offset = 4, .size = 32}, ERROR_ARGUMENT},
        {{false, pinned, buffer, .buffer_offset = 2, .size = 4}, ERROR_ARGUMENT},
        {{false, buffer, pinned, .size = 4}, ERROR_ARGUMENT},
    };
    for (size_t i = 0; i < sizeof(copies) / sizeof(copies[0]); i++)
        ck_assert_int_eq(gpu_copy(&gpu, QUEUE_UPLOAD, &copies[i].copy), copies[i].error);

    ck_assert_int_eq(gpu_create(&gpu, &(ObjectSpec){OBJECT_BUFFER, .size = 1028}, &handle, NULL),
                     ERROR_DEVICE_MEMORY);
    ck_assert_int_eq(gpu_wait(&gpu, create((ObjectSpec){.kind = OBJECT_FENCE})), ERROR_ARGUMENT);
    ck_assert_int_eq(gpu_launch(&gpu, &(GpuLaunch){.groups = MAX_GROUPS + 1}), ERROR_ARGUMENT);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, releasing_twice_is_harmless);
    tcase_add_test(tests, handles_of_other_and_closed_devices_are_refused);
    tcase_add_loop_test(tests, another_thread_has_to_enter_after_the_first_has_left, 0, 2);
    tcase_add_test(tests, ranges_and_limits_are_checked);
    return NULL;
}
