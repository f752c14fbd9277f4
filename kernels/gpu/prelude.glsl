/* The kernels' language, for Vulkan. See language.md. */
#extension GL_EXT_control_flow_attributes : require
#ifdef HAS_SUBGROUPS
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_EXT_spirv_intrinsics : require
#endif

#include "kernels/gpu/launch.h"

layout(local_size_x = GROUP_SIZE) in;

layout(binding = 0, std430) restrict buffer Buffer0 { uint words0[]; };
layout(binding = 1, std430) restrict buffer Buffer1 { uint words1[]; };
/* These two are the same where a picture is resolved in place. */
layout(binding = 2, std430) buffer Buffer2 { uint words2[]; };
layout(binding = 3, std430) buffer Buffer3 { uint words3[]; };
layout(binding = 4, std430) restrict buffer Buffer4 { uint words4[]; };
layout(binding = 5, std430) restrict buffer Buffer5 { uint words5[]; };
layout(binding = 6, std430) restrict buffer Buffer6 { uint words6[]; };
layout(binding = 7, std430) restrict buffer Buffer7 { uint words7[]; };
/* The constants once more. */
layout(binding = 1, std430) readonly buffer Quads1 { ivec4 quads1[]; };

#define STRUCT(Name) struct Name
#define SHARED       shared
#define FUNCTION
#define UNROLL [[unroll]]
#define ROLLED [[dont_unroll]]
#define NEVER_UNROLL ROLLED
#define HINT(name) const bool name = false
#define SPECIALISE(hint, condition, call) call
#define KERNEL_BEGIN(Params) \
    layout(push_constant, std430) uniform Arguments { int first_group; Params params; };
#define KERNEL_END(name) void main() { run(); }

#define THREAD    int(gl_LocalInvocationID.x)
#define GROUP     (first_group + int(gl_WorkGroupID.x))
#define BARRIER() barrier()

#define shared_min atomicMin
#define shared_max atomicMax
#define shared_or  atomicOr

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

#define load_word(slot, i)      SLOT(words, slot)[i]
#define store_word(slot, i, v)  SLOT(words, slot)[i] = (v)
#define load_later(slot, i, n)  SLOT(words, slot)[(i) + (n)]
#define load_half(slot, i, n)   bitfieldExtract(int(load_later(slot, i, (n) >> 1)), 16 * ((n) & 1), 16)
#define load_quad(slot, i, n)   SLOT(quads, slot)[((i) >> 2) + (n)]
#define store_float(slot, i, v) store_word(slot, i, floatBitsToUint(v))
#define add_word(slot, i, v)    atomicAdd(load_word(slot, i), v)
#define or_word(slot, i, v)     atomicOr(load_word(slot, i), v)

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

#ifdef HAS_SUBGROUPS

/* Intel's drivers choose a width for each kernel, which need not be gl_SubgroupSize. */
#define MOST_SUBGROUPS             TEAMS
#define SUBGROUPS                  int(gl_NumSubgroups)
#define SUBGROUP                   int(gl_SubgroupID)
#define LEADS_SUBGROUP             subgroupElect()
#define TEAM_BARRIER()             subgroupBarrier()
#define subgroup_swap(v, distance) subgroupShuffleXor(v, uint(distance))
#define subgroup_sum               subgroupAdd
#define subgroup_any               subgroupAny
#define subgroup_count(voting)     int(subgroupBallotBitCount(subgroupBallot(voting)))
#define subgroup_rank(voting)      int(subgroupBallotExclusiveBitCount(subgroupBallot(voting)))

/* OpSDot and OpUDot on packed bytes, for which older compilers have no name. */
spirv_instruction(extensions = ["SPV_KHR_integer_dot_product"], capabilities = [6018, 6019], id = 4450)
int packed_dot(int a, int b, spirv_literal int format);
spirv_instruction(extensions = ["SPV_KHR_integer_dot_product"], capabilities = [6018, 6019], id = 4451)
uint unsigned_dot(uint a, uint b, spirv_literal int format);

int dot_samples(uint a, uint b, int sum)
{
    return sum + int(unsigned_dot(a, b, 0));
}

int dot_bytes(int a, int b, int sum)
{
    return sum + packed_dot(a, b, 0);
}

#else

int dot_samples(uint a, uint b, int sum)
{
    const ivec4 products = bytes_of(a) * bytes_of(b);
    return sum + products.r + products.g + products.b + products.a;
}

int dot_bytes(int a, int b, int sum)
{
    UNROLL
    for (int bit = 0; bit < 32; bit += 8)
        sum += bitfieldExtract(a, bit, 8) * bitfieldExtract(b, bit, 8);
    return sum;
}

#endif
