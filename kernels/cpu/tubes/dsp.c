#include "kernels/cpu/tubes/dsp.h"

#include "config.h"

void dsp_init(Dsp *dsp, unsigned features)
{
    dsp_init_tracking_c(dsp);
    dsp_init_transform_c(dsp);
    dsp_init_guide_c(dsp);
    dsp_init_gain_c(dsp);
    dsp_init_aggregate_c(dsp);

#if defined(HAVE_AVX2)
    if (features & CPU_AVX2) {
        dsp_init_tracking_avx2(dsp);
        dsp_init_transform_avx2(dsp);
        dsp_init_spectrum_avx2(dsp);
        dsp_init_aggregate_avx2(dsp);
    }
#if defined(HAVE_AVX512)
    if (features & CPU_AVX512) {
        dsp_init_tracking_avx512(dsp);
        dsp_init_transform_avx512(dsp);
        dsp_init_spectrum_avx512(dsp);
        dsp_init_aggregate_avx512(dsp);
    }
#endif
#elif defined(HAVE_NEON)
    if (features & CPU_NEON) {
        dsp_init_tracking_neon(dsp);
        dsp_init_transform_neon(dsp);
        dsp_init_guide_neon(dsp);
        dsp_init_gain_neon(dsp);
        dsp_init_aggregate_neon(dsp);
    }
#else
    (void)features;
#endif
}
