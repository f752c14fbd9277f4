#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

const char *error_string(Error error)
{
    switch (error) {
    case OK:
        return "success";
    case ERROR_ARGUMENT:
        return "invalid argument";
    case ERROR_MEMORY:
        return "out of memory";
    case ERROR_SYSTEM:
        return "the system refused a thread or another resource";
    case ERROR_UNSUPPORTED:
        return "not supported";
    case ERROR_TOO_LARGE:
        return "the picture is too large";
    case ERROR_NO_BACKEND:
        return "no back end could be started";
    case ERROR_DEVICE:
        return "the device failed";
    case ERROR_DEVICE_MEMORY:
        return "the device is out of memory";
    case ERROR_HANDLE:
        return "a handle is of a closed or different device";
    case ERROR_THREAD:
        return "the device is in use by another thread";
    }
    return "unknown error";
}

Error error_because(Error error, Reason *reason, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (vsnprintf(reason->text, sizeof(reason->text), format, arguments) < 0)
        reason->text[0] = '\0';
    va_end(arguments);
    return error;
}
