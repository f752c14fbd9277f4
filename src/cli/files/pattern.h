/* Names of numbered images, such as shot.%04d.png. */
#ifndef SRC_CLI_FILES_PATTERN_H
#define SRC_CLI_FILES_PATTERN_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Points into the name that it was parsed from. */
typedef struct Pattern {
    const char *name;
    int folder_length; /* with its slash */
    int prefix_length; /* with the folder */
    int width;
    const char *suffix;
} Pattern;

/*
 * Whether `name` is a pattern: no file has that very name, and its last part holds %d or %0Nd
 * with no letter or digit after it. So "100%done.png" is never one.
 */
bool pattern_parse(Pattern *pattern, const char *name);

/* These two set errno when they fail. */
bool pattern_expand(const Pattern *pattern, int64_t number, char path[PATH_MAX]);

/* The rising numbers of the files that match, to be freed. */
bool pattern_scan(const Pattern *pattern, int64_t **numbers, size_t *count);

#endif
