#include "src/cli/files/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/cli/console/message.h"
#include "src/cli/files/originals.h"
#include "src/cli/files/signals.h"

static const char already_exists[] = "the file exists; use -y to replace it";
static const char temporary_prefix[] = ".avdenoise-";

typedef struct Path {
    char text[PATH_MAX + 1];
} Path;

static Path descriptor_path(int fd)
{
    Path path;
    snprintf(path.text, sizeof(path.text), "/proc/self/fd/%d", fd);
    return path;
}

static bool is_stream(const struct stat *status)
{
    return S_ISFIFO(status->st_mode) || S_ISCHR(status->st_mode) || S_ISSOCK(status->st_mode);
}

bool output_file_is_stream(const char *name)
{
    struct stat status;
    return !strcmp(name, "-") || (!stat(name, &status) && is_stream(&status));
}

bool output_file_is_pipe(const OutputFile *output)
{
    struct stat status;
    return !fstat(output->file.fd, &status) &&
           (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

static bool fail_with_errno(const OutputFile *output)
{
    return message_fail(output->file.name, strerror(errno));
}

static bool check_not_input(const char *name, const struct stat *status)
{
    return !originals_include(status) ||
           message_fail(name, "this is the input; choose another name");
}

bool output_file_may_replace(const char *name, const struct stat *status, bool overwrite)
{
    if (!S_ISREG(status->st_mode))
        return message_fail(name,
                            S_ISDIR(status->st_mode) ? strerror(EISDIR) : "not a regular file");
    if (!check_not_input(name, status))
        return false;
    if (!overwrite)
        return message_fail(name, already_exists);
    return !access(name, W_OK) || message_fail(name, strerror(errno));
}

static bool check_not_terminal(const OutputFile *output)
{
    if (isatty(output->file.fd))
        return message_fail(output->file.name, "will not write video to a terminal");
    return true;
}

/* The video gets a descriptor of its own, since descriptor 1 is left to drivers that print. */
static bool open_standard_output(OutputFile *output)
{
    struct stat status;
    output->file.name = "standard output";
    output->file.fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (output->file.fd < 0 || fstat(output->file.fd, &status))
        return fail_with_errno(output);
    return check_not_terminal(output) && check_not_input(output->file.name, &status);
}

static bool open_in_place(OutputFile *output)
{
    if ((output->file.fd = open(output->file.name, O_WRONLY | O_NOCTTY | O_CLOEXEC)) < 0)
        return fail_with_errno(output);
    return check_not_terminal(output);
}

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool output_file_is_temporary(const char *entry)
{
    return !strncmp(entry, temporary_prefix, strlen(temporary_prefix));
}

bool output_file_name_temporary(char temporary[PATH_MAX], const char *beside)
{
    const int folder_length = (int)(base_name(beside) - beside);
    if (snprintf(temporary, PATH_MAX, "%.*s%sXXXXXX", folder_length, beside, temporary_prefix) <
        PATH_MAX)
        return true;
    errno = ENAMETOOLONG;
    return false;
}

static Path folder_of(const char *path)
{
    Path folder;
    snprintf(folder.text, sizeof(folder.text), "%.*s.", (int)(base_name(path) - path), path);
    return folder;
}

int output_file_create_nameless(const char *beside)
{
#ifdef O_TMPFILE
    const int fd = open(folder_of(beside).text, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
    if (fd < 0 || !access(descriptor_path(fd).text, F_OK))
        return fd;
    close(fd);
#endif
    (void)beside;
    return -1;
}

bool output_file_link(int fd, int folder_fd, const char *path)
{
    return !linkat(AT_FDCWD, descriptor_path(fd).text, folder_fd, path, AT_SYMLINK_FOLLOW);
}

static bool open_temporary(OutputFile *output, mode_t mode)
{
    output->nameless = (output->file.fd = output_file_create_nameless(output->path)) >= 0;
    if (!output->nameless && output_file_name_temporary(output->temporary, output->path))
        output->file.fd = signals_create_file(output->temporary);
    if (output->file.fd < 0) {
        output->temporary[0] = '\0';
        return fail_with_errno(output);
    }
    (void)fchmod(output->file.fd, mode); /* file systems without modes, such as FAT, refuse */
    return true;
}

static bool open_new(OutputFile *output)
{
    struct stat link_status;
    if (!output->mode.overwrite && !lstat(output->file.name, &link_status))
        return message_fail(output->file.name, already_exists);

    snprintf(output->path, PATH_MAX, "%s", output->file.name); /* stat() has checked the length */
    const mode_t mask = umask(0);
    umask(mask);
    return open_temporary(output, 0666 & ~mask);
}

static bool open_named(OutputFile *output)
{
    const char *name = output->file.name;
    struct stat status;
    if (stat(name, &status))
        return errno == ENOENT ? open_new(output) : fail_with_errno(output);
    if (is_stream(&status))
        return check_not_input(name, &status) && open_in_place(output);

    if (!output_file_may_replace(name, &status, output->mode.overwrite))
        return false;
    if (!realpath(name, output->path))
        return fail_with_errno(output);
    return open_temporary(output, status.st_mode & 0777);
}

bool output_file_open(OutputFile *output, const char *name, OutputMode mode)
{
    *output = (OutputFile){.file = {name, -1}, .mode = mode};
    if (strcmp(name, "-") ? open_named(output) : open_standard_output(output))
        return true;
    output_file_discard(output);
    return false;
}

bool output_file_clashes(const OutputFile *one, const OutputFile *other)
{
    struct stat first, second;
    return one->path[0] && !strcmp(base_name(one->path), base_name(other->path)) &&
           !stat(folder_of(one->path).text, &first) &&
           !stat(folder_of(other->path).text, &second) && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* Returns an errno. EINVAL comes from a file system that has nothing to sync to. */
static int sync_data(int fd)
{
    return fsync(fd) && errno != EINVAL ? errno : 0;
}

bool output_file_close(MediaFile *file, OutputMode mode)
{
    if (mode.dated && futimens(file->fd, mode.times))
        message_format(MEDIA_NOTICE, file->name, "cannot set its date: %s", strerror(errno));
    /* Were a rename to reach the disk before the data, a power cut would cost both versions. */
    int error = mode.overwrite || mode.durable ? sync_data(file->fd) : 0;
    if (close(file->fd) && !error)
        error = errno;
    file->fd = -1;
    return !error || message_fail(file->name, strerror(error));
}

bool output_file_publish(int folder_fd, const char *temporary, const char *path, bool overwrite)
{
    /* Unlike a rename, a link spares a file that appeared meanwhile, but FAT and others lack it. */
    if (!overwrite) {
        struct stat status;
        if (!linkat(folder_fd, temporary, AT_FDCWD, path, 0))
            return true;
        if (errno == EEXIST || !lstat(path, &status))
            return message_fail(path, already_exists);
    }
    return !renameat(folder_fd, temporary, AT_FDCWD, path) || message_fail(path, strerror(errno));
}

/* Gives it its own name if that is free, and otherwise a temporary one. */
static bool name_nameless(OutputFile *output)
{
    /* Some file systems tell of a failed write only when a descriptor is closed. */
    MediaFile twin = {output->file.name, fcntl(output->file.fd, F_DUPFD_CLOEXEC, 0)};
    if (twin.fd < 0)
        return fail_with_errno(output);
    if (!output_file_close(&twin, output->mode))
        return false;
    if (output_file_link(output->file.fd, AT_FDCWD, output->path))
        return true;
    const int placeholder =
        errno == EEXIST && output_file_name_temporary(output->temporary, output->path)
            ? signals_create_file(output->temporary)
            : -1;
    if (placeholder < 0) {
        output->temporary[0] = '\0';
        return fail_with_errno(output);
    }
    return (!close(placeholder) && !unlink(output->temporary) &&
            output_file_link(output->file.fd, AT_FDCWD, output->temporary)) ||
           fail_with_errno(output);
}

bool output_file_commit(OutputFile *output)
{
    bool ok = !output->nameless || name_nameless(output);
    const bool moves = output->temporary[0];
    ok = ok && output_file_close(&output->file, moves ? output->mode : (OutputMode){0}) &&
         (!moves ||
          output_file_publish(AT_FDCWD, output->temporary, output->path, output->mode.overwrite));
    output_file_discard(output);
    return ok;
}

void output_file_discard(OutputFile *output)
{
    if (output->file.fd >= 0)
        close(output->file.fd);
    output->file.fd = -1;
    if (output->temporary[0] && unlink(output->temporary) && errno != ENOENT)
        message_format(MEDIA_WARNING, output->temporary, "cannot remove: %s", strerror(errno));
    signals_forget_file(output->temporary);
}
