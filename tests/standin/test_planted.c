/* The stand-ins are only worth something if they catch faults. These are planted. */
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backends/gpu/device.h"
#include "tests/standin/load.h"
#include "tests/standin/prelude.h"

/* Runs the function in a child. Returns its wait status, having checked what it printed. */
static int expect_complaint(void (*function)(int), int argument, const char *complaint)
{
    int ends[2], status;
    ck_assert_int_eq(pipe(ends), 0);
    const pid_t child = fork();
    ck_assert_int_ge(child, 0);
    if (child == 0) {
        if (dup2(ends[1], STDERR_FILENO) < 0 || setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}))
            _exit(EXIT_FAILURE);
        function(argument);
        exit(EXIT_SUCCESS);
    }
    ck_assert_int_eq(close(ends[1]), 0);
    char text[4096] = "";
    size_t length = 0;
    for (ssize_t got; (got = read(ends[0], text + length, sizeof(text) - 1 - length)) > 0;)
        length += got;
    ck_assert_int_eq(close(ends[0]), 0);
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_msg(strstr(text, complaint), "expected \"%s\", not \"%s\"", complaint, text);
    return status;
}

static bool aborted(int status)
{
    return WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT;
}

enum {
    EARLY_RETURN,
    OUTSIDE_BUFFER,
    NO_BARRIER,
    NO_STORE,
    NO_FAULT,
};

static const char *const kernel_complaints[] = {
    [EARLY_RETURN] = "threads diverge",
    [OUTSIDE_BUFFER] = "word 64 is outside buffer 0",
};

STRUCT(PlantedParams)
{
    int fault;
};

SHARED uint numbers[GROUP_SIZE];

KERNEL_BEGIN(PlantedParams)

/* Each thread fetches the number of the one before, which in plain order needs no barrier. */
FUNCTION void run()
{
    if (params.fault == EARLY_RETURN && THREAD == 5)
        return;
    if (params.fault != NO_STORE)
        numbers[THREAD] = THREAD;
    if (params.fault != NO_BARRIER)
        BARRIER();
    store_word(0, THREAD + (params.fault == OUTSIDE_BUFFER), numbers[imax(THREAD - 1, 0)]);
}

KERNEL_END(planted)

static uint32_t fetched[GROUP_SIZE];

static void launch_planted(int fault)
{
    execute(&(Execution){"planted", avd_planted, 1, {fault}, {{fetched, GROUP_SIZE}}});
}

static int right_launches_of_two(int fault)
{
    int right = 0;
    for (int launch = 0; launch < 2; launch++) {
        launch_planted(fault);
        right += fetched[GROUP_SIZE - 1] == GROUP_SIZE - 2;
    }
    return right;
}

START_TEST(a_kernel_that_breaks_a_rule_is_stopped)
{
    ck_assert(aborted(expect_complaint(launch_planted, _i, kernel_complaints[_i])));
}
END_TEST

START_TEST(a_missing_barrier_or_store_shows)
{
    ck_assert_int_eq(right_launches_of_two(NO_FAULT), 2);
    ck_assert_int_eq(right_launches_of_two(NO_STORE), 0);
    ck_assert_int_eq(right_launches_of_two(NO_BARRIER), 1);
}
END_TEST

#define SIZE 64

static const Backend *backends[2];
static const DeviceApi *api;
static Device *device, *other_device;
static Reason reason;
static const Host host = {.reason = &reason};

static void open_device(const Backend *backend)
{
    load_standin(backend, "")->devices = 2;
    api = backend->api;
    ck_assert_int_eq(api->open(&device, &host, 0), OK);
    ck_assert_int_eq(api->enter(device), OK);
}

static Object create(ObjectSpec spec, void **mapped)
{
    Object object;
    ck_assert_int_eq(api->create(device, &spec, &object, mapped), OK);
    return object;
}

static Object create_buffer(void)
{
    return create((ObjectSpec){OBJECT_BUFFER, .size = SIZE}, NULL);
}

