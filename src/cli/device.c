#include "src/cli/device.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/cli/message.h"

typedef struct Request {
    avd_device_options options;
    char cache_folder[PATH_MAX];
} Request;

static void log_from_library(void *opaque, avd_log_level level, const char *line)
{
    static const MediaLevel levels[] = {
        [AVD_LOG_WARNING] = MEDIA_WARNING,
        [AVD_LOG_NOTICE] = MEDIA_NOTICE,
        [AVD_LOG_DEBUG] = MEDIA_DEBUG,
    };
    (void)opaque;
    message_print(levels[level], NULL, line);
}

/* The XDG specification has relative paths ignored. */
static bool path_under(char *path, const char *variable, const char *rest)
{
    const char *base = getenv(variable);
    if (!base || base[0] != '/')
        return false;
    const int length = snprintf(path, PATH_MAX, "%s/%s", base, rest);
    return length > 0 && length < PATH_MAX;
}

static bool find_cache_folder(char *path)
{
    const char *cache = getenv("AVDENOISE_CACHE");
    if (cache && !strcmp(cache, "off"))
        return false;
    return path_under(path, "XDG_CACHE_HOME", "avdenoise") ||
           path_under(path, "HOME", ".cache/avdenoise");
}

static bool prepare(Request *request, const avd_device_options *options)
{
    request->options = *options;
    request->options.log = log_from_library;
    if (find_cache_folder(request->cache_folder))
        request->options.cache_folder = request->cache_folder;
    return dup2(STDERR_FILENO, STDOUT_FILENO) >= 0 ||
           message_fail("standard output", strerror(errno));
}

bool device_open(avd_device **device, const avd_device_options *options)
{
    Request request;
    if (!prepare(&request, options))
        return false;
    const avd_status status = avd_device_open(device, &request.options);
    if (status != AVD_OK) {
        message_format(MEDIA_ERROR, "cannot open a device", "%s%s", avd_status_string(status),
                       status == AVD_ERROR_NO_BACKEND ? "; see --list-devices" : "");
        return false;
    }
    message_format(MEDIA_DEBUG, NULL, "denoising on %s: %s", avd_device_backend(*device),
                   avd_device_name(*device));
    return true;
}

bool device_list(const avd_device_options *options, avd_device_callback *each_device, void *opaque)
{
    Request request;
    if (!prepare(&request, options))
        return false;
    const avd_status status = avd_list_devices(&request.options, each_device, opaque);
    return status == AVD_OK || message_fail("cannot list the devices", avd_status_string(status));
}
