/* The survey sees a tube's frequencies in a few classes, for each band of time. */
#ifndef SRC_DENOISE_NOISE_CLASSES_H
#define SRC_DENOISE_NOISE_CLASSES_H

#include "kernels/types.h"

#define CLASSES 10
#define POWERS  (BANDS * CLASSES)

/* The first row and column have their own, since stripes and streaks gather there. */
// clang-format off
static const uint8_t class_of[BLOCK_AREA] = {
    0, 1, 1, 3, 3, 3, 3, 3,
    2, 5, 5, 6, 6, 7, 7, 8,
    2, 5, 6, 6, 7, 7, 8, 8,
    4, 6, 6, 7, 7, 8, 8, 9,
    4, 6, 7, 7, 8, 8, 9, 9,
    4, 7, 7, 8, 8, 9, 9, 9,
    4, 7, 8, 8, 9, 9, 9, 9,
    4, 8, 8, 9, 9, 9, 9, 9,
};
// clang-format on
static const float class_sizes[CLASSES] = {1, 2, 2, 5, 5, 3, 7, 11, 13, 15};

/* A band that the tube is too short for gets the figures of its last. */
static inline const float *band_or_last(const NoiseSample *sample, int band, int length)
{
    return sample->band[band_planes(band, length) ? band : band_of(length - 1, length)];
}

static inline void class_means(float *restrict out, const float powers[BLOCK_AREA])
{
    float sums[CLASSES] = {0};
#pragma GCC unroll 64
    for (int f = 0; f < BLOCK_AREA; f++)
        sums[class_of[f]] += powers[f];
    for (int i = 0; i < CLASSES; i++)
        out[i] = sums[i] * (1 / class_sizes[i]);
}

/* The mean of each class, by band. */
static inline void sample_powers(float *restrict out, const NoiseSample *sample, int length)
{
    for (int band = 0; band < BANDS; band++, out += CLASSES)
        class_means(out, band_or_last(sample, band, length));
}

#endif
