/* What a pool has run, how long each job took, and how that would go on more threads. */
#ifndef BASE_TASK_LOG_H
#define BASE_TASK_LOG_H

#include <stdbool.h>
#include <stdint.h>

#define MOST_REPLAYED_WORKERS 64

typedef struct TaskLog TaskLog;

/* NULL without memory. free() releases it. */
TaskLog *task_log_create(void);

typedef struct LoggedBatch {
    int64_t ticket; /* one more than the last */
    int jobs;
    const int64_t *after;
    int after_count;
    bool awaited;  /* the caller does not go on until it is done */
    double caller; /* the seconds that the caller worked before it */
} LoggedBatch;

/* Returns the place for the seconds of its jobs; or NULL, and ignores it, once the log is full. */
float *task_log_add(TaskLog *log, const LoggedBatch *batch);

/* All in seconds: the sum of the jobs, the longest chain of them, and the time on some workers. */
double task_log_work(const TaskLog *log);
double task_log_critical_path(TaskLog *log);
double task_log_replay(TaskLog *log, int workers);

#endif
