#include "src/vapoursynth/instance.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

#define PROBE_SECONDS 60

bool instance_fail(Instance *instance, const char *format, ...)
{
    const int prefix = snprintf(instance->error, sizeof(instance->error), "avdenoise: ");
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(instance->error + prefix, sizeof(instance->error) - prefix, format, arguments);
    va_end(arguments);
    return false;
}

bool instance_check(Instance *instance, avd_status status)
{
    if (status >= AVD_OK)
        return true;
    const char *reason = avd_device_reason(instance->device);
    return instance_fail(instance, "cannot denoise: %s%s%s", avd_status_string(status),
                         reason[0] ? ": " : "", reason);
}

static void log_from_library(void *opaque, avd_log_level level, const char *line)
{
    static const VSMessageType types[] = {
        [AVD_LOG_WARNING] = mtWarning,
        [AVD_LOG_NOTICE] = mtInformation,
        [AVD_LOG_DEBUG] = mtDebug,
    };
    const Instance *instance = opaque;
    char message[1024];
    snprintf(message, sizeof(message), "avdenoise: %s", line);
    instance->vs->logMessage(types[level], message, instance->core);
}

bool instance_open_device(Instance *instance, avd_device_options options)
{
    char cache_folder[PATH_MAX], line[512];
    options.cache_folder = avd_cache_folder(cache_folder, sizeof(cache_folder));
    options.settings = &instance->settings;
    options.log = log_from_library;
    options.log_opaque = instance;
    options.probe_timeout = PROBE_SECONDS;
    options.probe_helper = avd_probe_helper(); /* the host has threads, and must not fork */
    const avd_status status = avd_device_open(&instance->device, &options);
    if (status != AVD_OK)
        return instance_fail(
            instance, "cannot open a device: %s%s", avd_status_string(status),
            status == AVD_ERROR_NO_BACKEND
                ? "; see the log or avdenoise --list-devices, or use backend=\"cpu\""
                : "");
    snprintf(line, sizeof(line), "denoising on %s: %s", avd_device_backend(instance->device),
             avd_device_name(instance->device));
    log_from_library(instance, AVD_LOG_DEBUG, line);
    return true;
}
