#include "src/cli/console/results.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "src/cli/console/message.h"

static const char cannot_write[] = "cannot write the results";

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

bool results_flush(FILE *out)
{
    const bool lost = fflush(out) || ferror(out);
    clearerr(out);
    return !lost || message_fail("standard output", cannot_write);
}

bool results_close(FILE *out)
{
    const bool flushed = results_flush(out);
    return (!fclose(out) || (flushed && message_fail("standard output", cannot_write))) && flushed;
}
