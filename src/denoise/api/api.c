#include "src/denoise/api/api.h"

#include <string.h>

#include "config.h"

#define SAME(public, private) _Static_assert((int)(public) == (int)(private), #public)
SAME(AVD_ERROR_ARGUMENT, ERROR_ARGUMENT);
SAME(AVD_ERROR_MEMORY, ERROR_MEMORY);
SAME(AVD_ERROR_SYSTEM, ERROR_SYSTEM);
SAME(AVD_ERROR_UNSUPPORTED, ERROR_UNSUPPORTED);
SAME(AVD_ERROR_TOO_LARGE, ERROR_TOO_LARGE);
SAME(AVD_ERROR_NO_BACKEND, ERROR_NO_BACKEND);
SAME(AVD_ERROR_DEVICE, ERROR_DEVICE);
SAME(AVD_ERROR_DEVICE_MEMORY, ERROR_DEVICE_MEMORY);
SAME(AVD_ERROR_HANDLE, ERROR_HANDLE);
SAME(AVD_ERROR_THREAD, ERROR_THREAD);
SAME(AVD_BEST_DEVICE, ANY_PROCESSOR);
SAME(AVD_LOG_WARNING, LOG_WARNING);
SAME(AVD_LOG_NOTICE, LOG_NOTICE);
SAME(AVD_LOG_DEBUG, LOG_DEBUG);
SAME(AVD_MAX_PLANES + 1, MAX_PLANES);
SAME(AVD_SPECTRUM_SIZE, BANDS *BLOCK_AREA);
SAME(AVD_BRIGHTNESS_BINS, BRIGHTNESS_BINS);

bool api_import(void *ours, size_t our_size, const void *theirs)
{
    size_t size;
    if (!theirs)
        return false;
    memcpy(&size, theirs, sizeof(size));
    if (size < sizeof(size) || size > our_size)
        return false;
    memcpy(ours, theirs, size);
    return true;
}

avd_status api_result(avd_device *device, Error error)
{
    if (error)
        device->failure = device->reason;
    device->reason.text[0] = '\0';
    return (avd_status)error;
}

int avd_filter_revision(void)
{
    return 3;
}

const char *avd_version(void)
{
    return PACKAGE_VERSION;
}

const char *avd_status_string(avd_status status)
{
    return status == AVD_AGAIN ? "not ready yet"
           : status == AVD_END ? "no more frames"
                               : error_string((Error)status);
}
