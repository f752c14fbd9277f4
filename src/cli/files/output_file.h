/*
 * An output that appears only when it is complete. A regular file is written without a name, so
 * that not even SIGKILL leaves it behind, or under a temporary one where the system has no such
 * files. Standard output, FIFOs and devices are written in place.
 */
#ifndef SRC_CLI_FILES_OUTPUT_FILE_H
#define SRC_CLI_FILES_OUTPUT_FILE_H

#include <limits.h>
#include <stdbool.h>
#include <sys/stat.h>

#include "src/media/common/media.h"

typedef struct OutputMode {
    bool overwrite;
    bool durable; /* it is on the disk before it has its name */
    bool dated;   /* it gets these times of access and change */
    struct timespec times[2];
} OutputMode;

typedef struct OutputFile {
    MediaFile file;
    OutputMode mode;
    bool nameless;
    char path[PATH_MAX];      /* with symbolic links followed */
    char temporary[PATH_MAX]; /* empty when writing in place, or without a name */
} OutputFile;

/* Whether `name` is "-", a FIFO or a device, and so need not have an extension. */
bool output_file_is_stream(const char *name);

/* Whether an entry of a folder is named like one of our temporary files. */
bool output_file_is_temporary(const char *entry);

/* These two print the cause when they fail, and leave nothing to discard. */
bool output_file_open(OutputFile *output, const char *name, OutputMode mode);
bool output_file_commit(OutputFile *output);

/* Whether it is a FIFO or a socket, and so is read while it is written. */
bool output_file_is_pipe(const OutputFile *output);

/* Whether one would replace the other, under whatever names. */
bool output_file_clashes(const OutputFile *one, const OutputFile *other);

void output_file_discard(OutputFile *output);

/* The steps that a sequence of images shares. Three set errno; the others print the cause. */
int output_file_create_nameless(const char *beside);
bool output_file_link(int fd, int folder_fd, const char *path);
bool output_file_name_temporary(char temporary[PATH_MAX], const char *beside);
bool output_file_may_replace(const char *name, const struct stat *status, bool overwrite);
bool output_file_close(MediaFile *file, OutputMode mode);
bool output_file_publish(int folder_fd, const char *temporary, const char *path, bool overwrite);

#endif
