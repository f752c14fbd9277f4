/* Hands passes to the pool, each after those whose resources it shares. */
#include <string.h>

#include "backends/cpu/engine.h"

/* A bit for each copy of a resource. Copies may share one, which only costs a needless wait. */
typedef struct Use {
    ResourceId id;
    bool writes;
    uint64_t copies;
} Use;

typedef struct Queued {
    _Alignas(CACHE_LINE) unsigned char room[WORK_ROOM];
    _Alignas(CACHE_LINE) NoiseTable noise;
    Ticket ticket;
    Work work;
    Use uses[2 * MAX_PASS_USES];
    StageJob job;
    int use_count;
} Queued;

void cpu_queue_carve(CpuEngine *engine, int lag)
{
    engine->queue_size = CPU_WORKS * (lag + 1) / (MOST_LAG + 1);
    engine->queue = region_take(&engine->region, engine->queue_size * sizeof(Queued));
}

static uint64_t copy_bit(const CpuEngine *engine, ResourceId id, const Picture *picture)
{
    return UINT64_C(1) << cpu_copy_of(engine, id, picture) % 64;
}

static void list_uses(Queued *queued, const CpuEngine *engine, const ResourceId *ids, bool writes)
{
    const StageJob *job = &queued->job;
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
        if (!ids[kind])
            continue;
        Use *use = &queued->uses[queued->use_count++];
        *use = (Use){ids[kind], writes, 0};
        /* Of two pictures, the second gets the matches; of a span, the first gets the samples. */
        const int first = kind == RESOURCE_MATCHES, end = kind == RESOURCE_SAMPLES ? 1 : job->count;
        for (int t = first; t < end; t++)
            use->copies |= copy_bit(engine, ids[kind], job->pictures[t]);
    }
}

static bool conflicts(const Queued *earlier, const Use *wanted)
{
    for (const Use *use = earlier->uses; use < earlier->uses + earlier->use_count; use++)
        if (use->id == wanted->id && use->copies & wanted->copies &&
            (use->writes || wanted->writes))
            return true;
    return false;
}

Ticket cpu_queue_pass(CpuEngine *engine, const StageJob *job, const Pass *pass, CpuPass *describe)
{
    Queued *queued = &engine->queue[engine->queued++ % engine->queue_size];
    pool_wait(engine->pool, &queued->ticket, 1);
    queued->job = *job;
    queued->work = (Work){engine, &queued->job, pass, .room = queued->room};
    if (job->noise)
        queued->work.noise = memcpy(&queued->noise, &job->noise[pass->index], sizeof(NoiseTable));
    describe(&queued->work);

    queued->use_count = 0;
    list_uses(queued, engine, pass->reads, false);
    list_uses(queued, engine, pass->writes, true);
    Ticket after[CPU_WORKS];
    Batch batch = queued->work.batch;
    batch.after = after;
    for (const Queued *other = engine->queue; other < engine->queue + engine->queue_size; other++) {
        bool waits = false;
        for (int i = 0; other != queued && !waits && i < queued->use_count; i++)
            waits = conflicts(other, &queued->uses[i]);
        after[batch.after_count] = other->ticket;
        batch.after_count += waits;
    }
    return queued->ticket = pool_submit(engine->pool, &batch);
}

void cpu_queue_wait(const CpuEngine *engine, const Picture *picture, ResourceKind kind)
{
    Ticket tickets[CPU_WORKS];
    int count = 0;
    for (const Queued *queued = engine->queue; queued < engine->queue + engine->queue_size;
         queued++) {
        bool waits = !picture;
        for (int t = 0; kind == RESOURCE_PLANE && t < queued->job.count; t++)
            waits |= queued->job.pictures[t] == picture;
        for (const Use *use = queued->uses; !waits && use < queued->uses + queued->use_count; use++)
            waits = engine->plan->graph.resources[use->id].kind == kind &&
                    use->copies & copy_bit(engine, use->id, picture);
        tickets[count] = queued->ticket;
        count += waits;
    }
    pool_wait(engine->pool, tickets, count);
}
