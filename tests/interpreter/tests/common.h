/* What both sides of the self-test compute in the same way. */
#include <math.h>
#include <stdint.h>

#ifdef __CUDACC__
#define SHARED __host__ __device__
#else
#define SHARED
#endif

typedef uint8_t u8;
typedef uint32_t u32;
typedef unsigned long long u64;
typedef long long s64;

enum {
    THREADS = 96,
    GROUPS = 4,
    TOTAL = THREADS * GROUPS
};

#define PRIMES(i) ((i) == 0 ? 2u : (i) == 1 ? 3u : (i) == 2 ? 5u : 7u)

template <typename T> SHARED T least(T a, T b)
{
    return a < b ? a : b;
}

template <typename T> SHARED T most(T a, T b)
{
    return a > b ? a : b;
}

SHARED inline u64 pair(u32 high, u32 low)
{
    return (u64)high << 32 | low;
}

SHARED inline u32 fold(u64 v)
{
    return (u32)v ^ (u32)(v >> 32) * 3;
}

/* Lanes leave this loop at different times. */
SHARED inline u32 churn(u32 a, u32 b)
{
    for (u32 i = 0; i < (b & 15) && a % 11; i++)
        a = a & 1 ? a * 3 + i : a / 2;
    return a;
}

SHARED __attribute__((noinline)) inline u32 not_inlined(u32 a, u32 b)
{
    return churn(b, a) + 5;
}

SHARED inline u32 choose(u32 a, u32 b, u32 c)
{
    switch (a & 15) {
    case 0:
        return churn(b, c);
    case 1:
        return b / (c | 1);
    case 2:
        return churn(c, b) + 1;
    case 3:
        return c % (b | 1);
    case 4:
        return b * c;
    case 5:
        return churn(a, c) ^ b;
    case 6:
        return b / (a | 1) + 2;
    case 7:
        return a % (c | 1) + 3;
    default:
        return 9;
    }
}

SHARED inline u32 pick_by_bits(u32 a, u32 b, u32 c)
{
    for (int bit = 0; bit < 14; bit++)
        if (a >> bit & 1)
            b = b * c + bit;
    return b;
}

/* An array with a run-time index lives in local memory. */
SHARED inline u32 through_stack(u32 a, u32 b, u32 c)
{
    u32 array[32];
    for (int i = 0; i < 32; i++)
        array[i] = a * i + b;
    array[b & 31] = c;
    return array[c & 31] + array[a & 31];
}
