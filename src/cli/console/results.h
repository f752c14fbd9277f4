/* Standard output, for text that is the answer to a command. */
#ifndef SRC_CLI_CONSOLE_RESULTS_H
#define SRC_CLI_CONSOLE_RESULTS_H

#include <stdbool.h>
#include <stdio.h>

/* These print the cause when they fail. Opening comes before any device is opened. */
FILE *results_open(void);
bool results_flush(FILE *out);
bool results_close(FILE *out);

#endif
