#include "backends/probe.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/child.h"
#include "config.h"

static int rank(const ProcessorInfo *info)
{
    return info->unusable.text[0] ? 0 : info->software ? 1 : info->integrated ? 2 : 3;
}

int probe_pick(const Probe *probe, const ProcessorList *list, Reason *reason)
{
    int index = probe->index;
    if (index == ANY_PROCESSOR) {
        index = 0;
        for (int i = 1; i < list->count; i++)
            if (rank(&list->processors[i]) > rank(&list->processors[index]))
                index = i;
    }
    if (index >= list->count)
        return error_because(ERROR_DEVICE, reason, "there is no device %d", index);

    const ProcessorInfo *info = &list->processors[index];
    if (info->unusable.text[0])
        return error_because(ERROR_DEVICE, reason, "%s: %s", info->name, info->unusable.text);
    if (info->software && !probe->software)
        return error_because(ERROR_DEVICE, reason, "%s is a software device", info->name);
    return index;
}

static void judge(Verdict *verdict, Error error, Health failure)
{
    verdict->health = error ? failure : HEALTH_GOOD;
    if (error && !verdict->reason.text[0])
        error_because(error, &verdict->reason, "%s", error_string(error));
}

static void try_driver(ProbeReport *report, const Probe *probe, const Backend *backend, Host host)
{
    host.reason = &report->driver.reason;
    const Error error = backend->list(backend, &report->list, &host);
    judge(&report->driver, error, HEALTH_UNAVAILABLE);
    if (error)
        report->list.count = 0;
    report->index = probe_pick(probe, &report->list, &(Reason){""});
}

static void try_processor(ProbeReport *report, const Probe *probe, const Backend *backend,
                          Host host)
{
    if (report->index < 0)
        return;
    Reason reason = {""};
    Processor *processor = NULL;
    host.reason = &reason;
    host.threads = 1;
    Error error = pool_create(&host.pool, host.threads);
    if (!error)
        error = backend->open(backend, &processor, &host, report->index);
    const bool opened = !error;
    if (opened)
        error = probe->check(processor, probe->job);
    report->processor.reason = reason;
    judge(&report->processor, error, HEALTH_FAULTY);
    if (opened)
        backend->close(processor);
    pool_destroy(&host.pool);
}

static bool send_report(int fd, const ProbeReport *report)
{
    for (size_t sent = 0; sent < sizeof(*report);) {
        const ssize_t count = write(fd, (const char *)report + sent, sizeof(*report) - sent);
        if (count < 0 && errno != EINTR)
            return false;
        sent += count > 0 ? count : 0;
    }
    return true;
}

static void log_to_parent(void *opaque, LogLevel level, const char *line)
{
    (void)opaque, (void)level;
    (void)dprintf(STDERR_FILENO, "%s\n", line);
}

typedef struct ProbeRequest {
    const Probe *probe;
    const Backend *backend;
    const char *cache_folder;
} ProbeRequest;

/* Reports after listing and again after the check, so that a crash in the check is blamed on one
 * processor. */
static bool run_request(void *context, int fd)
{
    const ProbeRequest *request = context;
    const Host host = {
        .log = {log_to_parent, NULL}, .threads = 1, .cache_folder = request->cache_folder};
    ProbeReport report = {0};
    try_driver(&report, request->probe, request->backend, host);
    if (!send_report(fd, &report))
        return false;
    try_processor(&report, request->probe, request->backend, host);
    return send_report(fd, &report);
}

enum {
    ARGUMENT_VERSION = 1,
    ARGUMENT_PARENT,
    ARGUMENT_BACKEND,
    ARGUMENT_INDEX,
    ARGUMENT_SOFTWARE,
    ARGUMENT_CACHE,
    ARGUMENT_JOB,
    ARGUMENTS,
};

static bool spawn_request(Child *child, const ProbeRequest *request)
{
    char parent[16], index[16];
    snprintf(parent, sizeof(parent), "%d", (int)getpid());
    snprintf(index, sizeof(index), "%d", request->probe->index);
    const char *argv[ARGUMENTS + 1] = {
        request->probe->helper,
        [ARGUMENT_VERSION] = PACKAGE_VERSION,
        [ARGUMENT_PARENT] = parent,
        [ARGUMENT_BACKEND] = request->backend->name,
        [ARGUMENT_INDEX] = index,
        [ARGUMENT_SOFTWARE] = request->probe->software ? "software" : "",
        [ARGUMENT_CACHE] = request->cache_folder ? request->cache_folder : "",
        [ARGUMENT_JOB] = request->probe->job,
    };
    return child_spawn(child, (char *const *)argv);
}

