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
    ERROR_DEVICE = -7,
    ERROR_DEVICE_MEMORY = -8,
    ERROR_HANDLE = -9,
    ERROR_THREAD = -10,
} Error;

const char *error_string(Error error);

/* The cause of an error, in more words than its code has. */
typedef struct Reason {
    char text[200];
} Reason;

/* Fills in the reason and returns the error. */
__attribute__((format(printf, 3, 4))) Error error_because(Error error, Reason *reason,
                                                          const char *format, ...);

#endif
