/* The kernels' language (kernels/gpu/language.md) in C, for one kernel in each compile unit. */
#ifndef TESTS_STANDIN_PRELUDE_H
#define TESTS_STANDIN_PRELUDE_H

#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "kernels/gpu/params.h"
#include "tests/standin/execute.h"
#include "tests/standin/rule.h"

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
#define NEVER_UNROLL

#define HINT(name) static bool name
/* It changes from group to group, so that both versions are tried. The condition may read it. */
#define SPECIALISE(hint, condition, call) ((hint) = false, (hint) = (condition) && GROUP % 2, call)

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
#define GROUP     (running_lane.group)
#define BARRIER() barrier_at(__LINE__)

#define shared_min(word, v) ((word) = imin(word, v))
#define shared_max(word, v) ((word) = imax(word, v))
#define shared_or(word, v)  ((word) |= (v))

static inline uint load_word(int slot, int index)
{
    return *word_at(slot, index);
}

static inline void store_word(int slot, int index, uint value)
{
    *word_at(slot, index) = value;
}

#define load_later(slot, i, n) load_word(slot, (i) + (n))
#define load_half(slot, i, n)  ((int)(int16_t)(load_later(slot, i, (n) >> 1) >> 16 * ((n)&1)))
#define add_word(slot, i, v)   (*word_at(slot, i) += (v))
#define or_word(slot, i, v)    (*word_at(slot, i) |= (v))

static inline Quad load_quad(int slot, int index, int later)
{
    Quad quad;
    memcpy(&quad, quad_at(slot, index + 4 * later), sizeof(quad));
    return quad;
}

#define HAS_WIDE_ADD
typedef uint64_t Wide;
#define wide_of(low, high) ((Wide)(high) << 32 | (low))

static inline Wide add_wide(int slot, int index, Wide value)
{
    RULE(index % 2 == 0, "word %d starts no pair", index);
    const Wide before = wide_of(load_word(slot, index), load_word(slot, index + 1));
    store_word(slot, index, (uint)(before + value));
    store_word(slot, index + 1, (uint)((before + value) >> 32));
    return before;
}

static inline void store_float(int slot, int index, float value)
{
    memcpy(word_at(slot, index), &value, sizeof(value));
}

static inline uint shift_bytes(uint low, uint high, int bytes)
{
    return ((uint64_t)high << 32 | low) >> 8 * bytes;
}

static inline int sad_bytes(uint a, uint b)
{
    int sum = 0;
    for (int bit = 0; bit < 32; bit += 8)
        sum += abs((uint8_t)(a >> bit) - (uint8_t)(b >> bit));
    return sum;
}

static inline int dot_samples(uint a, uint b, int sum)
{
    for (int bit = 0; bit < 32; bit += 8)
        sum += (uint8_t)(a >> bit) * (uint8_t)(b >> bit);
    return sum;
}

/* Only AMD's compiler has it otherwise, and nothing here can run that code. */
#define HAS_DOT_HALVES

static inline int dot_halves(int a, int b, int sum)
{
    return sum + (int16_t)a * (int16_t)b + (a >> 16) * (b >> 16);
}

static inline int dot_bytes(int a, int b, int sum)
{
    for (int bit = 0; bit < 32; bit += 8)
        sum += (int8_t)(a >> bit) * (int8_t)(b >> bit);
    return sum;
}

#endif
