#include "backends/registry.h"

#include <pthread.h>
#include <string.h>
#include <strings.h>

#include "base/common.h"

static const Backend *const registry[MAX_BACKENDS] = {&backend_cuda, &backend_rocm, &backend_vulkan,
                                                      &backend_cpu};

typedef struct Findings {
    ProcessorList list;
    Verdict driver;
    Verdict processors[MAX_PROCESSORS];
    char jobs[MAX_PROCESSORS][PROBE_JOB_SIZE]; /* on which those were reached */
    bool skip_logged;
} Findings;

static const Verdict left_out = {HEALTH_UNAVAILABLE, {"it was left out of this build"}};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* of the next two */
static Findings findings[MAX_BACKENDS];
static bool driver_loaded; /* it may have threads, and a forked child would find it half alive */

static const Backend *find(const char *name, size_t length)
{
    for (int i = 0; i < COUNT_OF(registry); i++)
        if (strlen(registry[i]->name) == length && !strncasecmp(registry[i]->name, name, length))
            return registry[i];
    return NULL;
}

const Backend *backends_find(const char *name)
{
    return find(name, strlen(name));
}

bool backends_include(const BackendList *list, const Backend *backend)
{
    for (int i = 0; i < list->count; i++)
        if (list->backends[i] == backend)
            return true;
    return false;
}

BackendList backends_after(const BackendList *list, const Backend *backend)
{
    BackendList later = {.named = list->named};
    bool passed = false;
    for (int i = 0; i < list->count; i++) {
        if (passed && list->backends[i]->list)
            later.backends[later.count++] = list->backends[i];
        passed |= list->backends[i] == backend;
    }
    return later;
}

Error backends_parse(BackendList *list, const char *names)
{
    if (!names || !strcasecmp(names, "auto")) {
        *list = (BackendList){.count = COUNT_OF(registry)};
        memcpy(list->backends, registry, sizeof(registry));
        return OK;
    }
    *list = (BackendList){.named = true};
    do {
        const size_t length = strcspn(names, ",");
        const Backend *backend = find(names, length);
        if (!backend)
            return ERROR_ARGUMENT;
        if (!backends_include(list, backend))
            list->backends[list->count++] = backend;
        names += length;
    } while (*names++);
    return OK;
}

static Findings *findings_of(const Backend *backend)
{
    int i = 0;
    while (i < MAX_BACKENDS - 1 && registry[i] != backend)
        i++;
    return &findings[i];
}

static bool can_probe(const Probe *probe)
{
    return !driver_loaded || probe->timeout == 0 || probe->helper;
}

static void investigate(Findings *known, const Backend *backend, const Probe *probe,
                        const Host *host)
{
    ProbeReport report = {.index = -1};
    if (!can_probe(probe))
        report.driver = (Verdict){HEALTH_UNAVAILABLE, {"cannot probe once a driver is loaded"}};
    else
        probe_run(&report, probe, backend, host);
    driver_loaded |= probe->timeout == 0;
    if (report.index >= 0)
        memcpy(known->jobs[report.index], probe->job, sizeof(probe->job));

    if (known->driver.health == HEALTH_UNKNOWN) {
        known->driver = report.driver;
        known->list = report.list;
        if (report.index >= 0)
            known->processors[report.index] = report.processor;
    } else if (report.index == probe->index) {
        known->processors[probe->index] = report.processor;
    } else {
        known->processors[probe->index] = report.driver.health == HEALTH_GOOD
                                              ? (Verdict){HEALTH_FAULTY, {"it has disappeared"}}
                                              : report.driver;
    }
}

static bool passes(Findings *known, const Backend *backend, const Probe *probe, const Host *host)
{
    const Verdict *verdict = &known->processors[probe->index];
    if (verdict->health == HEALTH_UNKNOWN || (verdict->health == HEALTH_GOOD && can_probe(probe) &&
                                              strcmp(known->jobs[probe->index], probe->job) != 0))
        investigate(known, backend, probe, host);
    if (verdict->health != HEALTH_GOOD)
        error_because(ERROR_DEVICE, host->reason, "%s: %s",
                      known->list.processors[probe->index].name, verdict->reason.text);
    return verdict->health == HEALTH_GOOD;
}

