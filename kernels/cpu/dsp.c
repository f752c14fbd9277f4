#include "kernels/cpu/dsp.h"

#include "config.h"

unsigned cpu_features(void)
{
#ifdef HAVE_AVX2
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return CPU_AVX2;
#endif
    return 0;
}

void dsp_init(Dsp *dsp, unsigned features)
{
    dsp_init_pyramid_c(dsp);
    dsp_init_match_c(dsp);
    dsp_init_transform_c(dsp);
    dsp_init_gain_c(dsp);
    dsp_init_aggregate_c(dsp);

#ifdef HAVE_AVX2
    if (features & CPU_AVX2) {
        dsp_init_pyramid_avx2(dsp);
        dsp_init_match_avx2(dsp);
        dsp_init_transform_avx2(dsp);
        dsp_init_gain_avx2(dsp);
        dsp_init_aggregate_avx2(dsp);
    }
#else
    (void)features;
#endif
}
