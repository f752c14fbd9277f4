/* The kernels' language, for CUDA and HIP. See language.md. */
#ifdef __HIP__
#include <hip/hip_runtime.h>
#elif !defined(__NVCC__)
#include "kernels/gpu/toolkit.cuh"
#endif

#include "kernels/constants.h"
#include "kernels/gpu/arguments.h"

typedef unsigned int uint;
typedef int4 Quad;

/* nvcc would put a hash of the source's path into the name of a static array. */
#ifdef __NVCC__
#define SHARED __shared__ __attribute__((aligned(16)))
#else
#define SHARED static __shared__ __attribute__((aligned(16)))
#endif

#define STRUCT(Name) struct Name
#define FUNCTION     __device__ __forceinline__
#define UNROLL       _Pragma("unroll")
#define ROLLED

#define THREAD    ((int)threadIdx.x)
#define GROUP_X   ((int)blockIdx.x)
#define GROUP_Y   ((int)blockIdx.y)
#define BARRIER() __syncthreads()

#define shared_min(word, v) atomicMin(&(word), v)
#define shared_max(word, v) atomicMax(&(word), v)

#define to_int(v)   ((int)(v))
#define to_uint(v)  ((uint)(v))
#define to_float(v) ((float)(v))

#define imin(a, b)          min(a, b)
#define imax(a, b)          max(a, b)
#define iclip(v, low, high) min(max(v, low), high)
#define iabs(v)             abs(v)
#define highest_bit(v)      (31 - __clz(v))

#ifdef __HIP__

/* HIP before 5.7 converts integer samples as if they were floats. Its float calls leave the bits
 * alone, and still count x in bytes of the real element. */
FUNCTION int read_surface(uint64_t surface, bool wide, int x, int y)
{
    float bits;
    surf2Dread(&bits, (hipSurfaceObject_t)surface, wide ? 2 * x : x, y);
    return __float_as_int(bits);
}

FUNCTION void write_surface(uint64_t surface, bool wide, int x, int y, int value)
{
    surf2Dwrite(__int_as_float(value), (hipSurfaceObject_t)surface, wide ? 2 * x : x, y);
}

FUNCTION uint shift_bytes(uint low, uint high, int n)
{
    return __builtin_amdgcn_alignbyte(high, low, n);
}

FUNCTION int sad_bytes(uint a, uint b)
{
    return __builtin_amdgcn_sad_u8(a, b, 0);
}

#else

FUNCTION int read_surface(uint64_t surface, bool wide, int x, int y)
{
    return wide ? surf2Dread<unsigned short>(surface, 2 * x, y)
                : surf2Dread<unsigned char>(surface, x, y);
}

FUNCTION void write_surface(uint64_t surface, bool wide, int x, int y, int value)
{
    if (wide)
        surf2Dwrite((unsigned short)value, surface, 2 * x, y);
    else
        surf2Dwrite((unsigned char)value, surface, x, y);
}

FUNCTION uint shift_bytes(uint low, uint high, int n)
{
    return __funnelshift_r(low, high, 8 * n);
}

FUNCTION int sad_bytes(uint a, uint b)
{
    return __vsadu4(a, b);
}

#endif

FUNCTION int ssd_bytes(uint a, uint b)
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 610
    const uint differences = __vabsdiffu4(a, b);
    return __dp4a(differences, differences, 0u);
#else
    int sum = 0;
    UNROLL
    for (int bit = 0; bit < 32; bit += 8) {
        const int difference = to_int(a >> bit & 255) - to_int(b >> bit & 255);
        sum += difference * difference;
    }
    return sum;
#endif
}

FUNCTION int dot_bytes(int a, int b, int sum)
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 610
    return __dp4a(a, b, sum);
#else
    UNROLL
    for (int bit = 0; bit < 32; bit += 8)
        sum += (signed char)(a >> bit) * (signed char)(b >> bit);
    return sum;
#endif
}

/* A kernel's functions are members of its argument, and so see it as GLSL sees its globals. */
template <typename Params> struct Arguments {
    union {
        Params params;
        KernelArguments all;
    };
    static_assert(sizeof(Params) <= sizeof(KernelArguments::params), "too many parameters");
};

#define KERNEL_BEGIN(Params) struct Kernel : Arguments<Params> {
#define KERNEL_END(name)                                                                           \
    }                                                                                              \
    ;                                                                                              \
    extern "C" __global__ void __launch_bounds__(GROUP_SIZE) avd_##name(Kernel kernel)             \
    {                                                                                              \
        kernel.run();                                                                              \
    }

#define load_sample(slot, x, y)     read_surface(all.surfaces[slot], all.wide, x, y)
#define store_sample(slot, x, y, v) write_surface(all.surfaces[slot], all.wide, x, y, v)

/* Told that an address is global, the compiler need not fear that it is shared memory. */
template <typename Type> FUNCTION Type *global_memory(uint64_t address)
{
#ifndef __NVCC__
    return (Type *)(__attribute__((address_space(1))) Type *)address;
#else
    /* With __cvta_global_to_generic(), nvcc 13.0 never finishes some kernels. */
    __builtin_assume(__isGlobal((Type *)address));
    return (Type *)address;
#endif
}

#define load_word(slot, i)      global_memory<uint>(all.buffers[slot])[i]
#define load_quad(slot, i)      global_memory<Quad>(all.buffers[slot])[(i) >> 2]
#define store_word(slot, i, v)  load_word(slot, i) = (v)
#define store_float(slot, i, v) store_word(slot, i, __float_as_uint(v))

FUNCTION void add_sum(uint *sum, uint value)
{
    const uint before = atomicAdd(sum, value);
    if (before >= SUM_FULL)
        atomicOr(sum, SUM_FULL);
}

#define accumulate(slot, i, v) add_sum(&load_word(slot, i), v)
