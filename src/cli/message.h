/* All that the program writes to standard error. Safe to use from any thread. */
#ifndef SRC_CLI_MESSAGE_H
#define SRC_CLI_MESSAGE_H

#include <stdbool.h>

#include "src/media/media.h"

/* Hides the levels after `level`. The default is MEDIA_NOTICE. */
void message_set_verbosity(MediaLevel level);

/* Prints "avdenoise: FILE: line" with control characters escaped. `file` may be NULL. */
void message_print(MediaLevel level, const char *file, const char *line);

void message_format(MediaLevel level, const char *file, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Prints an error and returns false. */
bool message_fail(const char *file, const char *cause);

/* Replaces the terminal's last line. The next message erases it, as does an empty `text`. */
void message_status(const char *text);

#endif
