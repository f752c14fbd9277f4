#include "src/cli/files/pattern.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_DIGITS 18 /* leaves room to count on in 64 bits */

bool pattern_parse(Pattern *pattern, const char *name)
{
    struct stat status;
    if (!lstat(name, &status) || errno != ENOENT)
        return false;

    const char *slash = strrchr(name, '/');
    const char *base = slash ? slash + 1 : name;
    for (const char *mark = strchr(base, '%'); mark; mark = strchr(mark + 1, '%')) {
        char *end = (char *)mark + 1;
        const long width = *end == '0' ? strtol(end, &end, 10) : 0;
        if (*end == 'd' && !isalnum((unsigned char)end[1]) && width <= MAX_DIGITS) {
            *pattern = (Pattern){name, (int)(base - name), (int)(mark - name), (int)width, end + 1};
            return true;
        }
    }
    return false;
}

bool pattern_expand(const Pattern *pattern, int64_t number, char path[PATH_MAX])
{
    if (snprintf(path, PATH_MAX, "%.*s%0*" PRId64 "%s", pattern->prefix_length, pattern->name,
                 pattern->width, number, pattern->suffix) < PATH_MAX)
        return true;
    errno = ENAMETOOLONG;
    return false;
}

/* Negative if the pattern gives this name for no number. */
static int64_t number_in(const Pattern *pattern, const char *base)
{
    const size_t start = pattern->prefix_length - pattern->folder_length;
    if (strlen(base) <= start || strspn(base + start, "0123456789") > MAX_DIGITS)
        return -1;
    char path[PATH_MAX];
    const int64_t number = strtoll(base + start, NULL, 10);
    return pattern_expand(pattern, number, path) && !strcmp(path + pattern->folder_length, base)
               ? number
               : -1;
}

static int compare_numbers(const void *left, const void *right)
{
    const int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

bool pattern_scan(const Pattern *pattern, int64_t **numbers, size_t *count)
{
    char folder[PATH_MAX + 1]; /* lstat() has checked the length */
    snprintf(folder, sizeof(folder), "%.*s.", pattern->folder_length, pattern->name);
    *numbers = NULL;
    *count = 0;

    struct dirent **entries;
    const int entry_count = scandir(folder, &entries, NULL, NULL);
    if (entry_count < 0)
        return false;
    *numbers = malloc((entry_count + 1u) * sizeof(**numbers));
    for (int i = 0; i < entry_count; i++) {
        const int64_t number = number_in(pattern, entries[i]->d_name);
        if (*numbers && number >= 0)
            (*numbers)[(*count)++] = number;
        free(entries[i]);
    }
    free(entries);
    if (!*numbers) {
        errno = ENOMEM;
        return false;
    }
    qsort(*numbers, *count, sizeof(**numbers), compare_numbers);
    return true;
}
