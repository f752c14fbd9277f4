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

INTRINSIC int __dp2a_lo(int a, int b, int sum)
{
    asm("dp2a.lo.s32.s32 %0, %1, %2, %3;" : "=r"(sum) : "r"(a), "r"(b), "r"(sum));
    return sum;
}

INTRINSIC int __dp2a_hi(int a, int b, int sum)
{
    asm("dp2a.hi.s32.s32 %0, %1, %2, %3;" : "=r"(sum) : "r"(a), "r"(b), "r"(sum));
    return sum;
}

INTRINSIC unsigned __byte_perm(unsigned a, unsigned b, unsigned selector)
{
    return __nvvm_prmt(a, b, selector);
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

INTRINSIC unsigned long long atomicAdd(unsigned long long *sum, unsigned long long v)
{
    return __nvvm_atom_add_gen_ll((long long *)sum, v);
}

template <typename Type> INTRINSIC void atomicOr(Type *word, Type v)
{
    __nvvm_atom_or_gen_i((int *)word, v);
}

INTRINSIC int __popc(unsigned v)
{
    return __builtin_popcount(v);
}

INTRINSIC int __shfl_xor_sync(unsigned lanes, int v, int distance)
{
    return __nvvm_shfl_sync_bfly_i32(lanes, v, distance, 31);
}

INTRINSIC unsigned __ballot_sync(unsigned lanes, bool voting)
{
    return __nvvm_vote_ballot_sync(lanes, voting);
}

/* Clang 14 takes it that its own barriers leave static variables alone, and moves reads past them.
 */
INTRINSIC void __syncwarp()
{
    asm volatile("bar.warp.sync -1;" ::: "memory");
}

#define __syncthreads() asm volatile("bar.sync 0;" ::: "memory")
