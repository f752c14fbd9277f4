#include "kernels/cpu/features.h"

#include "config.h"

unsigned cpu_features(void)
{
#if defined(HAVE_AVX2)
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return 0;
#if defined(HAVE_AVX512)
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vnni"))
        return CPU_AVX2 | CPU_AVX512;
#endif
    return CPU_AVX2;
#elif defined(HAVE_NEON)
    return CPU_NEON; /* every aarch64 processor has it */
#else
    return 0;
#endif
}

const char *cpu_features_name(unsigned features)
{
    return features & CPU_AVX512 ? "AVX-512"
           : features & CPU_AVX2 ? "AVX2"
           : features & CPU_NEON ? "NEON"
                                 : "plain C";
}
