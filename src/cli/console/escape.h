/* Prints text from outside, which must neither break the line nor drive the terminal. */
#ifndef SRC_CLI_CONSOLE_ESCAPE_H
#define SRC_CLI_CONSOLE_ESCAPE_H

#include <stdio.h>

/* Control characters, and bytes that are not UTF-8, become \xNN or \uNNNN. */
void escape_plain(FILE *out, const char *text);

/* A JSON string with its quotes. Bytes that are not UTF-8 become U+FFFD. */
void escape_json(FILE *out, const char *text);

#endif
