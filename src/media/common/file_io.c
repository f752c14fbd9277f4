#include "src/media/common/file_io.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/media/common/compat.h"
#include "src/media/common/report.h"

enum {
    READ_BUFFER_SIZE = 32 << 10, /* small, because larger reads bypass it and save a copy */
    WRITE_BUFFER_SIZE = 256 << 10,
};

/* An inherited pipe may be non-blocking, in which case this waits until it is ready. */
static bool should_retry(int fd, short events)
{
    if (errno == EAGAIN && poll(&(struct pollfd){.fd = fd, .events = events}, 1, -1) >= 0)
        return true;
    return errno == EINTR;
}

int file_io_read(const MediaFile *file, uint8_t *data, int size)
{
    ssize_t count;
    while ((count = read(file->fd, data, size)) < 0)
        if (!should_retry(file->fd, POLLIN))
            return AVERROR(errno);
    return count ? (int)count : AVERROR_EOF;
}

int file_io_write(const MediaFile *file, const uint8_t *data, int size)
{
    for (ssize_t done = 0; done < size;) {
        const ssize_t count = write(file->fd, data + done, size - done);
        if (count >= 0)
            done += count;
        else if (!should_retry(file->fd, POLLOUT))
            return AVERROR(errno);
    }
    return size;
}

static int read_some(void *opaque, uint8_t *data, int size)
{
    return file_io_read(opaque, data, size);
}

static int write_all(void *opaque, CompatWriteByte *data, int size)
{
    return file_io_write(opaque, data, size);
}

static int64_t seek(void *opaque, int64_t offset, int whence)
{
    const MediaFile *file = opaque;
    if (whence & AVSEEK_SIZE) {
        struct stat status;
        return fstat(file->fd, &status) ? AVERROR(errno) : status.st_size;
    }
    const off_t position = lseek(file->fd, offset, whence & ~AVSEEK_FORCE);
    return position < 0 ? AVERROR(errno) : position;
}

/* libav counts offsets from where it began, which in a redirected file need not be the start. */
bool file_io_is_seekable(int fd, bool writing)
{
    struct stat status;
    if (fstat(fd, &status) || lseek(fd, 0, SEEK_CUR))
        return false;
    if (S_ISCHR(status.st_mode)) /* such as /dev/null, which takes any container */
        return writing;
    return S_ISREG(status.st_mode) && !(fcntl(fd, F_GETFL) & O_APPEND);
}

bool file_io_is_regular(int fd)
{
    struct stat status;
    return !fstat(fd, &status) && S_ISREG(status.st_mode);
}

int file_io_open_to_read(int fd)
{
    if ((fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDWR)
        return fcntl(fd, F_DUPFD_CLOEXEC, 0);
    char path[32]; /* a shell opens the file of a redirection only for writing */
    snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
    return open(path, O_RDONLY | O_CLOEXEC);
}

AVIOContext *file_io_create(void *opaque, FileCalls calls)
{
    const int size = calls.write ? WRITE_BUFFER_SIZE : READ_BUFFER_SIZE;
    uint8_t *buffer = av_malloc(size);
    AVIOContext *io = buffer ? avio_alloc_context(buffer, size, calls.write != NULL, opaque,
                                                  calls.read, calls.write, calls.seek)
                             : NULL;
    if (!io)
        av_free(buffer);
    return io;
}

AVIOContext *file_io_reader(const MediaFile *file)
{
    const bool seekable = file_io_is_seekable(file->fd, false);
    return file_io_create((void *)file, (FileCalls){read_some, NULL, seekable ? seek : NULL});
}

AVIOContext *file_io_writer(const MediaFile *file)
{
    const bool seekable = file_io_is_seekable(file->fd, true);
    return file_io_create((void *)file, (FileCalls){NULL, write_all, seekable ? seek : NULL});
}

void file_io_free(AVIOContext **io)
{
    if (*io)
        av_freep(&(*io)->buffer);
    avio_context_free(io);
}

int file_io_check_write(const AVIOContext *io, const char *name, int ret)
{
    if (io && io->error)
        return report_error(name, "%s", av_err2str(io->error));
    return ret < 0 ? report_failure(name, "cannot write", ret) : 0;
}

int64_t file_io_size(int fd)
{
    struct stat status;
    return !fstat(fd, &status) && S_ISREG(status.st_mode) ? status.st_size : -1;
}