int probe_main(int argc, char **argv, const Backend *(*find)(const char *name), ProbeCheck *check)
{
    const bool ours = argc == ARGUMENTS && !strcmp(argv[ARGUMENT_VERSION], PACKAGE_VERSION);
    const Backend *backend = ours ? find(argv[ARGUMENT_BACKEND]) : NULL;
    if (!backend || !backend->list) {
        (void)dprintf(STDERR_FILENO, "only libavdenoise " PACKAGE_VERSION " runs this helper\n");
        return EXIT_FAILURE;
    }
    Probe probe = {
        .index = (int)strtol(argv[ARGUMENT_INDEX], NULL, 10),
        .software = argv[ARGUMENT_SOFTWARE][0],
        .check = check,
    };
    snprintf(probe.job, sizeof(probe.job), "%s", argv[ARGUMENT_JOB]);
    ProbeRequest request = {&probe, backend, argv[ARGUMENT_CACHE][0] ? argv[ARGUMENT_CACHE] : NULL};
    child_serve((pid_t)strtol(argv[ARGUMENT_PARENT], NULL, 10), run_request, &request);
}

#define TERMINATED(text) (memchr(text, '\0', sizeof(text)) != NULL)

/* A driver can scribble on the child's memory, and on its descriptors. */
static bool is_sound(const ProbeReport *report, bool final)
{
    const ProcessorList *list = &report->list;
    const Health driver = report->driver.health, processor = report->processor.health;
    if ((driver != HEALTH_GOOD && driver != HEALTH_UNAVAILABLE) || list->count < 0 ||
        list->count > MAX_PROCESSORS || report->index >= list->count)
        return false;
    if (final && report->index >= 0 && processor != HEALTH_GOOD && processor != HEALTH_FAULTY)
        return false;
    for (int i = 0; i < list->count; i++)
        if (!TERMINATED(list->processors[i].name) || !TERMINATED(list->processors[i].unusable.text))
            return false;
    return TERMINATED(report->driver.reason.text) && TERMINATED(report->processor.reason.text);
}

static void blame(Verdict *verdict, const Child *child)
{
    Reason *reason = &verdict->reason;
    verdict->health = HEALTH_FAULTY;
    if (child->received == child->reply_size && !child->timed_out && !child->signal)
        error_because(ERROR_DEVICE, reason, "the driver garbled the probe's report");
    else
        child_explain(child, reason->text, sizeof(reason->text));
}

static void probe_in_child(ProbeReport *report, const Probe *probe, const Backend *backend,
                           const Host *host)
{
    ProbeReport reports[2];
    Child child = {
        .name = backend->name,
        .log = &host->log,
        .timeout = probe->timeout,
        .reply = reports,
        .reply_size = sizeof(reports),
    };
    ProbeRequest request = {probe, backend, host->cache_folder};
    if (!(probe->helper ? spawn_request(&child, &request)
                        : child_run(&child, run_request, &request))) {
        report->driver.health = HEALTH_UNAVAILABLE;
        error_because(ERROR_SYSTEM, &report->driver.reason, "cannot probe: %s%s%s",
                      probe->helper ? probe->helper : "", probe->helper ? ": " : "",
                      strerror(errno));
    } else if (child.received < sizeof(*reports) || !is_sound(&reports[0], false)) {
        blame(&report->driver, &child);
    } else if (child.received < sizeof(reports) || !is_sound(&reports[1], true)) {
        *report = reports[0];
        blame(&report->processor, &child);
    } else {
        *report = reports[1];
    }
}

void probe_run(ProbeReport *report, const Probe *probe, const Backend *backend, const Host *host)
{
    *report = (ProbeReport){.index = -1};
    if (probe->timeout > 0) {
        probe_in_child(report, probe, backend, host);
    } else {
        try_driver(report, probe, backend, *host);
        try_processor(report, probe, backend, *host);
    }
}
