#include "kernels/cpu/motion/motion_dsp.h"

#include "config.h"

void motion_dsp_init(MotionDsp *dsp, unsigned features)
{
    dsp_init_pyramid_c(dsp);
    dsp_init_search_c(dsp);
    dsp_init_field_c(dsp);

#if defined(HAVE_AVX2)
    if (features & CPU_AVX2) {
        dsp_init_pyramid_avx2(dsp);
        dsp_init_search_avx2(dsp);
        dsp_init_field_avx2(dsp);
    }
#if defined(HAVE_AVX512)
    if (features & CPU_AVX512)
        dsp_init_search_avx512(dsp);
#endif
#elif defined(HAVE_NEON)
    if (features & CPU_NEON) {
        dsp_init_pyramid_neon(dsp);
        dsp_init_search_neon(dsp);
        dsp_init_field_neon(dsp);
    }
#else
    (void)features;
#endif
}
