#include "src/denoise/stream/understudy.h"

#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "src/denoise/plan/planner.h"

#define BANDS 8 /* in which threads share a copy */

/* A picture has three stages, each with a job and a wait. In a round it has up to four visits and
 * is resolved. */
#define CALLS_PER_PICTURE(rounds) (6 + 5 * (rounds))

typedef struct Kept {
    Surface planes[MAX_PLANES];
    NoiseTable *noise; /* by round, stage and plane, for the jobs whose anchor it is */
} Kept;

/* A job, or a wait for the job's stage and its first picture. */
typedef struct Call {
    StageJob job;
    bool waits;
    int64_t sequence; /* of the oldest picture that it depends on */
    int sample_slot;
} Call;

typedef struct UnderstudiedEngine {
    Engine base;
    const Understudied *processor;
    const Plan *plan;
    Pool *pool;
    Region region;
    Engine *lead;       /* the host goes on using its pictures, even once it is lost */
    Engine *understudy; /* NULL until then */
    Plan own_plan;      /* the understudy's */

    bool *fetched; /* by picture: the host has its result */
    Kept *kept;    /* a ring, by sequence */
    Call *calls;   /* another */
    int kept_count, call_count;
    int64_t ingested, called;
} UnderstudiedEngine;

typedef struct PlaneCopy {
    const Surface *to, *from;
} PlaneCopy;

static void copy_band(void *context, int task)
{
    const PlaneCopy *copy = context;
    const Surface *to = &copy->to[task / BANDS], *from = &copy->from[task / BANDS];
    for (int y = to->height * (task % BANDS) / BANDS; y < to->height * (task % BANDS + 1) / BANDS;
         y++)
        memcpy(surface_at(to, 0, y), surface_at(from, 0, y),
               (size_t)to->width * element_size(to->element));
}

static void copy_planes(const UnderstudiedEngine *engine, const Surface *to, const Surface *from)
{
    pool_run(engine->pool, engine->plan->planes * BANDS, copy_band, &(PlaneCopy){to, from});
}

static Picture *picture_at(Engine *base, int index)
{
    Engine *lead = ((UnderstudiedEngine *)base)->lead;
    return lead->backend->picture(lead, index);
}

static int index_of(UnderstudiedEngine *engine, const Picture *picture)
{
    int index = 0;
    while (picture_at(&engine->base, index) != picture)
        index++;
    return index;
}

static Picture *double_of(UnderstudiedEngine *engine, const Picture *picture)
{
    return engine->understudy->backend->picture(engine->understudy, index_of(engine, picture));
}

static Kept *kept_at(const UnderstudiedEngine *engine, int64_t sequence)
{
    return &engine->kept[sequence % engine->kept_count];
}

static const Call *record(UnderstudiedEngine *engine, const StageJob *job, bool waits)
{
    const Picture *first = job->pictures[0];
    Call *call = &engine->calls[engine->called++ % engine->call_count];
    *call = (Call){*job, waits, first->sequence - (waits && job->stage == STAGE_MOTION),
                   first->sample_slot};
    if (job->stage == STAGE_INGEST) {
        copy_planes(engine, kept_at(engine, first->sequence)->planes, first->planes);
        engine->fetched[index_of(engine, first)] = false;
        engine->ingested = first->sequence + 1;
    }
    if (job->noise) {
        const int planes = engine->plan->planes;
        const int set = 2 * job->round + (job->stage == STAGE_RESOLVE);
        NoiseTable *tables = kept_at(engine, first->sequence + job->anchor)->noise;
        call->job.noise = memcpy(&tables[set * planes], job->noise, planes * sizeof(NoiseTable));
    }
    return call;
}

static Error perform(Engine *engine, const StageJob *job, bool waits)
{
    return waits ? engine->backend->wait(engine, job->pictures[0], job->stage)
                 : engine->backend->run(engine, job);
}

static Error replay(UnderstudiedEngine *engine, const Call *call)
{
    StageJob job = call->job;
    for (int t = 0; t < job.count; t++)
        job.pictures[t] = double_of(engine, job.pictures[t]);
    Picture *first = job.pictures[0];
    if (job.stage == STAGE_INGEST) {
        first->sequence = call->sequence;
        copy_planes(engine, first->planes, kept_at(engine, call->sequence)->planes);
    }
    if (job.stage == STAGE_MEASURE && !call->waits)
        first->sample_slot = call->sample_slot;
    return perform(engine->understudy, &job, call->waits);
}

/* The oldest pictures come out wrong for want of their neighbours, but have been fetched. */
static Error take_over(UnderstudiedEngine *engine)
{
    const Understudied *processor = engine->processor;
    Processor *understudy = processor->find(processor->opaque);
    if (!understudy)
        return ERROR_DEVICE;
    understudy->lag = imax(understudy->lag, processor->base.lag);
    engine->own_plan = *engine->plan;
    plan_lower(&engine->own_plan, understudy->backend->api);
    Error error = understudy->backend->compile(&engine->understudy, understudy, &engine->own_plan);

    const int64_t oldest = engine->called - engine->call_count;
    for (int64_t i = oldest < 0 ? 0 : oldest; !error && i < engine->called; i++) {
        const Call *call = &engine->calls[i % engine->call_count];
        if (call->sequence >= engine->ingested - engine->kept_count)
            error = replay(engine, call);
    }
    return error;
}

