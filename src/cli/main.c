#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "src/avdenoise.h"
#include "src/cli/command.h"
#include "src/cli/console/message.h"
#include "src/cli/diagnostics.h"
#include "src/cli/files/signals.h"
#include "src/cli/options/options.h"
#include "src/media/common/media.h"

/* Keeps a file from taking the number of a closed standard stream, which stays unusable. */
static bool reserve_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", fd ? O_RDONLY : O_WRONLY) != fd)
            return false;
    return true;
}

static ExitStatus print_information(Action action)
{
    if (action == ACTION_HELP)
        fputs(options_help, stdout);
    else
        printf("avdenoise %s\n", avd_version());
    if (!fflush(stdout) && !ferror(stdout))
        return STATUS_DONE;
    message_fail("standard output", strerror(errno));
    return STATUS_FAILED;
}

int main(int argc, char **argv)
{
    /* One write per line keeps the messages of parallel runs apart. */
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    if (!reserve_standard_descriptors() || !signals_install()) {
        message_fail("cannot start", strerror(errno));
        return STATUS_FAILED;
    }

    Options options;
    if (!options_parse(&options, argc, argv))
        return STATUS_USAGE;
    if (options.action == ACTION_HELP || options.action == ACTION_VERSION)
        return print_information(options.action);

    message_set_verbosity(options.verbosity);
    if (options_is_diagnostic(&options))
        return diagnostics_run(&options, NULL) ? STATUS_DONE : STATUS_FAILED;
    media_init(message_print);
    return command_run(&options);
}
