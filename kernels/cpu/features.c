#include "kernels/cpu/features.h"

#include "config.h"

unsigned cpu_features(void)
{
#if defined(HAVE_AVX2)
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? CPU_AVX2 : 0;
#elif defined(HAVE_NEON)
    return CPU_NEON; /* every aarch64 processor has it */
#else
    return 0;
#endif
}

const char *cpu_features_name(unsigned features)
{
    return features & CPU_AVX2 ? "AVX2" : features & CPU_NEON ? "NEON" : "plain C";
}
