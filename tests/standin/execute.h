/* Runs one launch of a kernel that was compiled with prelude.h, checking every access. */
#ifndef TESTS_STANDIN_EXECUTE_H
#define TESTS_STANDIN_EXECUTE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "kernels/gpu/launch.h"

/* An unused slot of either kind is all zeros, so that nothing is in its range. */
typedef struct Image {
    void *samples;
    uint32_t *writers; /* by sample, the number of the last launch to store it */
    int width, height;
    bool wide;
} Image;

typedef struct Words {
    uint32_t *words;
    size_t count;
} Words;

typedef struct Execution {
    const char *name;
    void (*kernel)(void);
    int groups_x, groups_y;
    int32_t params[KERNEL_PARAMS];
    Image surfaces[KERNEL_SURFACES];
    Words buffers[KERNEL_BUFFERS];
} Execution;

/* One at a time. The order of groups and of threads turns round with every launch. */
void execute(const Execution *execution);

/* For the kernel that is running. */
typedef struct Lane {
    const Execution *execution;
    int thread, group_x, group_y;
} Lane;

extern __attribute__((visibility("hidden"))) Lane running_lane;

void barrier_at(int line);
int load_sample(int slot, int x, int y);
void store_sample(int slot, int x, int y, int value);
uint32_t *word_at(int slot, int index);
const uint32_t *quad_at(int slot, int index);
void accumulate(int slot, int index, uint32_t value);

#endif
