/* Tells whether two runs were given the same numbers. Parts store it, so it must stay as it is. */
#ifndef SRC_CLI_FILES_FINGERPRINT_H
#define SRC_CLI_FILES_FINGERPRINT_H

#include <stdint.h>

#define FINGERPRINT_START UINT64_C(1)

static inline uint64_t fingerprint_add(uint64_t print, int64_t number)
{
    print = (print ^ (uint64_t)number) * UINT64_C(0x9e3779b97f4a7c15);
    return (print ^ print >> 29) + 1;
}

#endif
