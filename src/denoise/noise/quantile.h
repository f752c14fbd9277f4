#ifndef SRC_DENOISE_NOISE_QUANTILE_H
#define SRC_DENOISE_NOISE_QUANTILE_H

/* The value that `share` of them lie below. Reorders them; unlike qsort(), never allocates. */
float quantile(float *values, int count, float share);

#endif
