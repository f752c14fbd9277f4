#include "base/pool.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/common.h"

/* Batches follow each other closely, and waking many sleepers takes longer than this. */
#define SPIN_SECONDS 50e-6

struct Pool {
    /* The batch. It stays as it is while a job that has been taken is unfinished. */
    PoolJob *job;
    void *context;
    int count;
    atomic_int untaken; /* falls below 0 when threads race for the last job */
    atomic_int unfinished;

    pthread_mutex_t lock; /* only for sleeping */
    pthread_cond_t wake, done;
    atomic_int sleepers;
    atomic_bool closing;
    bool spins; /* unless that would keep a thread with work from a processor */

    double shared_seconds;
    int workers;
    pthread_t threads[];
};

int pool_processors(void)
{
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0)
        return CPU_COUNT(&allowed);
#endif
    return imax((int)sysconf(_SC_NPROCESSORS_ONLN), 1);
}

typedef bool Condition(Pool *pool);

static bool is_needed(Pool *pool)
{
    return pool->untaken > 0 || pool->closing;
}

static bool is_done(Pool *pool)
{
    return pool->unfinished == 0;
}

static bool spin_until(Pool *pool, Condition *condition)
{
    const double deadline = clock_seconds() + SPIN_SECONDS;
    while (!condition(pool))
        if (!pool->spins || clock_seconds() > deadline)
            return false;
    return true;
}

static void sleep_until(Pool *pool, Condition *condition, pthread_cond_t *signal)
{
    pthread_mutex_lock(&pool->lock);
    while (!condition(pool))
        pthread_cond_wait(signal, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

/* Passing through the lock waits for a thread between its check and its sleep. */
static void wake_up(Pool *pool, pthread_cond_t *signal, int count)
{
    pthread_mutex_lock(&pool->lock);
    pthread_mutex_unlock(&pool->lock);
    if (count >= pool->workers)
        pthread_cond_broadcast(signal);
    else
        while (count-- > 0)
            pthread_cond_signal(signal);
}

/* Returns whether this thread was the last of the batch to finish. */
static bool take_jobs(Pool *pool)
{
    int finished = 0;
    for (int left; pool->untaken > 0 && (left = atomic_fetch_sub(&pool->untaken, 1)) > 0;
         finished++)
        pool->job(pool->context, pool->count - left);
    return finished && atomic_fetch_sub(&pool->unfinished, finished) == finished;
}

static void *work(void *argument)
{
    Pool *pool = argument;
    while (!pool->closing) {
        if (take_jobs(pool))
            wake_up(pool, &pool->done, 1);
        if (!spin_until(pool, is_needed)) {
            pool->sleepers++;
            sleep_until(pool, is_needed, &pool->wake);
            pool->sleepers--;
        }
    }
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
    pool->wake = pool->done = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    pool->spins = threads <= pool_processors();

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
    pool->closing = true;
    wake_up(pool, &pool->wake, pool->workers);
    for (int i = 0; i < pool->workers; i++)
        pthread_join(pool->threads[i], NULL);
    pthread_cond_destroy(&pool->done);
    pthread_cond_destroy(&pool->wake);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
    *handle = NULL;
}

void pool_run(Pool *pool, int count, PoolJob *job, void *context)
{
    if (count <= 1) {
        if (count == 1)
            job(context, 0);
        return;
    }

    const double start = clock_seconds();
    pool->job = job;
    pool->context = context;
    pool->count = count;
    pool->unfinished = count;
    pool->untaken = count;
    if (pool->sleepers)
        wake_up(pool, &pool->wake, count - 1);
    if (!take_jobs(pool) && !spin_until(pool, is_done))
        sleep_until(pool, is_done, &pool->done);
    pool->shared_seconds += clock_seconds() - start;
}

double pool_shared_seconds(const Pool *pool)
{
    return pool->shared_seconds;
}
