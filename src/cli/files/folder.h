#ifndef SRC_CLI_FILES_FOLDER_H
#define SRC_CLI_FILES_FOLDER_H

#include <stdbool.h>

/* With its parents, unless it exists. Prints the cause when it fails. */
bool folder_create(const char *name);

/* The same for the folder that is to hold `path`. */
bool folder_create_for(const char *path);

/* Calls `each` with the name of every entry. Sets errno when it fails. */
bool folder_visit(const char *name, void (*each)(void *opaque, const char *entry), void *opaque);

#endif
