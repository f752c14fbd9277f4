#include "src/cli/signals.h"

#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static const int fatal_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                    SIGPIPE, SIGALRM, SIGXCPU, SIGABRT};

static _Atomic(const char *) unfinished_path;

static void remove_file_and_die(int number)
{
    const char *path = atomic_load(&unfinished_path);
    if (path)
        unlink(path);
    /* Dying by the signal, not by exit(), is what stops a shell loop. */
    signal(number, SIG_DFL);
    raise(number);
}

bool signals_install(void)
{
    const struct sigaction action = {.sa_handler = remove_file_and_die};
    for (size_t i = 0; i < sizeof(fatal_signals) / sizeof(*fatal_signals); i++) {
        struct sigaction inherited;
        if (sigaction(fatal_signals[i], NULL, &inherited))
            return false;
        /* What nohup or a shell has told us to ignore stays ignored. */
        if (inherited.sa_handler != SIG_IGN && sigaction(fatal_signals[i], &action, NULL))
            return false;
    }
    /* A file size limit then fails the write, which gets a message like a full disk. */
    return signal(SIGXFSZ, SIG_IGN) != SIG_ERR;
}

int signals_create_file(char *path)
{
    /* mkostemp() completes the name before it creates the file, so no moment is left uncovered. */
    atomic_store(&unfinished_path, path);
    const int fd = mkostemp(path, O_CLOEXEC);
    if (fd < 0)
        signals_forget_file();
    return fd;
}

void signals_forget_file(void)
{
    atomic_store(&unfinished_path, NULL);
}
