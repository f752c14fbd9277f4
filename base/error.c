#include "base/error.h"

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
    }
    return "unknown error";
}
