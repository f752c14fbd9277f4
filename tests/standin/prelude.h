/* The kernels' language (kernels/gpu/language.md) in C, for one kernel in each compile unit. */
#ifndef TESTS_STANDIN_PRELUDE_H
#define TESTS_STANDIN_PRELUDE_H

#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "kernels/gpu/params.h"
#include "tests/standin/execute.h"

/* GLSL and C++ write an empty list of parameters without `void`. */
#pragma GCC diagnostic ignored "-Wstrict-prototypes"

typedef unsigned int uint;

typedef struct Quad {
    int x, y, z, w;
} Quad;

#define to_int(v)      ((int)(v))
#define to_uint(v)     ((uint)(v))
#define to_float(v)    ((float)(v))
#define iabs           abs
#define highest_bit(v) (31 - __builtin_clz(v))

#define SHARED   static __attribute__((section("standin_shared")))
#define FUNCTION static inline
#define UNROLL
#define ROLLED

#define KERNEL_BEGIN(Params)                                                                       \
    static Params params;                                                                          \
    _Static_assert(sizeof(params) <= KERNEL_PARAMS * sizeof(int32_t), "too many parameters");
#define KERNEL_END(name)                                                                           \
    void avd_##name(void);                                                                         \
    void avd_##name(void)                                                                          \
    {                                                                                              \
        memcpy(&params, running_lane.execution->params, sizeof(params));                           \
        run();                                                                                     \
    }

#define THREAD    (running_lane.thread)
#define GROUP_X   (running_lane.group_x)
#define GROUP_Y   (running_lane.group_y)
#define BARRIER() barrier_at(__LINE__)

#define shared_min(word, v) ((word) = imin(word, v))
#define shared_max(word, v) ((word) = imax(word, v))

static inline uint load_word(int slot, int index)
{
    return *word_at(slot, index);
}

static inline void store_word(int slot, int index, uint value)
{
    *word_at(slot, index) = value;
}

static inline Quad load_quad(int slot, int index)
{
    Quad quad;
    memcpy(&quad, quad_at(slot, index), sizeof(quad));
    return quad;
}

static inline void store_float(int slot, int index, float value)
{
    memcpy(word_at(slot, index), &value, sizeof(value));
}

static inline uint shift_bytes(uint low, uint high, int bytes)
{
    return ((uint64_t)high << 32 | low) >> 8 * bytes;
}

static inline int byte_difference(uint a, uint b, int byte)
{
    return (int)(a >> 8 * byte & 255) - (int)(b >> 8 * byte & 255);
}

static inline int sad_bytes(uint a, uint b)
{
    int sum = 0;
    for (int byte = 0; byte < 4; byte++)
        sum += abs(byte_difference(a, b, byte));
    return sum;
}

static inline int ssd_bytes(uint a, uint b)
{
    int sum = 0;
    for (int byte = 0; byte < 4; byte++)
        sum += byte_difference(a, b, byte) * byte_difference(a, b, byte);
    return sum;
}

static inline int dot_bytes(int a, int b, int sum)
{
    for (int bit = 0; bit < 32; bit += 8)
        sum += (int8_t)(a >> bit) * (int8_t)(b >> bit);
    return sum;
}

#endif
