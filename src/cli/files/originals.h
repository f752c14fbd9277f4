/* The files that this run reads, and so must not write under any name or link. */
#ifndef SRC_CLI_FILES_ORIGINALS_H
#define SRC_CLI_FILES_ORIGINALS_H

#include <stdbool.h>
#include <sys/stat.h>

/* Adds a file, standard input for "-", or all images of a pattern. Prints why it fails. */
bool originals_add(const char *name);

bool originals_include(const struct stat *status);

#endif