/* Returns the index of a processor that has passed its probe, or a negative number. */
static int find_processor(const Backend *backend, Probe probe, const Host *host)
{
    Findings *known = findings_of(backend);
    if (known->driver.health == HEALTH_UNKNOWN)
        investigate(known, backend, &probe, host);
    if (known->driver.health != HEALTH_GOOD)
        return error_because(ERROR_DEVICE, host->reason, "%s", known->driver.reason.text);

    /* Where any will do, one that fails makes room for the next best. */
    ProcessorList left = known->list;
    Probe tried = probe;
    tried.index = probe_pick(&probe, &left, host->reason);
    while (tried.index >= 0 && !passes(known, backend, &tried, host)) {
        left.processors[tried.index].unusable = *host->reason;
        if ((tried.index = probe_pick(&probe, &left, &(Reason){""})) >= 0)
            log_line(&host->log, LOG_NOTICE, "%s device skipped: %s", backend->name,
                     host->reason->text);
    }
    return tried.index;
}

static Error open_backend(Choice *choice, const Backend *backend, Probe probe, const Host *host)
{
    if (!backend->list)
        return error_because(ERROR_UNSUPPORTED, host->reason, "%s", left_out.reason.text);
    host->reason->text[0] = '\0';
    probe.index = backend == &backend_cpu ? 0 : find_processor(backend, probe, host);
    if (probe.index < 0)
        return ERROR_DEVICE;

    ProcessorList list;
    driver_loaded |= backend != &backend_cpu;
    const Error error = backend->list(backend, &list, host);
    if (error)
        return error;
    if (probe_pick(&probe, &list, host->reason) < 0)
        return ERROR_DEVICE;
    *choice = (Choice){.index = probe.index, .info = list.processors[probe.index]};
    return backend->open(backend, &choice->processor, host, probe.index);
}

static void log_skip(const Backend *backend, Error error, const Host *host)
{
    Findings *known = findings_of(backend);
    log_line(&host->log, known->skip_logged ? LOG_DEBUG : LOG_NOTICE, "%s skipped: %s",
             backend->name, host->reason->text[0] ? host->reason->text : error_string(error));
    known->skip_logged = true;
}

Error backends_open(Choice *choice, const BackendList *list, const Probe *probe, const Host *host)
{
    Error error = ERROR_NO_BACKEND;
    pthread_mutex_lock(&lock);
    for (int i = 0; error && i < list->count; i++) {
        const Backend *backend = list->backends[i];
        if (!backend->list && !list->named)
            continue;
        error = open_backend(choice, backend, *probe, host);
        if (error)
            log_skip(backend, error, host);
    }
    pthread_mutex_unlock(&lock);
    host->reason->text[0] = '\0';
    if (error)
        *choice = (Choice){0};
    return error ? ERROR_NO_BACKEND : OK;
}

/* Processors that were not asked for stay of unknown health. */
static void survey_backend(Findings *result, const Backend *backend, Probe probe, const Host *host)
{
    if (!backend->list) {
        *result = (Findings){.driver = left_out};
        return;
    }
    if (backend == &backend_cpu) {
        *result = (Findings){.driver.health = HEALTH_GOOD, .processors[0].health = HEALTH_GOOD};
        (void)backend->list(backend, &result->list, host); /* it needs nothing that can fail */
        return;
    }

    pthread_mutex_lock(&lock);
    const Findings *known = findings_of(backend);
    const int wanted = probe.index;
    probe.software = true;
    probe.index = imax(wanted, 0);
    find_processor(backend, probe, host);
    while (wanted == ANY_PROCESSOR && ++probe.index < known->list.count)
        find_processor(backend, probe, host);
    *result = *known;
    pthread_mutex_unlock(&lock);

    for (int i = 0; i < result->list.count; i++) {
        const Reason *unusable = &result->list.processors[i].unusable;
        if (wanted != ANY_PROCESSOR && wanted != i)
            result->processors[i].health = HEALTH_UNKNOWN;
        else if (unusable->text[0])
            result->processors[i] = (Verdict){HEALTH_UNAVAILABLE, *unusable};
    }
    if (result->driver.health == HEALTH_GOOD && imax(wanted, 0) >= result->list.count)
        result->driver = (Verdict){HEALTH_UNAVAILABLE, *host->reason};
}

void backends_survey(const BackendList *list, const Probe *probe, const Host *host,
                     BackendVisitor *visit, void *context)
{
    Findings results[MAX_BACKENDS];
    for (int b = 0; b < list->count; b++)
        survey_backend(&results[b], list->backends[b], *probe, host);

    for (int b = 0; b < list->count; b++) {
        const Findings *result = &results[b];
        if (result->driver.health != HEALTH_GOOD)
            visit(context, list->backends[b], -1, NULL, &result->driver);
        for (int i = 0; i < result->list.count; i++)
            if (result->processors[i].health != HEALTH_UNKNOWN)
                visit(context, list->backends[b], i, &result->list.processors[i],
                      &result->processors[i]);
    }
}
