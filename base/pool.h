/* Threads that share out numbered jobs. */
#ifndef BASE_POOL_H
#define BASE_POOL_H

#include "base/error.h"

typedef struct Pool Pool;
typedef void PoolJob(void *context, int index);

/* The processors that this process may run on. */
int pool_processors(void);

/* `threads` counts the caller, which works too. */
Error pool_create(Pool **result, int threads);
void pool_destroy(Pool **handle);

/*
 * Runs job(context, 0) to job(context, count - 1) in any order, and returns when all are done.
 * A job must not call it.
 */
void pool_run(Pool *pool, int count, PoolJob *job, void *context);

/* The time that has passed inside pool_run() with more than one job. */
double pool_shared_seconds(const Pool *pool);

#endif
