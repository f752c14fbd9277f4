#include "base/task_log.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_NODES = 1 << 15,
    MOST_JOBS = 1 << 19,
    MOST_EDGES = 1 << 20,
};

/* Every batch has two: the caller's work before it, and then its own. */
typedef struct Node {
    int first_job, jobs, first_edge, edges;
    bool urgent;

    int taken, unfinished; /* in a replay */
    bool started;
    double end; /* on the critical path */
} Node;

struct TaskLog {
    int64_t first_ticket;
    bool full;
    int node_count, job_count, edge_count;
    Node nodes[MOST_NODES];
    float seconds[MOST_JOBS];
    int edges[MOST_EDGES]; /* the nodes that each comes after */
};

TaskLog *task_log_create(void)
{
    return calloc(1, sizeof(TaskLog));
}

static float *add_node(TaskLog *log, int jobs, bool urgent)
{
    log->nodes[log->node_count++] = (Node){log->job_count, jobs, log->edge_count, .urgent = urgent};
    log->job_count += jobs;
    return log->seconds + log->job_count - jobs;
}

static void add_edge(TaskLog *log, int64_t node)
{
    if (node < 0)
        return;
    log->edges[log->edge_count++] = (int)node;
    log->nodes[log->node_count - 1].edges++;
}

float *task_log_add(TaskLog *log, const LoggedBatch *batch)
{
    log->full |= log->node_count + 2 > MOST_NODES || log->job_count + batch->jobs + 2 > MOST_JOBS ||
                 log->edge_count + batch->after_count + 2 > MOST_EDGES;
    if (log->full)
        return NULL;
    const int caller = log->node_count;
    if (!caller)
        log->first_ticket = batch->ticket;
    *add_node(log, 1, true) = (float)batch->caller;
    add_edge(log, caller && log->nodes[caller - 1].urgent ? caller - 1 : caller - 2);

    float *seconds = add_node(log, batch->jobs ? batch->jobs : 1, batch->awaited);
    add_edge(log, caller);
    for (int i = 0; i < batch->after_count; i++)
        add_edge(log, 2 * (batch->after[i] - log->first_ticket) + 1);
    return seconds;
}

double task_log_work(const TaskLog *log)
{
    double sum = 0;
    for (int i = 0; i < log->job_count; i++)
        sum += log->seconds[i];
    return sum;
}

double task_log_critical_path(TaskLog *log)
{
    double longest = 0;
    for (Node *node = log->nodes; node < log->nodes + log->node_count; node++) {
        double start = 0, slowest = 0;
        for (int i = 0; i < node->edges; i++)
            start = fmax(start, log->nodes[log->edges[node->first_edge + i]].end);
        for (int i = 0; i < node->jobs; i++)
            slowest = fmax(slowest, log->seconds[node->first_job + i]);
        node->end = start + slowest;
        longest = fmax(longest, node->end);
    }
    return longest;
}

static bool has_job(const TaskLog *log, Node *node)
{
    for (int i = node->edges - 1; !node->started && i >= 0; i--)
        if (log->nodes[log->edges[node->first_edge + i]].unfinished)
            return false;
    node->started = true;
    return node->taken < node->jobs;
}

/* As the pool chooses. Nothing lies beyond the caller's unfinished work. */
static Node *next_with_job(TaskLog *log, int oldest)
{
    Node *first = NULL;
    for (int i = oldest; i < log->node_count; i++) {
        Node *node = &log->nodes[i];
        if ((node->urgent || !first) && has_job(log, node)) {
            if (node->urgent)
                return node;
            first = node;
        }
        if (i % 2 == 0 && node->unfinished)
            break;
    }
    return first;
}

double task_log_replay(TaskLog *log, int workers)
{
    for (Node *node = log->nodes; node < log->nodes + log->node_count; node++) {
        node->taken = 0;
        node->unfinished = node->jobs;
        node->started = false;
    }
    struct {
        Node *node;
        double end;
    } running[MOST_REPLAYED_WORKERS];
    double now = 0;
    for (int oldest = 0, busy = 0;;) {
        while (oldest < log->node_count && !log->nodes[oldest].unfinished)
            oldest++;
        for (Node *node; busy < workers && (node = next_with_job(log, oldest)); busy++) {
            running[busy].node = node;
            running[busy].end = now + log->seconds[node->first_job + node->taken++];
        }
        if (!busy)
            return now;
        int first = 0;
        for (int i = 1; i < busy; i++)
            first = running[i].end < running[first].end ? i : first;
        now = running[first].end;
        running[first].node->unfinished--;
        running[first] = running[--busy];
    }
}
