/* Runs one launch of a kernel that was compiled with prelude.h, checking every access. */
#ifndef TESTS_STANDIN_EXECUTE_H
#define TESTS_STANDIN_EXECUTE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "kernels/gpu/launch.h"

/* An unused slot is all zeros, so that nothing is in its range. */
typedef struct Words {
    uint32_t *words;
    size_t count;
} Words;

typedef struct Execution {
    const char *name;
    void (*kernel)(void);
    int groups;
    int32_t params[KERNEL_PARAMS];
    Words buffers[KERNEL_BUFFERS];
} Execution;

/* One at a time. The order of groups and of threads turns round with every launch. */
void execute(const Execution *execution);

/* For the kernel that is running. */
typedef struct Lane {
    const Execution *execution;
    int thread, group;
} Lane;

extern __attribute__((visibility("hidden"))) Lane running_lane;

void barrier_at(int line);
uint32_t *word_at(int slot, int index);
const uint32_t *quad_at(int slot, int index);

#endif
