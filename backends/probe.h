/* Finds out whether a driver works, in a process that it may crash or hang. */
#ifndef BACKENDS_PROBE_H
#define BACKENDS_PROBE_H

#include "backends/backend.h"

#define ANY_PROCESSOR (-1)

/* Runs a job with a known answer. An error comes with its reason in the processor's host. */
typedef Error ProbeCheck(Processor *processor, const char *job);

#define PROBE_JOB_SIZE 32

typedef struct Probe {
    int index;     /* of the processor wanted, or ANY_PROCESSOR for the best */
    bool software; /* whether a software device will do */
    ProbeCheck *check;
    double timeout;           /* in seconds; 0 to probe in this process, unprotected */
    const char *helper;       /* a program that calls probe_main(); NULL to fork */
    char job[PROBE_JOB_SIZE]; /* text, which only the check understands */
} Probe;

typedef enum Health {
    HEALTH_UNKNOWN,
    HEALTH_GOOD,
    HEALTH_UNAVAILABLE, /* missing, or lacking what the kernels need */
    HEALTH_FAULTY,      /* it should have worked */
} Health;

typedef struct Verdict {
    Health health;
    Reason reason;
} Verdict;

/* Plain data, since it passes through a pipe. */
typedef struct ProbeReport {
    Verdict driver;
    ProcessorList list; /* empty unless the driver is good */
    int index;          /* of the processor tried; negative if none fits */
    Verdict processor;
} ProbeReport;

/* The index of the processor that the probe asks for, or a negative number and the reason. */
int probe_pick(const Probe *probe, const ProcessorList *list, Reason *reason);

/* Judges the driver, and then the processor that it picks. A process that forks for this
 * must have one thread, and must not have loaded a driver. */
void probe_run(ProbeReport *report, const Probe *probe, const Backend *backend, const Host *host);

/* The helper's part. It returns only if it was not started by this version's probe_run(). */
int probe_main(int argc, char **argv, const Backend *(*find)(const char *name), ProbeCheck *check);

#endif
