/* Standard input and output carry floats as they lie in memory. */
#ifndef TOOLS_TRAIN_FLOATS_H
#define TOOLS_TRAIN_FLOATS_H

#include <err.h>
#include <stdbool.h>
#include <stdio.h>

static inline void floats_write(const void *values, size_t size)
{
    if (fwrite(values, size, 1, stdout) != 1)
        err(1, "standard output");
}

static inline void floats_flush(void)
{
    if (fflush(stdout))
        err(1, "standard output");
}

/* Returns false at the end. */
static inline bool floats_read(void *values, size_t size)
{
    floats_flush();
    return fread(values, size, 1, stdin) == 1;
}

#endif
