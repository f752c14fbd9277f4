/* One seeded sequence for the whole program, so that training is repeatable. */
#ifndef TRAIN_RANDOM_H
#define TRAIN_RANDOM_H

#include <stdlib.h>

static inline float random_between(float low, float high)
{
    return low + (high - low) * (float)drand48();
}

static inline int random_below(int count)
{
    return (int)(lrand48() % count);
}

#endif
