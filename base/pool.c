#include "base/pool.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/common.h"

typedef struct Batch {
    PoolJob *job;
    void *context;
    int count;
    atomic_int next;
} Batch;

struct Pool {
    pthread_mutex_t lock;
    pthread_cond_t wake, idle;
    Batch *batch; /* while it may have jobs that nobody has taken */
    int busy;     /* workers inside the batch */
    bool closing;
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

static void drain(Batch *batch)
{
    int index;
    while ((index = atomic_fetch_add(&batch->next, 1)) < batch->count)
        batch->job(batch->context, index);
}

static void *work(void *argument)
{
    Pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        Batch *batch = pool->batch;
        if (!batch) {
            pthread_cond_wait(&pool->wake, &pool->lock);
            continue;
        }
        pool->busy++;
        pthread_mutex_unlock(&pool->lock);
        drain(batch);
        pthread_mutex_lock(&pool->lock);
        pool->batch = NULL;
        if (--pool->busy == 0)
            pthread_cond_signal(&pool->idle);
    }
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
    pool->wake = pool->idle = (pthread_cond_t)PTHREAD_COND_INITIALIZER;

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
    pthread_cond_broadcast(&pool->wake);
    pthread_mutex_unlock(&pool->lock);
    for (int i = 0; i < pool->workers; i++)
        pthread_join(pool->threads[i], NULL);
    pthread_cond_destroy(&pool->idle);
    pthread_cond_destroy(&pool->wake);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
    *handle = NULL;
}

void pool_run(Pool *pool, int count, PoolJob *job, void *context)
{
    Batch batch = {.job = job, .context = context, .count = count};
    if (count <= 1 || !pool->workers) {
        drain(&batch);
        return;
    }

    pthread_mutex_lock(&pool->lock);
    pool->batch = &batch;
    pthread_mutex_unlock(&pool->lock);
    if (count > pool->workers)
        pthread_cond_broadcast(&pool->wake);
    else
        for (int i = 1; i < count; i++)
            pthread_cond_signal(&pool->wake);

    drain(&batch);

    /* A worker that has not woken by now is not waited for. */
    pthread_mutex_lock(&pool->lock);
    pool->batch = NULL;
    while (pool->busy)
        pthread_cond_wait(&pool->idle, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}
