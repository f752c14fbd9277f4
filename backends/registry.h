#ifndef BACKENDS_REGISTRY_H
#define BACKENDS_REGISTRY_H

#include "backends/backend.h"

#define MAX_BACKENDS 4

typedef struct BackendList {
    int count;
    const Backend *backends[MAX_BACKENDS];
} BackendList;

/* Names split by commas; NULL or "auto" stands for all, best first. */
Error backends_parse(BackendList *list, const char *names);

/* Opens the first that starts. */
Error backends_open(Processor **processor, const BackendList *list, const Host *host);

#endif
