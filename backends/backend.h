/* The stage interface. A stage names a whole-frame result; how it gets there is its own affair. */
#ifndef BACKENDS_BACKEND_H
#define BACKENDS_BACKEND_H

#include <stdint.h>

#include "backends/plan.h"
#include "base/error.h"
#include "base/log.h"
#include "base/pool.h"
#include "kernels/surface.h"

/* The host's view of one distinct picture. An engine owns Plan.pictures of them. */
typedef struct Picture {
    Surface planes[MAX_PLANES];
    int64_t sequence; /* set before it is ingested; counts the pictures ingested before it */

    /* Results, from Backend.wait() until their stage has run Backend.lag + 1 more times. */
    const CellMatch *matches;
    const NoiseSample *samples[MAX_PLANES];
} Picture;

typedef struct Job {
    Stage stage;
    int count;
    Picture *pictures[TUBE_MAX];
    Grid grids[MAX_PLANES];  /* to measure and to filter */
    const NoiseTable *noise; /* to filter, by plane; read only during the call */
} Job;

typedef struct Backend Backend;

/* An opened back end. Back ends extend this and Engine by making them a first member. */
typedef struct Processor {
    const Backend *backend;
    char name[128];
} Processor;

/* A plan, compiled for one processor. */
typedef struct Engine {
    const Backend *backend;
} Engine;

/* What the host lends a back end. It outlives the processor. */
typedef struct Host {
    Log log;
    Pool *pool;
    int threads;
    unsigned cpu_features;
} Host;

struct Backend {
    const char *name;
    int lag; /* how many pictures' work to queue behind a result before waiting for it */

    Error (*open)(Processor **processor, const Host *host);
    void (*close)(Processor *processor);

    /* Takes all the memory that the stages need. The plan outlives the engine. */
    Error (*compile)(Engine **engine, Processor *processor, const Plan *plan);
    void (*release)(Engine *engine);
    Picture *(*picture)(Engine *engine, int index);

    /* Jobs take effect in order, but perhaps after the call. */
    Error (*run)(Engine *engine, const Job *job);
    /* Until the picture's last job of this stage is done, and the host may read what it wrote. */
    Error (*wait)(Engine *engine, Picture *picture, Stage stage);
};

extern const Backend backend_cpu;

#endif