/* Whether a picture comes back that is uploaded in one queue and downloaded in another. */
static bool round_trip_works(bool follow, bool wait)
{
    void *in, *out;
    const ObjectSpec pinned = {OBJECT_PINNED, .size = SIZE}, fence = {.kind = OBJECT_FENCE};
    Object buffer = create_buffer(), up = create(fence, NULL), down = create(fence, NULL);
    const Copy upload = {true, create(pinned, &in), buffer, .size = SIZE};
    const Copy download = {false, create(pinned, &out), buffer, .size = SIZE};
    memset(in, 1, pinned.size);

    ck_assert(!api->copy(device, QUEUE_UPLOAD, &upload) && !api->signal(device, QUEUE_UPLOAD, up));
    ck_assert(!follow || !api->follow(device, QUEUE_DOWNLOAD, up));
    ck_assert(!api->copy(device, QUEUE_DOWNLOAD, &download) &&
              !api->signal(device, QUEUE_DOWNLOAD, down));
    ck_assert(!wait || !api->wait(device, down));
    const bool works = !memcmp(in, out, pinned.size);

    ck_assert_int_eq(api->finish(device), OK);
    api->destroy(device, OBJECT_BUFFER, buffer);
    api->destroy(device, OBJECT_FENCE, up);
    api->destroy(device, OBJECT_FENCE, down);
    api->destroy(device, OBJECT_PINNED, upload.pinned);
    api->destroy(device, OBJECT_PINNED, download.pinned);
    return works;
}

START_TEST(a_missing_follow_or_wait_shows)
{
    open_device(backends[_i]);
    ck_assert(round_trip_works(true, true));
    ck_assert(!round_trip_works(false, true));
    ck_assert(!round_trip_works(true, false));
    api->leave(device);
    api->close(device);
}
END_TEST

enum {
    STILL_QUEUED,
    SPLIT_WORD,
    PAST_THE_END,
    OTHER_DEVICE,
    LEAK,
    MISUSES,
};

static const char *const misuse_complaints[MISUSES] = {
    [STILL_QUEUED] = "still uses",
    [SPLIT_WORD] = "splits a word",
    [PAST_THE_END] = "leaves its allocation",
    [OTHER_DEVICE] = "not of the current device",
    [LEAK] = "objects left alive",
};

/* Its objects are static, so that only the stand-in reports them as leaks. */
static void misuse(int number)
{
    const int fault = number % MISUSES;
    static Copy copy;
    void *mapped;
    open_device(backends[number / MISUSES]);
    copy.pinned = create((ObjectSpec){OBJECT_PINNED, .size = SIZE}, &mapped);
    copy.buffer = create_buffer();
    copy.size = fault == SPLIT_WORD ? SIZE - 2 : SIZE;
    copy.pinned_offset = fault == PAST_THE_END ? 4 : 0;
    if (fault == OTHER_DEVICE)
        ck_assert(!api->open(&other_device, &host, 1) && !api->enter(other_device));
    ck_assert_int_eq(api->copy(device, QUEUE_DOWNLOAD, &copy), OK);
    if (fault == STILL_QUEUED)
        api->destroy(device, OBJECT_PINNED, copy.pinned);
}

START_TEST(a_call_that_breaks_a_rule_is_stopped)
{
    const int status = expect_complaint(misuse, _i, misuse_complaints[_i % MISUSES]);
    if (_i % MISUSES == LEAK)
        ck_assert(WIFEXITED(status) && WEXITSTATUS(status) == STANDIN_LEAK_STATUS);
    else
        ck_assert(aborted(status));
}
END_TEST

const char *add_tests(TCase *tests)
{
    const int count = built_backends(backends);
    tcase_add_loop_test(tests, a_kernel_that_breaks_a_rule_is_stopped, 0,
                        COUNT_OF(kernel_complaints));
    tcase_add_test(tests, a_missing_barrier_or_store_shows);
    tcase_add_loop_test(tests, a_missing_follow_or_wait_shows, 0, count);
    tcase_add_loop_test(tests, a_call_that_breaks_a_rule_is_stopped, 0, count * MISUSES);
    return count ? NULL : "neither CUDA nor ROCm is in this build";
}
