/* Where the users of the library share their compiled kernels. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/avdenoise.h"

/* The XDG specification has relative paths ignored. */
static bool path_under(char *path, size_t size, const char *variable, const char *rest)
{
    const char *base = secure_getenv(variable);
    return base && base[0] == '/' && (size_t)snprintf(path, size, "%s/%s", base, rest) < size;
}

const char *avd_cache_folder(char *path, size_t size)
{
    const char *cache = secure_getenv("AVDENOISE_CACHE");
    if (!path || (cache && !strcmp(cache, "off")))
        return NULL;
    return path_under(path, size, "XDG_CACHE_HOME", "avdenoise") ||
                   path_under(path, size, "HOME", ".cache/avdenoise")
               ? path
               : NULL;
}
