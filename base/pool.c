#include "base/pool.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/common.h"
#include "base/processors.h"

/* Batches follow each other closely, and waking many sleepers takes longer than this. */
#define SPIN_SECONDS 50e-6

enum {
    SLOTS = 512,
    WORD_BITS = 64,
};

typedef struct Slot {
    PoolJob *job;
    void *context;
    int count, taken, unfinished;
    int blockers;                          /* batches that it still waits for */
    uint64_t followers[SLOTS / WORD_BITS]; /* a bit for each slot that waits for this one */
    bool pending;
    float *seconds; /* for its jobs, if it is logged */
} Slot;

struct Pool {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    atomic_uint changes; /* for those that spin */
    bool spins;          /* unless that would keep a thread with work from a processor */
    bool closing;

    Slot slots[SLOTS];   /* a ring, by ticket */
    Ticket oldest, next; /* all before the first are done */
    Ticket urgent;

    TaskLog *log;
    double returned; /* when the caller last got back to its own work */

    int workers;
    pthread_t threads[];
};

/* All of these hold the lock. */

static Slot *slot_of(Pool *pool, Ticket ticket)
{
    return &pool->slots[ticket % SLOTS];
}

static bool is_done(Pool *pool, Ticket ticket)
{
    return ticket < pool->oldest || !slot_of(pool, ticket)->pending;
}

static bool has_job(const Slot *slot)
{
    return !slot->blockers && slot->taken < slot->count;
}

static void tell_of_change(Pool *pool)
{
    pool->changes++;
    pthread_cond_broadcast(&pool->changed);
}

static void await_change(Pool *pool)
{
    const unsigned seen = pool->changes;
    if (pool->spins) {
        pthread_mutex_unlock(&pool->lock);
        const double deadline = clock_seconds() + SPIN_SECONDS;
        while (pool->changes == seen && clock_seconds() < deadline)
            continue;
        pthread_mutex_lock(&pool->lock);
    }
    while (pool->changes == seen)
        pthread_cond_wait(&pool->changed, &pool->lock);
}

static void finish(Pool *pool, Slot *slot)
{
    slot->pending = false;
    for (int word = 0; word < COUNT_OF(slot->followers); word++)
        for (uint64_t bits = slot->followers[word]; bits; bits &= bits - 1)
            pool->slots[word * WORD_BITS + __builtin_ctzll(bits)].blockers--;
    while (pool->oldest < pool->next && !slot_of(pool, pool->oldest)->pending)
        pool->oldest++;
    tell_of_change(pool);
}

static void run_job(Pool *pool, Slot *slot)
{
    const int index = slot->taken++;
    pthread_mutex_unlock(&pool->lock);
    const double start = slot->seconds ? clock_seconds() : 0;
    slot->job(slot->context, index);
    if (slot->seconds)
        slot->seconds[index] = (float)(clock_seconds() - start);
    pthread_mutex_lock(&pool->lock);
    if (!--slot->unfinished)
        finish(pool, slot);
}

static Slot *next_with_job(Pool *pool)
{
    if (pool->urgent && has_job(slot_of(pool, pool->urgent)))
        return slot_of(pool, pool->urgent);
    for (Ticket ticket = pool->oldest; ticket < pool->next; ticket++)
        if (has_job(slot_of(pool, ticket)))
            return slot_of(pool, ticket);
    return NULL;
}

/* The caller takes no other job while it waits for urgent ones, since that would hold it up. */
static void work_or_wait(Pool *pool, bool is_caller)
{
    Slot *slot = next_with_job(pool);
    if (slot && (!is_caller || !pool->urgent || slot == slot_of(pool, pool->urgent)))
        run_job(pool, slot);
    else
        await_change(pool);
}

static void work_until_done(Pool *pool, Ticket ticket)
{
    while (!is_done(pool, ticket))
        work_or_wait(pool, true);
}

