/* Compares the vector version of a routine with the C one. */
#ifndef TESTS_SUPPORT_VERSIONS_H
#define TESTS_SUPPORT_VERSIONS_H

#include <string.h>

#include "kernels/cpu/features.h"
#include "tests/support/runner.h"

/* A routine has a `name`, the offset of its `entry` in the table, and a function to `run` it. An
 * input has the output that a run is to `start` from. */
#define COMPARE_VERSIONS(routine, seeds, Table, table_init, Input, input_init, Output)             \
    do {                                                                                           \
        static Input in;                                                                           \
        static Output expected, actual;                                                            \
        Table plain, vector;                                                                       \
        table_init(&plain, 0);                                                                     \
        table_init(&vector, cpu_features());                                                       \
        ck_assert_msg(memcmp((char *)&plain + (routine).entry, (char *)&vector + (routine).entry,  \
                             sizeof(void (*)(void))) != 0,                                         \
                      "%s has no vector version", (routine).name);                                 \
        for (int seed = 0; seed < (seeds); seed++) {                                               \
            table_init(&vector, cpu_features() & ~(seed & 2 ? CPU_AVX512 : 0));                    \
            input_init(&in, seed);                                                                 \
            memcpy(&expected, &in.start, sizeof(expected));                                        \
            memcpy(&actual, &in.start, sizeof(actual));                                            \
            (routine).run(&plain, &in, &expected);                                                 \
            (routine).run(&vector, &in, &actual);                                                  \
            ck_assert_msg(!memcmp((char *)&expected, (char *)&actual, sizeof(actual)),             \
                          "%s differs for seed %d", (routine).name, seed);                         \
        }                                                                                          \
    } while (0)

#endif
