/*
 * Removes unfinished files when a signal ends the program. The handler does it itself, so that
 * the program stops at once even while a stage is blocked on a pipe or deep in a codec.
 * Functions that fail set errno.
 */
#ifndef SRC_CLI_FILES_SIGNALS_H
#define SRC_CLI_FILES_SIGNALS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct MemberName {
    char text[17];
} MemberName;

bool signals_install(void);

/* A signal between these two takes effect at the second. */
void signals_hold(void);
void signals_release(void);

/* mkstemp(), for a file that a signal removes until signals_forget_file(). Needs `path` to last. */
int signals_create_file(char *path);
void signals_forget_file(const char *path);

/* The same for mkdtemp(). The folder's descriptor lasts until signals_remove_folder(). */
int signals_create_folder(char *path);
bool signals_remove_folder(void);

/* Names the folder's next file. They are counted from 0, and removed with it. */
MemberName signals_add_member(void);
MemberName signals_member_name(int64_t index);

#endif
