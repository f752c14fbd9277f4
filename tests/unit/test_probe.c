/* The probe, on a back end that misbehaves to order. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backends/probe.h"
#include "base/common.h"
#include "src/denoise/api/self_test.h"
#include "tests/support/runner.h"

#define FOREVER 1e6 /* the runner's own limit comes first */

static void (*while_listing)(void), (*while_opening)(void);
static Backend fake;
static Probe probe;
static ProbeReport report;
static char logged[1024];
static int witness[2]; /* a pipe, for what a child must not do */

static Error fake_list(const Backend *backend, ProcessorList *list, const Host *host)
{
    (void)backend, (void)host;
    if (while_listing)
        while_listing();
    *list = (ProcessorList){2, {{.name = "small", .integrated = true}, {.name = "large"}}};
    return OK;
}

static Error fake_open(const Backend *backend, Processor **processor, const Host *host, int index)
{
    if (while_opening)
        while_opening();
    const Error error = backend_cpu.open(backend, processor, host, index);
    if (!error)
        (*processor)->backend = backend;
    return error;
}

static void record(void *opaque, LogLevel level, const char *line)
{
    (void)opaque;
    ck_assert_int_eq(level, LOG_DEBUG);
    const size_t length = strlen(logged);
    (void)snprintf(logged + length, sizeof(logged) - length, "%s\n", line);
}

static void set_up(void)
{
    fake = backend_cpu;
    fake.name = "fake";
    fake.list = fake_list;
    fake.open = fake_open;
    while_listing = while_opening = NULL;
    logged[0] = '\0';
    probe = (Probe){ANY_PROCESSOR, false, self_test_briefly, FOREVER, NULL, ""};
    ck_assert_int_eq(self_test_describe(probe.job, &(avd_settings)AVD_SETTINGS_INIT), OK);
}

static void run(void)
{
    probe_run(&report, &probe, &fake, &(Host){.log = {record, NULL}});
}

static void assert_faulty(const Verdict *verdict, const char *cause)
{
    ck_assert_int_eq(verdict->health, HEALTH_FAULTY);
    ck_assert_msg(strstr(verdict->reason.text, cause), "the reason is '%s'", verdict->reason.text);
}

static void assert_good(void)
{
    ck_assert_int_eq(report.driver.health, HEALTH_GOOD);
    ck_assert_msg(report.processor.health == HEALTH_GOOD, "%s", report.processor.reason.text);
}

static void crash(void)
{
    (void)raise(SIGSEGV);
}

static void quit(void)
{
    exit(EXIT_SUCCESS);
}

static void hang(void)
{
    (void)signal(SIGTERM, SIG_IGN);
    for (;;)
        pause();
}

static void babble(void)
{
    while (puts("more") >= 0)
        continue;
}

static void scribble(void)
{
    static char junk[2 * sizeof(ProbeReport)];
    memset(junk, 'x', sizeof(junk));
    if (write(STDERR_FILENO + 1, junk, sizeof(junk)) < 0)
        abort();
}

