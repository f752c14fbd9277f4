#include "backends/vulkan/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_FILE_SIZE (64 << 20)

/* 64-bit FNV-1a. */
uint64_t cache_checksum(uint64_t start, const void *data, size_t size)
{
    uint64_t sum = start ^ UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < size; i++)
        sum = (sum ^ ((const uint8_t *)data)[i]) * UINT64_C(0x100000001b3);
    return sum;
}

static void *read_checked(int file, uint64_t key, size_t *size)
{
    struct stat status;
    uint64_t checksum;
    if (fstat(file, &status) || !S_ISREG(status.st_mode) ||
        status.st_size <= (off_t)sizeof(checksum) || status.st_size > MAX_FILE_SIZE ||
        read(file, &checksum, sizeof(checksum)) != sizeof(checksum))
        return NULL;

    const size_t length = status.st_size - sizeof(checksum);
    void *data = malloc(length);
    if (!data || read(file, data, length) != (ssize_t)length ||
        cache_checksum(key, data, length) != checksum) {
        free(data);
        return NULL;
    }
    *size = length;
    return data;
}

void *cache_read(const char *path, uint64_t key, size_t *size)
{
    *size = 0;
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* it might be a FIFO */
    if (file < 0)
        return NULL;
    void *data = read_checked(file, key, size);
    (void)close(file);
    return data;
}

/* A folder that cannot be made shows when the file is created. */
static void make_folders_above(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        (void)mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

static bool write_all(int file, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(file, (const char *)data + done, size - done);
        if (written >= 0)
            done += written;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

/* There is no fsync(), since the checksum catches what a power cut leaves. */
bool cache_write(const char *path, uint64_t key, const void *data, size_t size)
{
    char temporary[PATH_MAX];
    if ((size_t)snprintf(temporary, sizeof(temporary), "%s.XXXXXX", path) >= sizeof(temporary)) {
        errno = ENAMETOOLONG;
        return false;
    }
    make_folders_above(temporary);
    const int file = mkostemp(temporary, O_CLOEXEC);
    if (file < 0)
        return false;

    const uint64_t checksum = cache_checksum(key, data, size);
    const bool written =
        write_all(file, &checksum, sizeof(checksum)) && write_all(file, data, size);
    if (!close(file) && written && !rename(temporary, path))
        return true;

    const int cause = errno;
    (void)unlink(temporary);
    errno = cause;
    return false;
}
