/* The kernels' parameters and the layout of their buffers. Offsets count 32-bit words. */
#ifndef KERNELS_GPU_PARAMS_H
#define KERNELS_GPU_PARAMS_H

#include "kernels/constants.h"
#include "kernels/gpu/launch.h"

#ifndef STRUCT
#define STRUCT(Name)                                                                               \
    typedef struct Name Name;                                                                      \
    struct Name
#endif

/* Buffers of the motion kernels, and of the others. */
#define BUFFER_VECTORS   0
#define BUFFER_PYRAMIDS  1
#define BUFFER_MATCHES   2
#define BUFFER_CONSTANTS 1
#define BUFFER_SAMPLES   2
#define BUFFER_GUIDES    3
#define BUFFER_OUTPUT    3 /* a picture of any kind, while it is written */
#define BUFFER_CELLS     4
#define BUFFER_BACKDROPS 5
#define BUFFER_PATHS     6
#define BUFFER_RESULT    7 /* noise samples, sums or layers */

#include "kernels/gpu/tube_params.h"

#include "kernels/gpu/motion_params.h"
#include "kernels/gpu/nlmeans_params.h"

#endif
