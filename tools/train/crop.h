/* One round of the filter on a small piece of an example, forwards and backwards. */
#ifndef TRAIN_CROP_H
#define TRAIN_CROP_H

#include "tools/train/example.h"
#include "tools/train/network.h"

typedef struct Lesson {
    Example *example;
    int round, plane;
    float importance;
} Lesson;

/*
 * Filters a random crop with the network as the kernels round it, and sets its
 * slopes to those of the error left after aggregation. Returns the logarithm of that error.
 */
float crop_learn(Network *network, const Lesson *lesson);

#endif
