#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include <time.h>

/* Since an arbitrary moment. POSIX gives the call no way to fail for this clock. */
static inline double clock_seconds(void)
{
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
