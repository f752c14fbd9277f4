/* Runs a function in another process, where it can crash, hang or print without doing harm. */
#ifndef BASE_CHILD_H
#define BASE_CHILD_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "base/log.h"

/* Writes its reply to `fd`. The child has no other descriptor of its parent's. */
typedef bool ChildMain(void *context, int fd);

typedef struct Child {
    const char *name; /* put before each line that it prints, in the debug log */
    const Log *log;
    double timeout; /* in seconds, after which it is killed */
    void *reply;
    size_t reply_size;

    /* Results, which start zeroed. */
    size_t received;
    bool timed_out;
    int signal; /* that ended it; 0 if none did, or if SIGCHLD is ignored */
} Child;

/* Returns when the child has ended or been killed. False, with errno, if the system failed.
 * The process must have one thread. */
bool child_run(Child *child, ChildMain *child_main, void *context);

/* Says why a child that runs a driver has not sent its whole reply. */
void child_explain(const Child *child, char *text, size_t size);

/* As child_run(), for a process with threads. The program that argv[0] names calls child_serve().
 */
bool child_spawn(Child *child, char *const *argv);
_Noreturn void child_serve(pid_t parent, ChildMain *child_main, void *context);

#endif
