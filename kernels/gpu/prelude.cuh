/* The kernels' language, for CUDA and HIP. See language.md. */
#ifdef __HIP__
#include <hip/hip_runtime.h>
#elif !defined(__NVCC__)
#include "kernels/gpu/toolkit.cuh"
#endif

#include "kernels/constants.h"
#include "kernels/gpu/arguments.h"
#include "kernels/list.h"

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
#define NEVER_UNROLL _Pragma("unroll 1")

#define HINT(name) bool name = false
#define SPECIALISE(hint, condition, call)                                                          \
    if (condition) {                                                                               \
        hint = true;                                                                               \
        call;                                                                                      \
    } else {                                                                                       \
        call;                                                                                      \
    }

#define THREAD    ((int)threadIdx.x)
#define GROUP     ((int)blockIdx.x - own_part.first_group)
#define BARRIER() __syncthreads()

#define shared_min(word, v) atomicMin(&(word), v)
#define shared_max(word, v) atomicMax(&(word), v)
#define shared_or(word, v)  atomicOr(&(word), v)

#define to_int(v)   ((int)(v))
#define to_uint(v)  ((uint)(v))
#define to_float(v) ((float)(v))

#define imin(a, b)          min(a, b)
#define imax(a, b)          max(a, b)
#define iclip(v, low, high) min(max(v, low), high)
#define iabs(v)             abs(v)
#define highest_bit(v)      (31 - __clz(v))

#ifdef __HIP__

/* Where wavefronts have 32 lanes, the upper half of a vote is empty. */
#define SUBGROUP_WIDTH             ((int)warpSize)
#define subgroup_swap(v, distance) __shfl_xor(v, distance)
#define subgroup_any(voting)       __any(voting)
#define subgroup_count(voting)     ((int)__popcll(__ballot(voting)))
#define subgroup_rank(voting)      ((int)__popcll(__ballot(voting) & ((1ull << LANE) - 1)))

FUNCTION void TEAM_BARRIER()
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

FUNCTION uint shift_bytes(uint low, uint high, int n)
{
    return __builtin_amdgcn_alignbyte(high, low, n);
}

FUNCTION int sad_bytes(uint a, uint b)
{
    return __builtin_amdgcn_sad_u8(a, b, 0);
}

/* RDNA 3 has dropped it again. */
#if defined(__gfx906__) || defined(__gfx908__) || defined(__gfx90a__) || defined(__gfx942__) ||    \
    defined(__gfx950__) || defined(__gfx1030__) || defined(__gfx1031__) || defined(__gfx1032__) || \
    defined(__gfx1034__) || defined(__gfx1035__) || defined(__gfx1036__)
#define HAS_DOT_HALVES

FUNCTION int dot_halves(int a, int b, int sum)
{
    typedef short Halves __attribute__((ext_vector_type(2)));
    return __builtin_amdgcn_sdot2(__builtin_bit_cast(Halves, a), __builtin_bit_cast(Halves, b), sum,
                                  false);
}
#endif

#else

#define SUBGROUP_WIDTH             32
#define subgroup_swap(v, distance) __shfl_xor_sync(~0u, v, distance)
#define subgroup_any(voting)       (__ballot_sync(~0u, voting) != 0)
#define subgroup_count(voting)     __popc(__ballot_sync(~0u, voting))
#define subgroup_rank(voting)      __popc(__ballot_sync(~0u, voting) & ((1u << LANE) - 1))
#define TEAM_BARRIER()             __syncwarp()

FUNCTION uint shift_bytes(uint low, uint high, int n)
{
    return __funnelshift_r(low, high, 8 * n);
}

FUNCTION int sad_bytes(uint a, uint b)
{
    return __vsadu4(a, b);
}

#if __CUDA_ARCH__ >= 610
#define HAS_MIXED_DOT

FUNCTION int gather_bytes(uint a, uint b, uint c, uint d, int n)
{
    return __byte_perm(__byte_perm(a, b, 0x40 + 0x11 * n), __byte_perm(c, d, 0x40 + 0x11 * n),
                       0x5410);
}

FUNCTION int dot_mixed(int low, int high, int bytes, int sum)
{
    return __dp2a_hi(high, bytes, __dp2a_lo(low, bytes, sum));
}
#endif

