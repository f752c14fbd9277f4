/* The kernels' language, for Vulkan. See language.md. */
#include "kernels/gpu/launch.h"

layout(local_size_x = GROUP_SIZE) in;

#if SAMPLE_BITS == 8
#define SAMPLE_FORMAT r8ui
#else
#define SAMPLE_FORMAT r16ui
#endif

layout(binding = 0, SAMPLE_FORMAT) uniform uimage2D surface0;
layout(binding = 1, std430) restrict buffer Buffer0 { uint words0[]; };
layout(binding = 2, std430) restrict buffer Buffer1 { uint words1[]; };
layout(binding = 3, std430) restrict buffer Buffer2 { uint words2[]; };
layout(binding = 4, std430) restrict buffer Buffer3 { uint words3[]; };
layout(binding = 5, std430) restrict buffer Buffer4 { uint words4[]; };
layout(binding = 6, std430) restrict buffer Buffer5 { uint words5[]; };
layout(binding = 7, std430) restrict buffer Buffer6 { uint words6[]; };
layout(binding = 8, std430) restrict buffer Buffer7 { uint words7[]; };
/* The constants once more. */
layout(binding = 2, std430) readonly buffer Quads1 { ivec4 quads1[]; };

#define STRUCT(Name) struct Name
#define SHARED       shared
#define FUNCTION
#define UNROLL [[unroll]]
#define ROLLED [[dont_unroll]]
#define KERNEL_BEGIN(Params) layout(push_constant, std430) uniform Arguments { Params params; };
#define KERNEL_END(name) void main() { run(); }

#define THREAD    int(gl_LocalInvocationID.x)
#define GROUP_X   int(gl_WorkGroupID.x)
#define GROUP_Y   int(gl_WorkGroupID.y)
#define BARRIER() barrier()

#define shared_min atomicMin
#define shared_max atomicMax

#define to_int          int
#define to_uint         uint
#define to_float        float
#define imin            min
#define imax            max
#define iclip           clamp
#define iabs            abs
#define highest_bit     findMSB
#define Quad            ivec4

#define PASTE(name, slot) name##slot
#define SLOT(name, slot)  PASTE(name, slot)

#define load_sample(slot, x, y)     int(imageLoad(SLOT(surface, slot), ivec2(x, y)).r)
#define store_sample(slot, x, y, v) imageStore(SLOT(surface, slot), ivec2(x, y), uvec4(v))
#define load_word(slot, i)          SLOT(words, slot)[i]
#define store_word(slot, i, v)      SLOT(words, slot)[i] = (v)
#define load_quad(slot, i)          SLOT(quads, slot)[(i) >> 2]
#define store_float(slot, i, v)     store_word(slot, i, floatBitsToUint(v))
#define accumulate(slot, i, v) \
    if (atomicAdd(load_word(slot, i), v) >= SUM_FULL) atomicOr(load_word(slot, i), SUM_FULL)

/* Two shifts, since one of 32 bits is undefined. */
uint shift_bytes(uint low, uint high, int n)
{
    return low >> 8 * n | high << 8 << 8 * (3 - n);
}

ivec4 bytes_of(uint word)
{
    return ivec4(uvec4(word) >> uvec4(0, 8, 16, 24) & 255u);
}

int sad_bytes(uint a, uint b)
{
    const ivec4 d = abs(bytes_of(a) - bytes_of(b));
    return d.r + d.g + d.b + d.a;
}

int ssd_bytes(uint a, uint b)
{
    const ivec4 d = bytes_of(a) - bytes_of(b);
    return d.r * d.r + d.g * d.g + d.b * d.b + d.a * d.a;
}

int dot_bytes(int a, int b, int sum)
{
    UNROLL
    for (int bit = 0; bit < 32; bit += 8)
        sum += bitfieldExtract(a, bit, 8) * bitfieldExtract(b, bit, 8);
    return sum;
}
