#ifndef KERNELS_CPU_FEATURES_H
#define KERNELS_CPU_FEATURES_H

enum {
    CPU_AVX2 = 1 << 0, /* with FMA */
    CPU_NEON = 1 << 1,
};

/* What this processor offers, of what was built. */
unsigned cpu_features(void);

const char *cpu_features_name(unsigned features);

#endif