#endif

#define HAS_SUBGROUPS
#define MOST_SUBGROUPS 2
#define SUBGROUPS      (GROUP_SIZE / SUBGROUP_WIDTH)
#define SUBGROUP       ((int)(threadIdx.x / SUBGROUP_WIDTH))
#define LANE           (threadIdx.x % SUBGROUP_WIDTH)
#define LEADS_SUBGROUP (LANE == 0)

FUNCTION int subgroup_sum(int value)
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    return __reduce_add_sync(~0u, value);
#else
    UNROLL
    for (int distance = 1; distance < SUBGROUP_WIDTH; distance *= 2)
        value += subgroup_swap(value, distance);
    return value;
#endif
}

FUNCTION int dot_samples(uint a, uint b, int sum)
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 610
    return __dp4a(a, b, to_uint(sum));
#elif defined(HAS_DOT_HALVES) || defined(__GFX11__) || defined(__GFX12__)
    return __builtin_amdgcn_udot4(a, b, sum, false);
#else
    UNROLL
    for (int bit = 0; bit < 32; bit += 8)
        sum += (a >> bit & 255) * (b >> bit & 255);
    return sum;
#endif
}

FUNCTION int dot_bytes(int a, int b, int sum)
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 610
    return __dp4a(a, b, sum);
#elif defined(__GFX11__) || defined(__GFX12__)
    return __builtin_amdgcn_sudot4(true, a, true, b, sum, false);
#elif defined(HAS_DOT_HALVES)
    return __builtin_amdgcn_sdot4(a, b, sum, false);
#else
    UNROLL
    for (int bit = 0; bit < 32; bit += 8)
        sum += (signed char)(a >> bit) * (signed char)(b >> bit);
    return sum;
#endif
}

/* A kernel's functions are members of a class, and so see these as GLSL sees its globals. */
#define KERNEL_BEGIN(Params)                                                                       \
    struct Code {                                                                                  \
        const KernelPart &own_part;                                                                \
        const Params &params = reinterpret_cast<const Params &>(own_part.params);                  \
        static_assert(sizeof(Params) <= sizeof(KernelPart::params), "too many parameters");
#define KERNEL_END(name)                                                                           \
    }                                                                                              \
    ;

/* Clang would give every thread a copy of all the parts. Of a copy of one it keeps what is used. */
#ifdef __NVCC__
#define PARTS arguments.parts
typedef const KernelPart &OwnPart;
#elif defined(__HIP__)
#define PARTS ((const KernelPart *)__builtin_amdgcn_kernarg_segment_ptr())
typedef const KernelPart &OwnPart;
#else
#define PARTS arguments.parts
typedef const KernelPart OwnPart;
#endif

#define ENTRY_POINT(name, kernels)                                                                 \
    extern "C" __global__ void __launch_bounds__(GROUP_SIZE)                                       \
        avd_##name(const KernelArguments arguments)                                                \
    {                                                                                              \
        int i = 0;                                                                                 \
        NEVER_UNROLL while ((int)blockIdx.x >= PARTS[i].end_group) i++;                            \
        OwnPart part = PARTS[i];                                                                   \
        kernels                                                                                    \
    }
#define RUN_PART(name)                                                                             \
    if (part.kernel == KERNEL_##name)                                                              \
        return name##_kernel::Code{part}.run();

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

#define load_word(slot, i)      global_memory<uint>(own_part.buffers[slot])[i]
#define load_later(slot, i, n)  (&load_word(slot, i))[n]
#define load_half(slot, i, n)   ((int)((const short *)&load_word(slot, i))[n])
#define load_quad(slot, i, n)   ((const Quad *)&load_word(slot, i))[n]
#define store_word(slot, i, v)  load_word(slot, i) = (v)
#define store_float(slot, i, v) store_word(slot, i, __float_as_uint(v))
#define add_word(slot, i, v)    atomicAdd(&load_word(slot, i), v)
#define or_word(slot, i, v)     atomicOr(&load_word(slot, i), v)

#define HAS_WIDE_ADD
typedef unsigned long long Wide;
#define wide_of(low, high)   ((Wide)(high) << 32 | (low))
#define add_wide(slot, i, v) atomicAdd((Wide *)&load_word(slot, i), v)
