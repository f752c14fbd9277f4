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
    int sample_slot;  /* set before it is measured; from 0 to Processor.lag */

    /* Results, from Backend.wait() until Processor.lag + 1 more pictures have their motion, and
     * until the slot is used again. */
    const CellMatch *matches;
    const NoiseSample *samples[MAX_PLANES];
} Picture;

/* Where cells without detail go, from one picture to the next. */
typedef struct Camera {
    bool known;
    Vector motion;
} Camera;

typedef struct StageJob {
    Stage stage;
    int round;         /* to filter and to resolve */
    bool skips_coarse; /* for the same two */
    int count;
    Picture *pictures[SPAN_MAX];
    Camera camera;                     /* for motion */
    Grid grids[MAX_PLANES][MAX_GRIDS]; /* one to measure, or the recipe's to filter */
    int crowding;                      /* to filter; see round_weight_limit() */
    /* By plane: for the span's length to filter, and for stills to resolve. */
    const NoiseTable *noise;
    int amounts[MAX_PLANES]; /* of its noise that the last step takes from each plane */
    /* For non-local means: which of the pictures is filtered, and how, by plane. Otherwise 0. */
    int anchor;
    NlmeansWeights nlmeans_weights[MAX_PLANES];
} StageJob;

static inline bool job_has_plane(const StageJob *job, const Plan *plan, int plane)
{
    return !job->skips_coarse || plane < plan->frame_planes;
}

static inline bool job_has_pass(const StageJob *job, const Plan *plan, const Pass *pass)
{
    return pass->stage == job->stage && pass->round == job->round &&
           job_has_plane(job, plan, pass->index);
}

typedef struct Backend Backend;

#define MAX_PROCESSORS 16

/* Plain data, so that a probe can pass it through a pipe. */
typedef struct ProcessorInfo {
    char name[128];
    uint64_t memory; /* in bytes; 0 if it has none of its own */
    bool software;   /* a GPU API that runs on the CPU */
    bool integrated;
    Reason unusable; /* empty if it has what the kernels need */
} ProcessorInfo;

typedef struct ProcessorList {
    int count;
    ProcessorInfo processors[MAX_PROCESSORS];
} ProcessorList;

/* What the host lends a back end. It outlives the processor. */
typedef struct Host {
    Log log;
    Reason *reason; /* of the last failure */
    Pool *pool;     /* needed from compile() on */
    int threads;
    unsigned cpu_features;
    const char *cache_folder; /* for compiled kernels; may not exist yet; NULL for none */
} Host;

#define MOST_LAG 3

/* An opened back end. Back ends extend this and Engine by making them a first member. */
typedef struct Processor {
    const Backend *backend;
    const Host *host;
    int lag; /* how many pictures' work to queue behind a result before waiting for it */
} Processor;

/* A plan, compiled for one processor. */
typedef struct Engine {
    const Backend *backend;
    /* If the caller sets this, run() waits for every pass and adds its time, by pass. */
    double *seconds;
} Engine;

struct Backend {
    const char *name;
    const struct DeviceApi *api; /* of a GPU; such back ends load a driver, and need probing */

    /* An error, with its reason, if there is no driver or no processor at all. */
    Error (*list)(const Backend *backend, ProcessorList *list, const Host *host);
    /* `index` is that of a usable entry of the list. */
    Error (*open)(const Backend *backend, Processor **processor, const Host *host, int index);
    void (*close)(Processor *processor);

    /* Takes all the memory that the stages need. The plan outlives the engine. */
    Error (*compile)(Engine **engine, Processor *processor, const Plan *plan);
    void (*release)(Engine *engine);
    /* Waits for all its jobs, and leaves it as if it had run none. */
    Error (*restart)(Engine *engine);
    Picture *(*picture)(Engine *engine, int index);

    /* Jobs take effect in order, but perhaps after the call. */
    Error (*run)(Engine *engine, const StageJob *job);
    /* Until the picture's last job of this stage is done, and the host may read what it wrote. */
    Error (*wait)(Engine *engine, Picture *picture, Stage stage);

    /* Waits for the vectors of a picture's cells in one direction, to compare back ends by. */
    Error (*read_vectors)(Engine *engine, Picture *picture, int direction, Vector *vectors);
};

/* A GPU back end that was left out of the build has only its name. */
extern const Backend backend_cuda, backend_rocm, backend_vulkan, backend_cpu;

#endif
