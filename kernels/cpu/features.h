#ifndef KERNELS_CPU_FEATURES_H
#define KERNELS_CPU_FEATURES_H

enum {
    CPU_AVX2 = 1 << 0, /* with FMA */
    CPU_NEON = 1 << 1,
    CPU_AVX512 = 1 << 2, /* with BW, VL, VBMI and VNNI, as from Ice Lake and Zen 4 on */
};

/* What this processor offers, of what was built. */
unsigned cpu_features(void);

const char *cpu_features_name(unsigned features);

#endif
