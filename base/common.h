#ifndef BASE_COMMON_H
#define BASE_COMMON_H

#include <stddef.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define ALWAYS_INLINE   inline __attribute__((always_inline))
#define CACHE_LINE      64

static inline int imin(int a, int b)
{
    return a < b ? a : b;
}

static inline int imax(int a, int b)
{
    return a > b ? a : b;
}

static inline int iclip(int value, int low, int high)
{
    return imin(imax(value, low), high);
}

/* Unlike fminf() and fmaxf(), these compile to one instruction. */
static inline float fmin2(float a, float b)
{
    return a < b ? a : b;
}

static inline float fmax2(float a, float b)
{
    return a > b ? a : b;
}

static inline float fclip(float value, float low, float high)
{
    return fmin2(fmax2(value, low), high);
}

static inline int ceil_div(int value, int divisor)
{
    return (value + divisor - 1) / divisor;
}

static inline size_t align_up(size_t size, size_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

#endif
