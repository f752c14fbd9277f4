#include "src/cli/console/results.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "src/cli/console/message.h"

/* The results get a descriptor of their own, since descriptor 1 is left to drivers that print. */
FILE *results_open(void)
{
    const int fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    FILE *out = fd < 0 ? NULL : fdopen(fd, "w");
    if (out) {
        setvbuf(out, NULL, _IOLBF, BUFSIZ);
        return out;
    }
    message_fail("standard output", strerror(errno));
    if (fd >= 0)
        close(fd);
    return NULL;
}

bool results_close(FILE *out)
{
    const bool lost = ferror(out);
    return !(fclose(out) || lost) || message_fail("standard output", "cannot write the results");
}
