#ifndef BASE_ERROR_H
#define BASE_ERROR_H

/* The public API passes these on as avd_status, so the values are fixed. */
typedef enum Error {
    OK = 0,
    ERROR_ARGUMENT = -1,
    ERROR_MEMORY = -2,
    ERROR_SYSTEM = -3,
    ERROR_UNSUPPORTED = -4,
    ERROR_TOO_LARGE = -5,
    ERROR_NO_BACKEND = -6,
} Error;

const char *error_string(Error error);

#endif
