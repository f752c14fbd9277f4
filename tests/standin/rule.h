#ifndef TESTS_STANDIN_RULE_H
#define TESTS_STANDIN_RULE_H

#include <stdio.h>
#include <stdlib.h>

/* An error code might go unnoticed, as in clean-up; an abort does not. */
#define RULE(holds, ...)                                                                           \
    do {                                                                                           \
        if (!(holds)) {                                                                            \
            fprintf(stderr, "stand-in: " __VA_ARGS__);                                             \
            fputc('\n', stderr);                                                                   \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

#endif
