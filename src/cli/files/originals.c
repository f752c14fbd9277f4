#include "src/cli/files/originals.h"

#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/cli/console/message.h"
#include "src/cli/files/pattern.h"

typedef struct Identity {
    dev_t device;
    ino_t inode;
} Identity;

static void *identities; /* a tree that lasts as long as the program */

static int compare_identities(const void *left, const void *right)
{
    const Identity *a = left, *b = right;
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    return (a->inode > b->inode) - (a->inode < b->inode);
}

bool originals_include(const struct stat *status)
{
    return tfind(&(Identity){status->st_dev, status->st_ino}, &identities, compare_identities);
}

/* One socket or device may serve both ways. A missing file gets its message when it is opened. */
static bool add_file(const char *name)
{
    struct stat status;
    if ((strcmp(name, "-") ? stat(name, &status) : fstat(STDIN_FILENO, &status)) ||
        S_ISSOCK(status.st_mode) || S_ISCHR(status.st_mode) || originals_include(&status))
        return true;

    Identity *identity = malloc(sizeof(*identity));
    if (identity) {
        *identity = (Identity){status.st_dev, status.st_ino};
        if (tsearch(identity, &identities, compare_identities))
            return true;
    }
    free(identity);
    return message_fail(name, strerror(ENOMEM));
}

bool originals_add(const char *name)
{
    Pattern pattern;
    int64_t *numbers;
    size_t count;
    if (!pattern_parse(&pattern, name))
        return add_file(name);
    if (!pattern_scan(&pattern, &numbers, &count))
        return errno != ENOMEM || message_fail(name, strerror(errno));

    char path[PATH_MAX];
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = !pattern_expand(&pattern, numbers[i], path) || add_file(path);
    free(numbers);
    return ok;
}
