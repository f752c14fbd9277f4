#include "base/processors.h"

#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/common.h"

enum {
    TEXT_SIZE = 4096
};

/* Gives an empty text if there is no such file. */
static char *read_text(char text[TEXT_SIZE], const char *path)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t size = fd < 0 ? 0 : read(fd, text, TEXT_SIZE - 1);
    if (fd >= 0)
        close(fd);
    text[size > 0 ? size : 0] = '\0';
    return text;
}

int processors_in_quota(const char *root, const char *group)
{
    int least = INT_MAX;
    for (int length = (int)strlen(group); length >= 0; length--) {
        char path[TEXT_SIZE], text[TEXT_SIZE], *rest;
        if ((group[length] && group[length] != '/') ||
            snprintf(path, sizeof(path), "%s%.*s/cpu.max", root, length, group) >= TEXT_SIZE)
            continue;
        const long quota = strtol(read_text(text, path), &rest, 10),
                   period = strtol(rest, NULL, 10);
        if (quota > 0 && period > 0 && quota / period < least)
            least = (int)((quota - 1) / period + 1);
    }
    return least;
}

static int processors_allowed(void)
{
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0)
        return CPU_COUNT(&allowed);
#endif
    return imax((int)sysconf(_SC_NPROCESSORS_ONLN), 1);
}

static int own_quota(void)
{
    char text[TEXT_SIZE];
    char *line = strstr(read_text(text, "/proc/self/cgroup"), "0::");
    if (line)
        line[strcspn(line, "\n")] = '\0';
    return processors_in_quota("/sys/fs/cgroup", line ? line + 3 : "");
}

int processors_available(void)
{
    return imin(processors_allowed(), own_quota());
}

int processors_rationed(void)
{
    const int available = processors_available();
    return available < sysconf(_SC_NPROCESSORS_ONLN) ? available : 0;
}
