/* The self-test's kernels: one for each line of cases.h, and some with planted faults. */
#include <cuda_pipeline.h>

#include "cases.h"
#include "common.h"

#define KERNEL extern "C" __global__ void

__constant__ __align__(8) u32 table[64];
__constant__ u32 fixed_table[4] = {4, 6, 10, 14};
__device__ u32 primes[4] = {2, 3, 5, 7};

__device__ u32 sum4(uint4 v)
{
    return v.x + v.y + v.z + v.w;
}

__device__ u32 dp4a_mixed(u32 a, u32 b, u32 c)
{
    asm("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(c) : "r"(a), "r"(b));
    return c;
}

__device__ u32 pack_saturated(u32 a, u32 b, u32 c)
{
    asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %0;" : "+r"(c) : "r"(a), "r"(b));
    return c;
}

__device__ u32 saturated(u32 a)
{
    asm("cvt.sat.s16.s32 %0, %0;" : "+r"(a));
    return a;
}

__device__ u32 bit_field(u32 a, u32 b, u32 c)
{
    u32 mask, extended;
    asm("bmsk.clamp.b32 %0, %1, %2;" : "=r"(mask) : "r"(b & 15), "r"(c & 15));
    asm("szext.clamp.s32 %0, %1, %2;" : "=r"(extended) : "r"(a), "r"(c % 16 + 1));
    return mask ^ extended;
}

/* Each eight lanes go round the loop a different number of times. */
__device__ u32 sum_of_octet(u32 a, u32 t)
{
    const u32 mask = 0xffu << (t & 24);
    u32 total = 0;
#pragma unroll 1
    for (u32 round = 0; round <= (t & 31) / 8; round++) {
        u32 v = a + round;
        for (int step = 1; step < 8; step *= 2)
            v += __shfl_xor_sync(mask, v, step);
        total += __reduce_max_sync(mask, v) - 8 * round;
    }
    return total;
}

/* Only __syncwarp orders these accesses. */
__device__ u32 through_shared(u32 a, u32 b, u32 c)
{
    extern __shared__ uint4 quads[];
    __shared__ uint2 pairs[THREADS];
    __shared__ signed char bytes[THREADS];
    __shared__ unsigned short halves[THREADS];
    const int i = threadIdx.x;
    quads[i] = make_uint4(a, b, c, 0);
    pairs[i] = make_uint2(a, c);
    bytes[i] = a;
    halves[i] = b;
    __syncwarp();
    const uint2 two = pairs[i ^ 4];
    return sum4(quads[i ^ 1]) + bytes[i ^ 2] + halves[i ^ 3] + two.x + two.y;
}

__device__ u32 through_octet(u32 a)
{
    __shared__ u32 words[THREADS];
    const u32 mask = 0xffu << (threadIdx.x & 24);
    for (u32 round = 0; round <= (threadIdx.x & 31) / 8; round++) {
        words[threadIdx.x] = a + 1;
        __syncwarp(mask);
        a = words[threadIdx.x ^ 7];
        __syncwarp(mask);
    }
    return a;
}

__device__ u32 staged_copy(const u32 *in)
{
    __shared__ u32 words[128];
    for (int i = threadIdx.x; i < 128; i += THREADS)
        __pipeline_memcpy_async(words + i, in + i, 4);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    return words[threadIdx.x ^ 37];
}

__device__ u32 shared_atomics(u32 a, u32 b, u32 c)
{
    __shared__ u32 words[6];
    __shared__ u64 sum;
    if (threadIdx.x < 6)
        words[threadIdx.x] = threadIdx.x == 4 ? ~0u : 0;
    if (threadIdx.x == 6)
        sum = 0;
    __syncthreads();
    atomicAdd(words + (a & 3), b);
    atomicAdd(words + (a & 3), 1);
    atomicMin(words + 4, c);
    atomicXor(words + 5, b);
    atomicAdd(&sum, pair(a, b));
    __syncthreads();
    return words[a & 3] ^ words[4] ^ words[5] ^ fold(sum);
}

#define CASE(name, device, host)                                                                   \
    KERNEL case_##name(const u32 *in, u32 *out)                                                    \
    {                                                                                              \
        const u32 t = blockIdx.x * blockDim.x + threadIdx.x;                                       \
        const u32 a = in[3 * t], b = in[3 * t + 1], c = in[3 * t + 2];                             \
        (void)a, (void)b, (void)c;                                                                 \
        out[t] = device;                                                                           \
    }
CASES(CASE)

/* Wide and narrow stores, from a grid of three dimensions. */
KERNEL stores(const u32 *in, u32 *out)
{
    const u32 group = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    const u32 t =
        ((group * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    const u32 *from = in + 8 * t;
    u32 *to = out + 8 * t;
    *(uint4 *)to = make_uint4(from[0], from[1], from[2], from[3]);
    *(uint2 *)(to + 4) = make_uint2(from[4], from[5]);
    for (int i = 0; i < 4; i++)
        ((volatile char *)(to + 6))[i] = from[6] >> 8 * i;
    for (int i = 0; i < 2; i++)
        ((volatile short *)(to + 7))[i] = from[7] >> 16 * i;
}

/* In a group of one warp, the compiler may drop the barrier. */
KERNEL __launch_bounds__(32) one_warp(const u32 *in, u32 *out)
{
    __shared__ u32 words[32];
    words[threadIdx.x ^ 1] = in[32 * blockIdx.x + (threadIdx.x ^ 1)];
    __syncthreads();
    out[32 * blockIdx.x + threadIdx.x] = words[threadIdx.x];
}

KERNEL add(u32 *words, u32 amount)
{
    words[threadIdx.x] = 2 * words[threadIdx.x] + amount;
}

KERNEL global_atomics(const u32 *in, u32 *out)
{
    const u32 *own = in + 3 * (blockIdx.x * blockDim.x + threadIdx.x);
    atomicAdd((u64 *)out, pair(own[0], own[1]));
    atomicMax((int *)out + 2, own[2]);
    atomicAdd(out + 4, atomicAdd(out + 3, 1));
    atomicCAS(out + 5, 0, 77);
}

KERNEL planted_race(const u32 *in, u32 *out)
{
    __shared__ u32 words[THREADS];
    words[threadIdx.x] = in[threadIdx.x];
    __syncwarp(); /* too weak: the word is another warp's */
    out[blockIdx.x * THREADS + threadIdx.x] = words[(threadIdx.x + 32) % THREADS];
}

KERNEL planted_warp_race(const u32 *in, u32 *out)
{
    __shared__ u32 words[THREADS];
    words[threadIdx.x] = in[threadIdx.x];
    __syncwarp(0xffffu << (threadIdx.x & 16)); /* too weak: the word is the other half's */
    out[blockIdx.x * THREADS + threadIdx.x] = words[threadIdx.x ^ 16];
}

KERNEL planted_global_race(const u32 *in, u32 *out)
{
    out[threadIdx.x] += in[blockIdx.x];
}

KERNEL planted_barrier(const u32 *in, u32 *out)
{
    if (in[threadIdx.x] & 1) {
        out[threadIdx.x] = 1;
        __syncthreads();
    }
}

KERNEL planted_global_range(const u32 *in, u32 *out)
{
    out[blockIdx.x * THREADS + threadIdx.x + 1] = 0;
}

KERNEL planted_shared_range(const u32 *in, u32 *out)
{
    __shared__ volatile u32 words[THREADS];
    words[threadIdx.x + 4 * THREADS] = 1;
}

KERNEL planted_unknown(const u32 *in, u32 *out)
{
    asm volatile("pmevent 1;");
}
