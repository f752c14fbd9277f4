/* What prelude.cuh takes from NVIDIA's toolkit, for when Clang compiles without it. */
#include <__clang_cuda_builtin_vars.h>

#define __device__              __attribute__((device))
#define __global__              __attribute__((global))
#define __shared__              __attribute__((shared))
#define __forceinline__         inline __attribute__((always_inline))
#define __launch_bounds__(size) __attribute__((launch_bounds(size)))

#define INTRINSIC static __device__ __forceinline__

struct alignas(16) int4 {
    int x, y, z, w;
};

/* Both arguments must have one type, so no call can be converted otherwise than by nvcc. */
template <typename Type> INTRINSIC Type min(Type a, Type b)
{
    return a < b ? a : b;
}

template <typename Type> INTRINSIC Type max(Type a, Type b)
{
    return a > b ? a : b;
}

INTRINSIC int abs(int v)
{
    return v < 0 ? -v : v;
}

INTRINSIC int __clz(int v)
{
    return v ? __builtin_clz(v) : 32;
}

INTRINSIC unsigned __float_as_uint(float v)
{
    return __builtin_bit_cast(unsigned, v);
}

INTRINSIC unsigned __funnelshift_r(unsigned low, unsigned high, unsigned bits)
{
    unsigned word;
    asm("shf.r.wrap.b32 %0, %1, %2, %3;" : "=r"(word) : "r"(low), "r"(high), "r"(bits));
    return word;
}

INTRINSIC unsigned __vabsdiffu4(unsigned a, unsigned b)
{
    unsigned bytes;
    asm("vabsdiff4.u32.u32.u32 %0, %1, %2, %3;" : "=r"(bytes) : "r"(a), "r"(b), "r"(0));
    return bytes;
}

INTRINSIC unsigned __vsadu4(unsigned a, unsigned b)
{
    unsigned sum;
    asm("vabsdiff4.u32.u32.u32.add %0, %1, %2, %3;" : "=r"(sum) : "r"(a), "r"(b), "r"(0));
    return sum;
}

INTRINSIC unsigned __dp4a(unsigned a, unsigned b, unsigned sum)
{
    asm("dp4a.u32.u32 %0, %1, %2, %3;" : "=r"(sum) : "r"(a), "r"(b), "r"(sum));
    return sum;
}

INTRINSIC int __dp4a(int a, int b, int sum)
{
    asm("dp4a.s32.s32 %0, %1, %2, %3;" : "=r"(sum) : "r"(a), "r"(b), "r"(sum));
    return sum;
}

INTRINSIC void atomicMin(int *word, int v)
{
    __nvvm_atom_min_gen_i(word, v);
}

INTRINSIC void atomicMax(int *word, int v)
{
    __nvvm_atom_max_gen_i(word, v);
}

INTRINSIC unsigned atomicAdd(unsigned *sum, unsigned v)
{
    return __nvvm_atom_add_gen_i((int *)sum, v);
}

INTRINSIC void atomicOr(unsigned *word, unsigned v)
{
    __nvvm_atom_or_gen_i((int *)word, v);
}

/* PTX has no registers of 8 bits, so both kinds of sample travel in 16. */
template <typename Sample> INTRINSIC Sample surf2Dread(unsigned long long surface, int x, int y)
{
    unsigned short sample;
    asm volatile("suld.b.2d.b%4.trap {%0}, [%1, {%2, %3}];"
                 : "=h"(sample)
                 : "l"(surface), "r"(x), "r"(y), "n"(8 * sizeof(Sample)));
    return sample;
}

template <typename Sample>
INTRINSIC void surf2Dwrite(Sample sample, unsigned long long surface, int x, int y)
{
    asm volatile("sust.b.2d.b%4.trap [%1, {%2, %3}], {%0};"
                 :
                 : "h"((unsigned short)sample), "l"(surface), "r"(x), "r"(y),
                   "n"(8 * sizeof(Sample)));
}
