/* Settings and picture format, lowered to what a back end has to do. */
#ifndef BACKENDS_PLAN_H
#define BACKENDS_PLAN_H

#include <stdbool.h>

#include "backends/graph.h"
#include "base/common.h"
#include "kernels/motion_constants.h"
#include "kernels/nlmeans_constants.h"
#include "kernels/recipe.h"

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

#define MAX_ROUNDS 3
#define MAX_GRIDS  12

/* One run of tubes over the video. */
typedef struct Round {
    int length; /* of its tubes, where the scene allows */
    int hop;    /* frames from one span to the next */
    Recipe luma, chroma;
    int coarse_plane; /* the plane that holds luma at half its size, if it filters one; or 0 */
} Round;

static inline const Recipe *round_recipe(const Round *round, int plane)
{
    return plane && plane != round->coarse_plane ? &round->chroma : &round->luma;
}

/* What a tube counts for at most. It leaves room for four times the blocks that usually cover a
 * sample, as at the ends of a scene and where motion converges. Repeats bring spans closer
 * together, by the factor `crowding`. */
static inline int round_weight_limit(const Round *round, int plane, int crowding)
{
    const int blocks =
        round->length / round->hop * round_recipe(round, plane)->grids * imax(crowding, 1);
    return imin(WEIGHT_FULL / 4 / blocks, SHARE_ONE - 1);
}

/* Measures noise, and with tubes of one block fills holes. */
static const Recipe plain_recipe = {.grids = 1, .model = MODEL_QUICK};

/* Non-local means takes the place of the tubes of a single round. It has no sums, and its recipes
 * only say how cells follow the motion. */
typedef struct Nlmeans {
    bool used;
    int temporal_radius, search_radius, patch_radius;
} Nlmeans;

static inline int nlmeans_layers(const Nlmeans *nlmeans)
{
    return nlmeans->used ? 2 * nlmeans->temporal_radius + 1 : 0;
}

/* How far pictures get. */
typedef enum Purpose {
    PURPOSE_MOTION,
    PURPOSE_MEASURE,
    PURPOSE_FILTER,
} Purpose;

typedef struct Plan {
    Purpose purpose;
    int planes, frame_planes; /* with the coarse plane, and without it */
    PlaneShape shapes[MAX_PLANES];
    bool filtered[MAX_PLANES];

    MotionEffort motion;
    bool inherits; /* level 0 takes its vectors from level 1, and is not searched */
    int levels;
    Level pyramid[MAX_LEVELS];
    int match_level;

    int pictures;      /* in use at one time, at most */
    int window;        /* of those, how many have been ingested */
    int noise_samples; /* tubes measured in a plane, at most */

    int round_count;
    Round rounds[MAX_ROUNDS];
    Nlmeans nlmeans;

    bool for_gpu;
    Graph graph;
} Plan;

#endif
