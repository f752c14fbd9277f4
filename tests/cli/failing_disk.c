/*
 * Preloaded into the program, this fails the call that FAILING_CALL names (write, fsync or close)
 * on its temporary files. "rename" fails the one that would create a name that ends in 3.png.
 * "loss" makes every large write but the first store nothing, as a disk that lies would.
 */
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    LARGEST_HEADER = 4096,
};

static bool is_chosen(const char *call)
{
    const char *chosen = getenv("FAILING_CALL");
    return chosen && !strcmp(chosen, call);
}

static bool should_fail(const char *call, int fd)
{
    char link[32], path[PATH_MAX] = "";
    struct stat status;
    snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
    return is_chosen(call) && !fstat(fd, &status) && S_ISREG(status.st_mode) &&
           readlink(link, path, sizeof(path) - 1) > 0 &&
           (strstr(path, "/.avdenoise-") || (!status.st_nlink && !strstr(path, "/memfd:")));
}

static int no_space(void)
{
    errno = ENOSPC;
    return -1;
}

ssize_t write(int fd, const void *buf, size_t n)
{
    static int writes;
    if (should_fail("loss", fd) && n > LARGEST_HEADER && writes++)
        return lseek(fd, (off_t)n, SEEK_CUR) < 0 ? -1 : (ssize_t)n;
    return should_fail("write", fd) ? no_space() : syscall(SYS_write, fd, buf, n);
}

int fsync(int fd)
{
    return should_fail("fsync", fd) ? no_space() : (int)syscall(SYS_fsync, fd);
}

int close(int fd)
{
    const bool fail = should_fail("close", fd);
    const int ret = (int)syscall(SYS_close, fd);
    return fail ? no_space() : ret;
}

int renameat(int oldfd, const char *old, int newfd, const char *new)
{
    static bool failed;
    if (failed || !is_chosen("rename") || !strstr(new, "3.png"))
        return (int)syscall(SYS_renameat2, oldfd, old, newfd, new, 0);
    failed = true;
    return no_space();
}
