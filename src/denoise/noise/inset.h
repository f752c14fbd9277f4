/* A rectangle of the map that is much noisier than the rest, such as a camera's in a slide show. */
#ifndef SRC_DENOISE_NOISE_INSET_H
#define SRC_DENOISE_NOISE_INSET_H

#include "src/denoise/noise/noise_model.h"

/* In cells. */
typedef struct Inset {
    int left, top, columns, rows;
} Inset;

bool inset_find(Inset *out, const NoiseModel *model);

/* The largest strip of the surround, if there is room for one. */
bool inset_beside(Inset *out, const Inset *inset, const Grid *cells);

/* Lowers the map to what the model of such a strip has at its loudest. */
void inset_limit_surround(NoiseModel *model, const NoiseModel *strip);

/* Gives the picture the spectrum of the inset's own model, and its levels there. */
void inset_merge(NoiseModel *model, const NoiseModel *own, const Inset *inset);

#endif
