/* Every unit test program is one suite, linked with runner.c. */
#ifndef TESTS_SUPPORT_RUNNER_H
#define TESTS_SUPPORT_RUNNER_H

#include <check.h>

/* Adds the program's tests. Returns NULL, or why they cannot run on this machine. */
const char *add_tests(TCase *tests);

#endif
