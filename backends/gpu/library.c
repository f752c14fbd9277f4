#include "backends/gpu/library.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

/* Of several files, the reason given is that of one which is there but broken. */
static void *open_first(const char *const *files, Reason *reason, const char **opened)
{
    error_because(ERROR_DEVICE, reason, "%s is not installed", files[0]);
    for (; *files; files++) {
        void *library = dlopen(*files, RTLD_NOW | RTLD_LOCAL);
        *opened = *files;
        if (library)
            return library;
        const char *why = dlerror();
        if (why && !(strstr(why, *files) == why && strstr(why, strerror(ENOENT))))
            error_because(ERROR_DEVICE, reason, "%s", why);
    }
    return NULL;
}

Error library_load(void *table, const char *const *files, const Symbol *symbols, int count,
                   Reason *reason)
{
    const char *file = files[0];
    void *library = open_first(files, reason, &file);
    if (!library)
        return ERROR_DEVICE;
    for (int i = 0; i < count; i++) {
        void *address = dlsym(library, symbols[i].name);
        if (!address)
            return error_because(ERROR_DEVICE, reason, "%s lacks %s", file, symbols[i].name);
        memcpy((char *)table + symbols[i].offset, &address, sizeof(address));
    }
    reason->text[0] = '\0';
    return OK;
}
