#include "src/cli/files/folder.h"

#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "src/cli/console/message.h"

/* Only the result counts: a parent that exists may refuse in any way. */
bool folder_create(const char *name)
{
    char path[PATH_MAX];
    if (snprintf(path, sizeof(path), "%s", name) >= PATH_MAX)
        return message_fail(name, strerror(ENAMETOOLONG));
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        (void)mkdir(path, 0777);
        *slash = '/';
    }
    struct stat status;
    if ((mkdir(name, 0777) && errno != EEXIST) || stat(name, &status))
        return message_fail(name, strerror(errno));
    return S_ISDIR(status.st_mode) || message_fail(name, strerror(ENOTDIR));
}

bool folder_create_for(const char *path)
{
    char *copy = strdup(path);
    const bool ok = copy ? folder_create(dirname(copy)) : message_fail(path, strerror(ENOMEM));
    free(copy);
    return ok;
}

bool folder_visit(const char *name, void (*each)(void *opaque, const char *entry), void *opaque)
{
    DIR *folder = opendir(name);
    if (!folder)
        return false;
    for (const struct dirent *entry; errno = 0, entry = readdir(folder);)
        each(opaque, entry->d_name);
    const int error = errno;
    closedir(folder);
    errno = error;
    return !error;
}
