/* The kernels' language, for Vulkan. See language.md. */
#include "kernels/gpu/launch.h"

layout(local_size_x = GROUP_SIZE) in;

#if SAMPLE_BITS == 8
#define SAMPLE_FORMAT r8ui
#else
#define SAMPLE_FORMAT r16ui
#endif

/* Not arrays, since not every driver can index those of images. */
layout(binding = 0, SAMPLE_FORMAT) uniform uimage2D surface0;
layout(binding = 1, SAMPLE_FORMAT) uniform uimage2D surface1;
layout(binding = 2, SAMPLE_FORMAT) uniform uimage2D surface2;
layout(binding = 3, SAMPLE_FORMAT) uniform uimage2D surface3;
layout(binding = 4, SAMPLE_FORMAT) uniform uimage2D surface4;
layout(binding = 5, SAMPLE_FORMAT) uniform uimage2D surface5;
layout(binding = 6, SAMPLE_FORMAT) uniform uimage2D surface6;
layout(binding = 7, SAMPLE_FORMAT) uniform uimage2D surface7;
layout(binding = 8, SAMPLE_FORMAT) uniform uimage2D surface8;
layout(binding = 9, std430) restrict buffer Buffer0 { uint words0[]; };
layout(binding = 10, std430) restrict buffer Buffer1 { uint words1[]; };
layout(binding = 11, std430) restrict buffer Buffer2 { uint words2[]; };
layout(binding = 12, std430) restrict buffer Buffer3 { uint words3[]; };

#define STRUCT(Name) struct Name
#define SHARED       shared
#define FUNCTION
#define UNROLL [[unroll]]
#define KERNEL_BEGIN(Params) layout(push_constant, std430) uniform Arguments { Params params; };
#define KERNEL_END(name) void main() { run(); }

#define THREAD    int(gl_LocalInvocationID.x)
#define GROUP_X   int(gl_WorkGroupID.x)
#define GROUP_Y   int(gl_WorkGroupID.y)
#define BARRIER() barrier()

#define to_int          int
#define to_uint         uint
#define to_float        float
#define round_to_int(f) int(roundEven(f))
#define imin            min
#define imax            max
#define iclip           clamp
#define iabs            abs
#define fmin2           min
#define fmax2           max
#define fclip           clamp
#define fabs2           abs

int load_sample(int slot, int x, int y)
{
    const ivec2 at = ivec2(x, y);
    if (slot == 0) return int(imageLoad(surface0, at).r);
    if (slot == 1) return int(imageLoad(surface1, at).r);
    if (slot == 2) return int(imageLoad(surface2, at).r);
    if (slot == 3) return int(imageLoad(surface3, at).r);
    if (slot == 4) return int(imageLoad(surface4, at).r);
    if (slot == 5) return int(imageLoad(surface5, at).r);
    if (slot == 6) return int(imageLoad(surface6, at).r);
    if (slot == 7) return int(imageLoad(surface7, at).r);
    return int(imageLoad(surface8, at).r);
}

#define PASTE(name, slot) name##slot
#define SLOT(name, slot)  PASTE(name, slot)

#define store_sample(slot, x, y, v) imageStore(SLOT(surface, slot), ivec2(x, y), uvec4(v))
#define load_word(slot, i)          SLOT(words, slot)[i]
#define store_word(slot, i, v)      SLOT(words, slot)[i] = (v)
#define load_float(slot, i)         uintBitsToFloat(load_word(slot, i))
#define store_float(slot, i, v)     store_word(slot, i, floatBitsToUint(v))
#define accumulate(slot, i, weight, removed) \
    (atomicAdd(load_word(slot, 2 * (i)), uint(weight)), \
     atomicAdd(load_word(slot, 2 * (i) + 1), uint(removed)))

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
