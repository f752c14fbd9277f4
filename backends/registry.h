/* Chooses among the back ends. What a probe finds is remembered for the life of the process. */
#ifndef BACKENDS_REGISTRY_H
#define BACKENDS_REGISTRY_H

#include "backends/probe.h"

#define MAX_BACKENDS 4

typedef struct BackendList {
    int count;
    const Backend *backends[MAX_BACKENDS];
    bool named; /* as opposed to "auto" */
} BackendList;

/* Names split by commas; NULL or "auto" stands for all, best first. */
Error backends_parse(BackendList *list, const char *names);

/* NULL if there is none of this name. */
const Backend *backends_find(const char *name);

bool backends_include(const BackendList *list, const Backend *backend);

/* Those that are built and come later in the list. */
BackendList backends_after(const BackendList *list, const Backend *backend);

/* A processor with its description. */
typedef struct Choice {
    Processor *processor;
    int index;
    ProcessorInfo info;
} Choice;

/* Opens the first that starts, and logs why the ones before it did not. The CPU needs no probe,
 * and has one processor, which it opens whatever the index. */
Error backends_open(Choice *choice, const BackendList *list, const Probe *probe, const Host *host);

/* `info` is NULL, and `index` negative, for a back end that has no processor to show. */
typedef void BackendVisitor(void *context, const Backend *backend, int index,
                            const ProcessorInfo *info, const Verdict *verdict);

/* Probes every processor, or those with the probe's index, and only then visits them. */
void backends_survey(const BackendList *list, const Probe *probe, const Host *host,
                     BackendVisitor *visit, void *context);

#endif
