/*
 * Threads that share out batches of numbered jobs. A batch starts when those that it comes after
 * are done, so nothing makes all threads wait for each other. One thread at a time may use a pool,
 * and no job may.
 */
#ifndef BASE_POOL_H
#define BASE_POOL_H

#include <stdint.h>

#include "base/error.h"
#include "base/task_log.h"

typedef struct Pool Pool;
typedef void PoolJob(void *context, int index);

/* Names a batch. They count from 1, and 0 is one that is done. */
typedef int64_t Ticket;

typedef struct Batch {
    PoolJob *job; /* is called for every index below `count`, in any order */
    void *context;
    int count;
    const Ticket *after;
    int after_count;
} Batch;

/* `threads` counts the caller, which works whenever it waits. */
Error pool_create(Pool **result, int threads);
/* Every batch has to be done. */
void pool_destroy(Pool **handle);

/* The context has to stay until the batch is done. Earlier batches are served first. */
Ticket pool_submit(Pool *pool, const Batch *batch);
void pool_wait(Pool *pool, const Ticket *tickets, int count);

/* Runs jobs ahead of all others, and returns when they are done. */
void pool_run(Pool *pool, int count, PoolJob *job, void *context);

/* Logs all that happens, the caller's own work included, until it is called with NULL. */
void pool_log(Pool *pool, TaskLog *log);

#endif
