#include "src/cli/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/cli/message.h"
#include "src/cli/signals.h"

static const char already_exists[] = "the file exists; use -y to replace it";

static bool is_stream(const struct stat *status)
{
    return S_ISFIFO(status->st_mode) || S_ISCHR(status->st_mode) || S_ISSOCK(status->st_mode);
}

bool output_file_is_stream(const char *name)
{
    struct stat status;
    return !strcmp(name, "-") || (!stat(name, &status) && is_stream(&status));
}

static bool fail_with_errno(const OutputFile *output)
{
    return message_fail(output->file.name, strerror(errno));
}

static bool check_not_input(const OutputFile *output, const struct stat *status, int input_fd)
{
    struct stat input;
    if (fstat(input_fd, &input))
        return fail_with_errno(output);
    if (S_ISREG(input.st_mode) && input.st_dev == status->st_dev && input.st_ino == status->st_ino)
        return message_fail(output->file.name, "this is the input; choose another name");
    return true;
}

static bool check_not_terminal(const OutputFile *output)
{
    if (isatty(output->file.fd))
        return message_fail(output->file.name, "will not write video to a terminal");
    return true;
}

/* The video gets a descriptor of its own, since descriptor 1 is left to drivers that print. */
static bool open_standard_output(OutputFile *output, int input_fd)
{
    struct stat status;
    output->file.name = "standard output";
    output->file.fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (output->file.fd < 0 || fstat(output->file.fd, &status))
        return fail_with_errno(output);
    return check_not_terminal(output) && check_not_input(output, &status, input_fd);
}

static bool open_in_place(OutputFile *output)
{
    if ((output->file.fd = open(output->file.name, O_WRONLY | O_NOCTTY | O_CLOEXEC)) < 0)
        return fail_with_errno(output);
    return check_not_terminal(output);
}

static bool open_temporary(OutputFile *output, mode_t mode)
{
    const char *slash = strrchr(output->path, '/');
    const int folder_length = slash ? (int)(slash + 1 - output->path) : 0;
    if (snprintf(output->temporary, PATH_MAX, "%.*s.avdenoise-XXXXXX", folder_length,
                 output->path) >= PATH_MAX)
        errno = ENAMETOOLONG;
    else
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
    if (!output->overwrite && !lstat(output->file.name, &link_status))
        return message_fail(output->file.name, already_exists);

    snprintf(output->path, PATH_MAX, "%s", output->file.name); /* stat() has checked the length */
    const mode_t mask = umask(0);
    umask(mask);
    return open_temporary(output, 0666 & ~mask);
}

static bool open_named(OutputFile *output, int input_fd)
{
    const char *name = output->file.name;
    struct stat status;
    if (stat(name, &status))
        return errno == ENOENT ? open_new(output) : fail_with_errno(output);
    if (is_stream(&status))
        return open_in_place(output);

    if (!S_ISREG(status.st_mode))
        return message_fail(name,
                            S_ISDIR(status.st_mode) ? strerror(EISDIR) : "not a regular file");
    if (!check_not_input(output, &status, input_fd))
        return false;
    if (!output->overwrite)
        return message_fail(name, already_exists);
    if (access(name, W_OK) || !realpath(name, output->path))
        return fail_with_errno(output);
    return open_temporary(output, status.st_mode & 0777);
}

bool output_file_open(OutputFile *output, const char *name, bool overwrite, int input_fd)
{
    *output = (OutputFile){.file = {name, -1}, .overwrite = overwrite};
    if (strcmp(name, "-") ? open_named(output, input_fd) : open_standard_output(output, input_fd))
        return true;
    output_file_discard(output);
    return false;
}

static bool publish(const OutputFile *output)
{
    /* Unlike rename(), link() spares a file that appeared meanwhile, but FAT and others lack it. */
    if (!output->overwrite) {
        if (!link(output->temporary, output->path))
            return true;
        if (errno == EEXIST)
            return message_fail(output->file.name, already_exists);
    }
    return !rename(output->temporary, output->path) || fail_with_errno(output);
}

bool output_file_commit(OutputFile *output)
{
    bool ok = !close(output->file.fd) || fail_with_errno(output);
    output->file.fd = -1;
    if (ok && output->temporary[0])
        ok = publish(output);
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
    signals_forget_file();
}
