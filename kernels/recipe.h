/* How the tubes of one plane are found and filtered. */
#ifndef KERNELS_RECIPE_H
#define KERNELS_RECIPE_H

#include <stdbool.h>

#include "kernels/tables.h"

typedef enum Guide {
    GUIDE_NONE,
    GUIDE_LUMA,  /* for chroma: luma, reduced to its shape */
    GUIDE_PILOT, /* the result of the round before */
} Guide;

/* The trained gains. */
typedef enum ModelName {
    MODEL_QUICK, /* also fills holes */
    MODEL_LUMA,
    MODEL_CHROMA, /* this one and those after it need a guide */
    MODEL_PILOT,
    MODEL_WIDE,
    MODELS,
} ModelName;

typedef struct Recipe {
    int grids; /* of each span */
    ModelName model;
    Guide guide;
    bool track; /* whether tubes correct their vectors: on the guide, if there is one */
    int sweeps; /* that fit the temporal transform to the pilot */
} Recipe;

#endif