START_TEST(the_best_processor_is_picked)
{
    const ProcessorList list = {
        4,
        {{.name = "old", .unusable = {"no atomics"}},
         {.name = "soft", .software = true},
         {.name = "small", .integrated = true},
         {.name = "large"}},
    };
    const struct {
        int count, index, picked;
        bool software;
        const char *reason;
    } cases[] = {
        {4, ANY_PROCESSOR, 3, true, ""},
        {3, ANY_PROCESSOR, 2, true, ""},
        {2, ANY_PROCESSOR, 1, true, ""},
        {2, ANY_PROCESSOR, -1, false, "soft is a software device"},
        {1, ANY_PROCESSOR, -1, true, "old: no atomics"},
        {4, 2, 2, false, ""},
        {4, 0, -1, true, "old: no atomics"},
        {4, 4, -1, true, "there is no device 4"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        ProcessorList part = list;
        Reason reason = {""};
        part.count = cases[i].count;
        probe.index = cases[i].index;
        probe.software = cases[i].software;
        ck_assert_int_eq(imax(probe_pick(&probe, &part, &reason), -1), cases[i].picked);
        ck_assert_str_eq(reason.text, cases[i].reason);
    }
}
END_TEST

static pid_t lister;

static void note_process(void)
{
    lister = getpid();
}

START_TEST(only_a_timeout_forks)
{
    while_listing = note_process;
    probe.timeout = _i ? FOREVER : 0;
    lister = 0;
    run();
    assert_good();
    ck_assert_int_eq(lister, _i ? 0 : getpid());
    ck_assert_str_eq(report.list.processors[report.index].name, "large");
}
END_TEST

static const struct {
    void (*fault)(void);
    const char *cause;
    double timeout;
} faults[] = {
    {crash, "crashed", FOREVER},
    {abort, "crashed", FOREVER},
    {quit, "ended its process", FOREVER},
    {scribble, "garbled", FOREVER},
    {hang, "no answer", 0.1},
    {babble, "no answer", 0.1},
};

START_TEST(a_fault_in_listing_is_the_drivers)
{
    while_listing = faults[_i].fault;
    probe.timeout = faults[_i].timeout;
    probe_run(&report, &probe, &fake, &(Host){0});
    assert_faulty(&report.driver, faults[_i].cause);
    ck_assert_int_eq(report.list.count, 0);
}
END_TEST

START_TEST(a_later_fault_is_the_processors)
{
    while_opening = crash;
    run();
    ck_assert_int_eq(report.driver.health, HEALTH_GOOD);
    ck_assert_int_eq(report.index, 1);
    assert_faulty(&report.processor, "crashed");
    ck_assert(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
}
END_TEST

static Stage left_out;

static Error run_but_one_stage(Engine *engine, const StageJob *job)
{
    return job->stage == left_out ? OK : backend_cpu.run(engine, job);
}

static Error compile_for_fake(Engine **engine, Processor *processor, const Plan *plan)
{
    const Error error = backend_cpu.compile(engine, processor, plan);
    if (!error)
        (*engine)->backend = &fake;
    return error;
}

START_TEST(the_known_answer_needs_every_stage)
{
    left_out = (Stage)_i;
    fake.compile = compile_for_fake;
    fake.run = run_but_one_stage;
    run();
    assert_faulty(&report.processor, "wrong answer");
}
END_TEST

static bool deep_fails;

/* Only the later rounds of the slow presets, and deep video, would show these faults. */
static Error run_with_a_rare_fault(Engine *engine, const StageJob *job)
{
    const bool rare =
        deep_fails ? job->pictures[0]->planes->element == ELEMENT_U16 : job->round > 0;
    return job->stage == STAGE_FILTER && rare ? OK : backend_cpu.run(engine, job);
}

START_TEST(the_job_has_the_users_settings_and_both_depths)
{
    avd_settings settings = AVD_SETTINGS_INIT;
    settings.preset = AVD_PRESET_SLOW;
    fake.compile = compile_for_fake;
    fake.run = run_with_a_rare_fault;
    deep_fails = true;
    run();
    assert_faulty(&report.processor, "16 bits");
    deep_fails = false;
    run();
    assert_good();
    ck_assert_int_eq(self_test_describe(probe.job, &settings), OK);
    run();
    assert_faulty(&report.processor, "wrong answer");
}
END_TEST

static void print(void)
{
    (void)fputs("first\n", stderr);
    (void)fputs("unfinished", stdout);
}

START_TEST(printing_goes_to_the_debug_log)
{
    ck_assert_int_eq(fflush(stdout), 0);
    while_opening = print;
    run();
    assert_good();
    ck_assert_str_eq(logged, "fake: first\nfake: unfinished\n");
}
END_TEST

static pid_t parent;

static void testify(void)
{
    if (getpid() != parent)
        (void)dprintf(STDERR_FILENO, "a handler ran\n");
}

static void leave_quietly(int number)
{
    (void)number;
    _exit(EXIT_SUCCESS);
}

START_TEST(the_parents_handlers_do_not_run)
{
    ck_assert_int_eq(fflush(stdout), 0);
    ck_assert(signal(SIGABRT, leave_quietly) != SIG_ERR);
    while_listing = abort;
    run();
    assert_faulty(&report.driver, "crashed");

    parent = getpid();
    ck_assert_int_eq(atexit(testify), 0);
    while_listing = quit;
    run();
    assert_faulty(&report.driver, "ended its process");
    ck_assert_str_eq(logged, "");
}
END_TEST

static void abort_unless_isolated(void)
{
    struct rlimit core;
    char byte;
    if (fcntl(witness[1], F_GETFD) >= 0 || read(STDIN_FILENO, &byte, 1) != 0 ||
        getrlimit(RLIMIT_CORE, &core) || core.rlim_cur > 1)
        abort();
}

START_TEST(the_child_has_no_input_descriptors_or_core)
{
    struct rlimit core;
    ck_assert_int_eq(getrlimit(RLIMIT_CORE, &core), 0);
    core.rlim_cur = core.rlim_max;
    ck_assert_int_eq(setrlimit(RLIMIT_CORE, &core), 0);
    ck_assert_int_eq(pipe(witness), 0);
    ck_assert_int_eq(dup2(witness[0], STDIN_FILENO), STDIN_FILENO);
    ck_assert_int_eq(write(witness[1], "x", 1), 1);
    while_listing = abort_unless_isolated;
    run();
    assert_good();
}
END_TEST

START_TEST(sigchld_may_be_ignored)
{
    ck_assert(signal(SIGCHLD, SIG_IGN) != SIG_ERR);
    run();
    assert_good();
    while_listing = crash;
    run();
    assert_faulty(&report.driver, "ended its process");
}
END_TEST

/* It lives until the parent closes the pipe, and then dies of writing to it. */
static void start_daemon(void)
{
    const pid_t pid = fork();
    if (pid < 0)
        abort();
    if (pid)
        return;
    while (write(STDOUT_FILENO, "\n", 1) == 1)
        (void)usleep(1000);
    _exit(EXIT_SUCCESS);
}

START_TEST(a_grandchild_may_hold_the_pipes)
{
    while_listing = start_daemon;
    run();
    assert_good();
    while_opening = crash;
    run();
    assert_faulty(&report.processor, "crashed");
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_test(tests, the_best_processor_is_picked);
    tcase_add_loop_test(tests, only_a_timeout_forks, 0, 2);
    tcase_add_loop_test(tests, a_fault_in_listing_is_the_drivers, 0, COUNT_OF(faults));
    tcase_add_test(tests, a_later_fault_is_the_processors);
    tcase_add_loop_test(tests, the_known_answer_needs_every_stage, 0, STAGES);
    tcase_add_test(tests, the_job_has_the_users_settings_and_both_depths);
    tcase_add_test(tests, printing_goes_to_the_debug_log);
    tcase_add_test(tests, the_parents_handlers_do_not_run);
    tcase_add_test(tests, the_child_has_no_input_descriptors_or_core);
    tcase_add_test(tests, sigchld_may_be_ignored);
    tcase_add_test(tests, a_grandchild_may_hold_the_pipes);
    return NULL;
}
