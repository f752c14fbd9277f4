#include "kernels/cpu/tubes/trace_template.h"

void tracer_init_avx2(Tracer *tracer)
{
    *tracer = (Tracer){trace_paths, trace_tubes};
}
