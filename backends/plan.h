/* Settings and picture format, lowered to what a back end has to do. */
#ifndef BACKENDS_PLAN_H
#define BACKENDS_PLAN_H

#include <stdbool.h>

#include "kernels/motion_constants.h"
#include "kernels/types.h"

/* What can happen to pictures. The denoiser decides when. */
typedef enum Stage {
    STAGE_INGEST,  /* one picture: takes in Picture.planes */
    STAGE_MOTION,  /* two adjacent pictures: the vectors between them; fills the second's matches */
    STAGE_MEASURE, /* a span: fills the first picture's samples */
    STAGE_FILTER,  /* a span: adds one grid of tubes to its pictures */
    STAGE_RESOLVE, /* one picture: puts the result in Picture.planes */
    STAGES,
} Stage;

typedef enum PassKind {
    PASS_BLUR,
    PASS_HALVE,
    PASS_SEARCH,
    PASS_SPREAD, /* a search among the vectors of the same level */
    PASS_SOLVE,
    PASS_MEDIAN,
    PASS_INVERT,
    PASS_MATCH,
    PASS_MEASURE,
    PASS_TUBES,
    PASS_RESOLVE,
    PASS_KINDS,
} PassKind;

typedef enum ResourceKind {
    RESOURCE_NONE,
    RESOURCE_PLANE,
    RESOURCE_PYRAMID,
    RESOURCE_FITS,
    RESOURCE_FOUND, /* vectors before their median */
    RESOURCE_VECTORS,
    RESOURCE_MATCHES,
    RESOURCE_SAMPLES,
    RESOURCE_SUMS,
} ResourceKind;

typedef struct Resource {
    ResourceKind kind;
    int index; /* its plane or level */
} Resource;

#define PASS_INPUTS 3

typedef struct Pass {
    char name[24];
    PassKind kind;
    Stage stage;
    Resource inputs[PASS_INPUTS]; /* any unused ones come last */
    Resource output;
} Pass;

typedef struct Level {
    int width, height;
    int columns, rows; /* of cells */
    int directions;    /* that are searched, backward first */
    int candidates;    /* 1 or CANDIDATES */
    int steps;         /* of one pixel, from the best candidate */
} Level;

typedef enum MotionEffort {
    MOTION_QUICK,
    MOTION_NORMAL,
    MOTION_THOROUGH,
    MOTION_EFFORTS,
} MotionEffort;

#define MAX_PASSES (MAX_MOTION_PASSES + 3 * MAX_PLANES)

typedef struct Plan {
    int planes;
    PlaneShape shapes[MAX_PLANES];
    bool filtered[MAX_PLANES];

    MotionEffort motion_effort;
    int levels;
    Level pyramid[MAX_LEVELS];
    int match_level;

    int pictures;      /* in use at one time, at most */
    int tube_length;   /* pictures that are being added to at one time, at most */
    int noise_samples; /* tubes measured in a plane, at most */

    int pass_count;
    Pass passes[MAX_PASSES];
} Plan;

#endif
