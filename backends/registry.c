#include "backends/registry.h"

#include <string.h>

#include "base/common.h"

static const Backend *const registry[] = {&backend_cpu};

static const Backend *find(const char *name, size_t length)
{
    for (int i = 0; i < COUNT_OF(registry); i++)
        if (strlen(registry[i]->name) == length && !strncmp(registry[i]->name, name, length))
            return registry[i];
    return NULL;
}

static void append_once(BackendList *list, const Backend *backend)
{
    for (int i = 0; i < list->count; i++)
        if (list->backends[i] == backend)
            return;
    list->backends[list->count++] = backend;
}

Error backends_parse(BackendList *list, const char *names)
{
    list->count = 0;
    if (!names || !strcmp(names, "auto")) {
        for (int i = 0; i < COUNT_OF(registry); i++)
            append_once(list, registry[i]);
        return OK;
    }
    do {
        const size_t length = strcspn(names, ",");
        const Backend *backend = find(names, length);
        if (!backend)
            return ERROR_ARGUMENT;
        append_once(list, backend);
        names += length;
    } while (*names++);
    return OK;
}

Error backends_open(Processor **processor, const BackendList *list, const Host *host)
{
    for (int i = 0; i < list->count; i++) {
        const Backend *backend = list->backends[i];
        const Error error = backend->open(backend, processor, host, 0);
        if (!error)
            return OK;
        log_line(&host->log, LOG_NOTICE, "%s skipped: %s", backend->name, error_string(error));
    }
    return ERROR_NO_BACKEND;
}
