#include "base/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#include <sys/syscall.h>
#endif

#include "base/clock.h"

#define REPLY_FD      3
#define FD_LIMIT      4096 /* of descriptors closed one by one; the real limit can be a billion */
#define LAST_READS    64   /* empty a pipe, yet end although a grandchild keeps filling it */
#define GRACE_SECONDS 0.25 /* to die in; a process stuck in the kernel is left behind */

enum {
    REPLY,
    OUTPUT,
    PIPES
};

typedef struct Watch {
    Child *child;
    pid_t pid;
    int pipes[PIPES], theirs[PIPES]; /* negative once closed */
    char line[256];
    size_t length;
} Watch;

static bool drop_signal_handlers(void)
{
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        /* The C library keeps a few numbers to itself, and refuses to tell of them. */
        if (!sigaction(number, NULL, &action) && action.sa_handler != SIG_IGN &&
            action.sa_handler != SIG_DFL && signal(number, SIG_DFL) == SIG_ERR)
            return false;
    }
    sigset_t none;
    return !sigemptyset(&none) && !sigprocmask(SIG_SETMASK, &none, NULL);
}

static bool forbid_core_dump(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_CORE, &limit))
        return false;
    /* Linux hands the core to a crash reporter at any limit but 1, which no file fits in. */
    limit.rlim_cur = limit.rlim_max ? 1 : 0;
    return !setrlimit(RLIMIT_CORE, &limit);
}

static bool die_with(pid_t parent)
{
#ifdef __linux__
    if (prctl(PR_SET_PDEATHSIG, SIGKILL))
        return false;
#endif
    return getppid() == parent;
}

/* A child that cannot be killed must not hold the parent's pipes open. */
static void close_from(int first)
{
#ifdef SYS_close_range
    if (!syscall(SYS_close_range, first, ~0U, 0))
        return;
#endif
    for (int fd = first; fd < FD_LIMIT; fd++)
        (void)close(fd);
}

static bool replace_descriptors(int reply, int output)
{
    const int nothing = open("/dev/null", O_RDONLY);
    return nothing >= 0 && dup2(nothing, STDIN_FILENO) >= 0 && dup2(output, STDOUT_FILENO) >= 0 &&
           dup2(output, STDERR_FILENO) >= 0 && dup2(reply, REPLY_FD) >= 0;
}

static _Noreturn void leave(int status)
{
    (void)fflush(stdout);
    _exit(status);
}

/* Registered last, so that exit() never gets to the parent's handlers and buffers. */
static void cut_exit_short(void)
{
    leave(EXIT_FAILURE);
}

void child_serve(pid_t parent, ChildMain *child_main, void *context)
{
    close_from(REPLY_FD + 1);
    if (!drop_signal_handlers() || !forbid_core_dump() || !die_with(parent) ||
        fcntl(REPLY_FD, F_SETFD, FD_CLOEXEC) || atexit(cut_exit_short) ||
        at_quick_exit(cut_exit_short))
        _exit(EXIT_FAILURE);
    leave(child_main(context, REPLY_FD) ? EXIT_SUCCESS : EXIT_FAILURE);
}

static void close_pipe(int *fd)
{
    const int saved = errno;
    if (*fd >= 0)
        (void)close(*fd);
    *fd = -1;
    errno = saved;
}

static bool open_pipe(int *ours, int *theirs)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return false;
    *ours = ends[0];
    /* It may have one of the very numbers that the child replaces. */
    *theirs = fcntl(ends[1], F_DUPFD_CLOEXEC, REPLY_FD + 1);
    close_pipe(&ends[1]);
    return *theirs >= 0 && !fcntl(*ours, F_SETFL, O_NONBLOCK);
}

/* Signals stay blocked in the child until it has dropped the parent's handlers. */
static pid_t fork_blocked(void)
{
    sigset_t all, saved;
    if (sigfillset(&all) || sigprocmask(SIG_SETMASK, &all, &saved))
        return -1;
    const pid_t pid = fork();
    if (pid)
        (void)sigprocmask(SIG_SETMASK, &saved, NULL); /* it has just accepted the same call */
    return pid;
}

static void log_output(Watch *watch)
{
    if (watch->length)
        log_line(watch->child->log, LOG_DEBUG, "%s: %.*s", watch->child->name, (int)watch->length,
                 watch->line);
    watch->length = 0;
}

static void take_byte(Watch *watch, int pipe, char byte)
{
    Child *child = watch->child;
    if (pipe == REPLY) {
        if (child->received < child->reply_size)
            ((char *)child->reply)[child->received++] = byte;
        return;
    }
    if (byte != '\n')
        watch->line[watch->length++] = byte;
    if (byte == '\n' || watch->length == sizeof(watch->line))
        log_output(watch);
}