static Error call(UnderstudiedEngine *engine, const StageJob *job, bool waits)
{
    const Call *recorded = record(engine, job, waits);
    if (engine->understudy)
        return replay(engine, recorded);
    const Error error = perform(engine->lead, job, waits);
    return error == ERROR_DEVICE ? take_over(engine) : error;
}

static Error run(Engine *base, const StageJob *job)
{
    return call((UnderstudiedEngine *)base, job, false);
}

static Error wait_for(Engine *base, Picture *picture, Stage stage)
{
    UnderstudiedEngine *engine = (UnderstudiedEngine *)base;
    bool *fetched = &engine->fetched[index_of(engine, picture)];
    if (stage == STAGE_RESOLVE && *fetched)
        return OK;
    const Error error = call(engine, &(StageJob){stage, .count = 1, .pictures = {picture}}, true);
    *fetched |= !error && stage == STAGE_RESOLVE;
    if (error || !engine->understudy)
        return error;

    const Picture *result = double_of(engine, picture);
    if (stage == STAGE_MOTION)
        picture->matches = result->matches;
    else if (stage == STAGE_MEASURE)
        memcpy(picture->samples, result->samples, sizeof(picture->samples));
    else
        copy_planes(engine, picture->planes, result->planes);
    return OK;
}

static Error read_vectors(Engine *base, Picture *picture, int direction, Vector *vectors)
{
    UnderstudiedEngine *engine = (UnderstudiedEngine *)base;
    if (!engine->understudy) {
        Error error =
            engine->lead->backend->read_vectors(engine->lead, picture, direction, vectors);
        if (error != ERROR_DEVICE || (error = take_over(engine)))
            return error;
    }
    return engine->understudy->backend->read_vectors(engine->understudy, double_of(engine, picture),
                                                     direction, vectors);
}

static Error restart(Engine *base)
{
    UnderstudiedEngine *engine = (UnderstudiedEngine *)base;
    engine->ingested = engine->called = 0;
    if (engine->understudy)
        return engine->understudy->backend->restart(engine->understudy);
    const Error error = engine->lead->backend->restart(engine->lead);
    return error == ERROR_DEVICE ? take_over(engine) : error;
}

static void release(Engine *base)
{
    UnderstudiedEngine *engine = (UnderstudiedEngine *)base;
    if (engine->understudy)
        engine->understudy->backend->release(engine->understudy);
    if (engine->lead)
        engine->lead->backend->release(engine->lead);
    region_free(&engine->region);
    free(engine);
}

static void carve(UnderstudiedEngine *engine)
{
    const Plan *plan = engine->plan;
    Region *region = &engine->region;
    engine->fetched = region_take(region, plan->pictures * sizeof(bool));
    engine->calls = region_take(region, engine->call_count * sizeof(Call));
    engine->kept = region_take(region, engine->kept_count * sizeof(Kept));
    for (int i = 0; i < engine->kept_count; i++) {
        Kept kept = {.noise = region_take(region, sizeof(NoiseTable) * 2 * plan->round_count *
                                                      plan->planes)};
        for (int p = 0; p < plan->planes; p++)
            kept.planes[p] = surface_take(region, sample_element(plan->shapes[p].depth),
                                          plan->shapes[p].width, plan->shapes[p].height, 0);
        if (engine->kept)
            engine->kept[i] = kept;
    }
}

static Error compile(Engine **result, Processor *base, const Plan *plan)
{
    const Understudied *processor = (Understudied *)base;
    UnderstudiedEngine *engine = calloc(1, sizeof(*engine));
    if (!engine)
        return ERROR_MEMORY;
    engine->base.backend = base->backend;
    engine->processor = processor;
    engine->plan = plan;
    engine->pool = base->host->pool;
    /* A result depends on the pictures up to a span before it, in every round. */
    engine->kept_count = plan->window + 1;
    for (int round = 0; round < plan->round_count; round++)
        engine->kept_count += plan->rounds[round].length;
    engine->call_count =
        (engine->kept_count + plan->pictures) * CALLS_PER_PICTURE(plan->round_count);

    carve(engine);
    Error error;
    if ((error = processor->lead->backend->compile(&engine->lead, processor->lead, plan)) ||
        (error = region_commit(&engine->region))) {
        release(&engine->base);
        return error;
    }
    carve(engine);
    *result = &engine->base;
    return OK;
}

void understudied_init(Understudied *processor, Processor *lead, FindUnderstudy *find, void *opaque)
{
    *processor = (Understudied){
        .base = {&processor->backend, lead->host, lead->lag},
        .backend = {.name = lead->backend->name,
                    .api = lead->backend->api,
                    .compile = compile,
                    .release = release,
                    .restart = restart,
                    .picture = picture_at,
                    .run = run,
                    .wait = wait_for,
                    .read_vectors = read_vectors},
        .lead = lead,
        .find = find,
        .opaque = opaque,
    };
}
