/*
 * Removes an unfinished file when a signal ends the program. The handler does it itself, so that
 * the program stops at once even while a stage is blocked on a pipe or deep in a codec.
 */
#ifndef SRC_CLI_SIGNALS_H
#define SRC_CLI_SIGNALS_H

#include <stdbool.h>

/* Sets errno on failure. */
bool signals_install(void);

/* mkstemp(), for a file that a signal removes until signals_forget_file(). Needs `path` to last. */
int signals_create_file(char *path);
void signals_forget_file(void);

#endif