static Ticket add(Pool *pool, const Batch *batch, bool awaited)
{
    const Ticket ticket = pool->next;
    float *seconds = NULL;
    if (pool->log)
        seconds = task_log_add(pool->log, &(LoggedBatch){ticket, batch->count, batch->after,
                                                         batch->after_count, awaited,
                                                         clock_seconds() - pool->returned});
    work_until_done(pool, ticket - SLOTS);
    pool->next++;
    Slot *slot = slot_of(pool, ticket);
    *slot = (Slot){batch->job,
                   batch->context,
                   batch->count,
                   .unfinished = batch->count,
                   .pending = batch->count > 0,
                   .seconds = seconds};
    if (!slot->pending) {
        finish(pool, slot);
        return ticket;
    }
    for (int i = 0; i < batch->after_count; i++) {
        if (is_done(pool, batch->after[i]))
            continue;
        uint64_t *word = &slot_of(pool, batch->after[i])->followers[ticket % SLOTS / WORD_BITS];
        const uint64_t bit = UINT64_C(1) << ticket % WORD_BITS;
        slot->blockers += !(*word & bit);
        *word |= bit;
    }
    if (!slot->blockers)
        tell_of_change(pool);
    return ticket;
}

static void return_to_caller(Pool *pool)
{
    pthread_mutex_unlock(&pool->lock);
    pool->returned = pool->log ? clock_seconds() : 0;
}

static void do_nothing(void *context, int index)
{
    (void)context, (void)index;
}

Ticket pool_submit(Pool *pool, const Batch *batch)
{
    /* An empty batch still has to wait for those before it. */
    const Batch empty = {do_nothing, NULL, 1, batch->after, batch->after_count};
    pthread_mutex_lock(&pool->lock);
    const Ticket ticket = add(pool, batch->count ? batch : &empty, false);
    if (!pool->workers)
        work_until_done(pool, ticket);
    return_to_caller(pool);
    return ticket;
}

void pool_wait(Pool *pool, const Ticket *tickets, int count)
{
    pthread_mutex_lock(&pool->lock);
    if (pool->log)
        add(pool, &(Batch){.after = tickets, .after_count = count}, true);
    for (int i = 0; i < count; i++)
        work_until_done(pool, tickets[i]);
    return_to_caller(pool);
}

void pool_run(Pool *pool, int count, PoolJob *job, void *context)
{
    if (count <= 1) {
        if (count == 1)
            job(context, 0);
        return;
    }
    pthread_mutex_lock(&pool->lock);
    pool->urgent = add(pool, &(Batch){job, context, .count = count}, true);
    work_until_done(pool, pool->urgent);
    pool->urgent = 0;
    return_to_caller(pool);
}

void pool_log(Pool *pool, TaskLog *log)
{
    pthread_mutex_lock(&pool->lock);
    while (pool->oldest < pool->next)
        work_until_done(pool, pool->oldest);
    pool->log = log;
    return_to_caller(pool);
}

static void *work(void *argument)
{
    Pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing)
        work_or_wait(pool, false);
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

/* Workers block every signal, which leaves signals to the threads of the program. */
static Error start_workers(Pool *pool, int count)
{
    sigset_t all, saved;
    if (sigfillset(&all) || pthread_sigmask(SIG_SETMASK, &all, &saved))
        return ERROR_SYSTEM;
    while (pool->workers < count &&
           pthread_create(&pool->threads[pool->workers], NULL, work, pool) == 0)
        pool->workers++;
    if (pthread_sigmask(SIG_SETMASK, &saved, NULL) || pool->workers < count)
        return ERROR_SYSTEM;
    return OK;
}

Error pool_create(Pool **result, int threads)
{
    Pool *pool = calloc(1, sizeof(*pool) + threads * sizeof(pthread_t));
    *result = pool;
    if (!pool)
        return ERROR_MEMORY;
    pool->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    pool->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    pool->spins = threads > 1 && threads <= processors_available();
    pool->oldest = pool->next = 1;

    const Error error = start_workers(pool, threads - 1);
    if (error)
        pool_destroy(result);
    return error;
}

void pool_destroy(Pool **handle)
{
    Pool *pool = *handle;
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    tell_of_change(pool);
    pthread_mutex_unlock(&pool->lock);
    for (int i = 0; i < pool->workers; i++)
        pthread_join(pool->threads[i], NULL);
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
    *handle = NULL;
}
