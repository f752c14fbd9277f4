/* Opens a driver at run time, so that the program links none. */
#ifndef BACKENDS_GPU_LIBRARY_H
#define BACKENDS_GPU_LIBRARY_H

#include <stddef.h>

#include "base/error.h"

typedef struct Symbol {
    const char *name;
    size_t offset; /* of its pointer in the table */
} Symbol;

/*
 * Opens the first that exists of the NULL-terminated `files`, and fills `table`. The library is
 * never closed, since drivers leave threads and exit handlers behind.
 */
Error library_load(void *table, const char *const *files, const Symbol *symbols, int count,
                   Reason *reason);

#endif
