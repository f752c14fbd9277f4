#include "src/cli/files/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    NOT_HELD = -1,
    HELD = 0,
    MAX_FILES = 3, /* the video, its grain table and a part */
};

static const int fatal_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                    SIGPIPE, SIGALRM, SIGXCPU, SIGABRT};

static _Atomic(const char *) unfinished_paths[MAX_FILES], unfinished_folder;
static atomic_int folder_fd;
static atomic_long member_count;

/* Or the number of a waiting signal. A mask would not do: other threads would take the signal. */
static atomic_int hold = NOT_HELD;

MemberName signals_member_name(int64_t index)
{
    MemberName name = {0}; /* snprintf() is not safe in a handler */
    for (int i = sizeof(name.text) - 2; i >= 0; i--, index >>= 4)
        name.text[i] = "0123456789abcdef"[index & 15];
    return name;
}

/* The writing thread may add members meanwhile, until the folder is gone. */
static bool remove_folder(const char *path)
{
    for (long next = 0;;) {
        const long count = member_count;
        for (; next < count; next++)
            unlinkat(folder_fd, signals_member_name(next).text, 0);
        /* The newest may have been counted, but not yet created, when its turn came. */
        for (int tries = 0; tries < 2; tries++) {
            if (!rmdir(path))
                return true;
            const int error = errno;
            unlinkat(folder_fd, signals_member_name(count - 1).text, 0);
            errno = error;
        }
        if (member_count == count)
            return false;
        next = count - 1;
    }
}

static void remove_files_and_die(int number)
{
    int state = HELD;
    if (atomic_compare_exchange_strong(&hold, &state, number) || state != NOT_HELD)
        return;

    for (int i = 0; i < MAX_FILES; i++) {
        const char *path = unfinished_paths[i];
        if (path)
            unlink(path);
    }
    const char *folder = unfinished_folder;
    if (folder)
        remove_folder(folder);
    /* Dying by the signal, not by exit(), is what stops a shell loop. */
    signal(number, SIG_DFL);
    raise(number);
}

bool signals_install(void)
{
    const struct sigaction action = {.sa_handler = remove_files_and_die, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < sizeof(fatal_signals) / sizeof(*fatal_signals); i++) {
        const int number = fatal_signals[i];
        struct sigaction inherited;
        if (sigaction(number, NULL, &inherited))
            return false;
        /* What nohup or a shell ignores stays ignored, but a reader's leaving always ends us. */
        if ((inherited.sa_handler != SIG_IGN || number == SIGPIPE) &&
            sigaction(number, &action, NULL))
            return false;
    }
    /* A file size limit then fails the write, which gets a message like a full disk. */
    return signal(SIGXFSZ, SIG_IGN) != SIG_ERR;
}

void signals_hold(void)
{
    hold = HELD;
}

void signals_release(void)
{
    const int waiting = atomic_exchange(&hold, NOT_HELD);
    if (waiting > HELD)
        raise(waiting);
}

static bool replace_path(const char *old, const char *new)
{
    for (int i = 0; i < MAX_FILES; i++)
        if (atomic_compare_exchange_strong(&unfinished_paths[i], &(const char *){old}, new))
            return true;
    return false;
}

int signals_create_file(char *path)
{
    signals_hold();
    errno = EMFILE;
    const int fd = replace_path(NULL, path) ? mkostemp(path, O_CLOEXEC) : -1;
    if (fd < 0)
        signals_forget_file(path);
    signals_release();
    return fd;
}

void signals_forget_file(const char *path)
{
    replace_path(path, NULL);
}

int signals_create_folder(char *path)
{
    signals_hold();
    member_count = 0;
    int fd = -1;
    if (mkdtemp(path) && (fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0) {
        const int error = errno;
        rmdir(path);
        errno = error;
    }
    folder_fd = fd;
    unfinished_folder = fd < 0 ? NULL : path;
    signals_release();
    return fd;
}

bool signals_remove_folder(void)
{
    const bool removed = remove_folder(unfinished_folder);
    unfinished_folder = NULL;
    return !close(folder_fd) && removed;
}

MemberName signals_add_member(void)
{
    return signals_member_name(member_count++);
}
