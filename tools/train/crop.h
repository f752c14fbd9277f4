/* The filter on a small piece of a clip, forwards and backwards. */
#ifndef TRAIN_CROP_H
#define TRAIN_CROP_H

#include "tools/train/clips.h"

/*
 * Filters a random crop of one plane with tubes of 2^kind blocks, and adds to `gradient` that of
 * the logarithm of the error left after aggregation. Returns the decibels that the crop gained.
 */
float crop_learn(GainModel *gradient, const GainModel *model, const NoisyClip *clip, int plane,
                 int kind);

#endif
