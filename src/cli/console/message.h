/* All that the program writes to standard error. Safe to use from any thread. */
#ifndef SRC_CLI_CONSOLE_MESSAGE_H
#define SRC_CLI_CONSOLE_MESSAGE_H

#include <stdbool.h>

#include "src/media/common/media.h"

/* Hides the levels after `level`. The default is MEDIA_NOTICE. */
void message_set_verbosity(MediaLevel level);

/* From now on every line is JSON; what libraries and drivers print themselves is discarded. */
bool message_use_json(void);

/* Prints "avdenoise: FILE: line" with control characters escaped. `file` may be NULL. */
void message_print(MediaLevel level, const char *file, const char *line);

void message_format(MediaLevel level, const char *file, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* A notice that was asked for, and so outranks --quiet. */
void message_answer(const char *line);

/* Prints an error and returns false. */
bool message_fail(const char *file, const char *cause);

/* Replaces the terminal's last line. The next message erases it, as does an empty `text`. */
void message_status(const char *text);

/* One line of JSON, which the fields go between. NULL and negative values are null. */
void message_begin_event(const char *event);
void message_add_string(const char *key, const char *value);
void message_add_count(const char *key, int64_t value);
void message_add_number(const char *key, double value);
void message_add_numbers(const char *key, const double *values, int count);
void message_end_event(void);

#endif
