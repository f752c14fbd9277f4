/* What works on a tube's coefficients. */
#include "kernels/cpu/x86/words512.h"

#include "kernels/cpu/x86/gain_template.h"
#include "kernels/cpu/x86/guide_template.h"

void dsp_init_spectrum_avx512(Dsp *dsp)
{
    dsp->fit_guide = fit_guide;
    dsp->concentrate = concentrate;
    dsp->mix = mix;
    dsp->sum_magnitudes = sum_magnitudes;
    dsp->isolate_noise = isolate_noise;
}
