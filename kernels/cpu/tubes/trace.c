#include "config.h"

#include "kernels/cpu/tubes/trace_template.h"

/* NEON is what the compiler makes of plain C there. */
void tracer_init(Tracer *tracer, unsigned features)
{
    *tracer = (Tracer){trace_paths, trace_tubes};
#if defined(HAVE_AVX2)
    if (features & CPU_AVX2)
        tracer_init_avx2(tracer);
#endif
#if defined(HAVE_AVX512)
    if (features & CPU_AVX512)
        tracer_init_avx512(tracer);
#endif
    (void)features;
}