/* Whether there was anything to read. */
static bool read_pipes(Watch *watch)
{
    bool any = false;
    for (int pipe = 0; pipe < PIPES; pipe++) {
        int *fd = &watch->pipes[pipe];
        if (*fd < 0)
            continue;
        char bytes[4096];
        const ssize_t count = read(*fd, bytes, sizeof(bytes));
        if (!count || (count < 0 && errno != EAGAIN && errno != EINTR))
            close_pipe(fd);
        for (ssize_t i = 0; i < count; i++)
            take_byte(watch, pipe, bytes[i]);
        any |= count > 0;
    }
    return any;
}

static bool has_ended(const Watch *watch)
{
    int status;
    const pid_t pid = waitpid(watch->pid, &status, WNOHANG);
    if (pid > 0 && WIFSIGNALED(status))
        watch->child->signal = WTERMSIG(status);
    /* With SIGCHLD ignored, a child that ends just disappears. */
    return pid > 0 || (pid < 0 && errno == ECHILD);
}

/* Pipes say nothing sure of the child's end, as a grandchild may hold them. So this looks often. */
static bool await_end(Watch *watch, double seconds)
{
    const double deadline = clock_seconds() + seconds;
    while (!has_ended(watch)) {
        if (clock_seconds() >= deadline)
            return false;
        const int milliseconds = watch->pipes[REPLY] < 0 ? 1 : 20;
        struct pollfd pipes[PIPES] = {{.fd = watch->pipes[REPLY], .events = POLLIN},
                                      {.fd = watch->pipes[OUTPUT], .events = POLLIN}};
        if (poll(pipes, PIPES, milliseconds) > 0)
            read_pipes(watch);
    }
    return true;
}

static void supervise(Watch *watch)
{
    watch->child->timed_out = !await_end(watch, watch->child->timeout);
    if (watch->child->timed_out && !kill(watch->pid, SIGKILL))
        await_end(watch, GRACE_SECONDS);
    for (int i = 0; i < LAST_READS && read_pipes(watch); i++)
        continue;
    log_output(watch);
}

static bool begin_watch(Watch *watch, Child *child)
{
    *watch = (Watch){.child = child, .pid = -1, .pipes = {-1, -1}, .theirs = {-1, -1}};
    return open_pipe(&watch->pipes[REPLY], &watch->theirs[REPLY]) &&
           open_pipe(&watch->pipes[OUTPUT], &watch->theirs[OUTPUT]);
}

static bool end_watch(Watch *watch)
{
    for (int pipe = 0; pipe < PIPES; pipe++)
        close_pipe(&watch->theirs[pipe]);
    if (watch->pid > 0)
        supervise(watch);
    for (int pipe = 0; pipe < PIPES; pipe++)
        close_pipe(&watch->pipes[pipe]);
    return watch->pid > 0;
}

bool child_run(Child *child, ChildMain *child_main, void *context)
{
    const pid_t parent = getpid();
    Watch watch;
    if (begin_watch(&watch, child) && !(watch.pid = fork_blocked())) {
        if (!replace_descriptors(watch.theirs[REPLY], watch.theirs[OUTPUT]))
            _exit(EXIT_FAILURE);
        child_serve(parent, child_main, context);
    }
    return end_watch(&watch);
}

/* Returns an errno. */
static int spawn(Watch *watch, char *const *argv)
{
    const int *theirs = watch->theirs;
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    if (!(error = posix_spawn_file_actions_addopen(&actions, 0, "/dev/null", O_RDONLY, 0)) &&
        !(error = posix_spawn_file_actions_adddup2(&actions, theirs[OUTPUT], STDOUT_FILENO)) &&
        !(error = posix_spawn_file_actions_adddup2(&actions, theirs[OUTPUT], STDERR_FILENO)) &&
        !(error = posix_spawn_file_actions_adddup2(&actions, theirs[REPLY], REPLY_FD)))
        error = posix_spawn(&watch->pid, argv[0], &actions, NULL, argv, environ);
    (void)posix_spawn_file_actions_destroy(&actions);
    return error;
}

bool child_spawn(Child *child, char *const *argv)
{
    Watch watch;
    if (begin_watch(&watch, child) && (errno = spawn(&watch, argv)))
        watch.pid = -1;
    return end_watch(&watch);
}

void child_explain(const Child *child, char *text, size_t size)
{
    if (child->timed_out)
        snprintf(text, size, "the driver gave no answer in %g s", child->timeout);
    else if (child->signal)
        snprintf(text, size, "the driver crashed (%s)", strsignal(child->signal));
    else
        snprintf(text, size, "the driver ended its process");
}
