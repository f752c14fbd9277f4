/*
 * The passes of a job, and the resources that they read and write.
 *
 * A back end allocates exactly these resources, gives a pass only those that it names, and orders
 * two passes only where one writes what the other uses.
 */
#ifndef BACKENDS_GRAPH_H
#define BACKENDS_GRAPH_H

#include "base/error.h"
#include "kernels/list.h"
#include "kernels/surface.h"

/* What can happen to pictures. The denoiser decides when. */
typedef enum Stage {
    STAGE_INGEST,  /* one picture: takes in Picture.planes */
    STAGE_MOTION,  /* two adjacent pictures: the vectors between them; fills the second's matches */
    STAGE_MEASURE, /* a span: fills the first picture's samples */
    STAGE_FILTER,  /* a span: adds grids of tubes to its pictures, or filters its anchor */
    STAGE_RESOLVE, /* one picture: makes its pilot, or after the last round Picture.planes */
    STAGES,
} Stage;

/* X(name, its label, its border on the CPU, the slot in which a GPU's kernels find it) */
#define RESOURCE_LIST(X)                                                                           \
    X(PLANE, "plane", 0, BUFFER_SAMPLES)   /* Picture.planes */                                    \
    X(PACKED, "packed", 0, BUFFER_SAMPLES) /* a copy of a plane that stays as it came */           \
    X(PYRAMID, "pyramid", PYRAMID_BORDER, BUFFER_PYRAMIDS) /* luma, halved for each level */       \
    X(VECTORS, "vectors", 0, BUFFER_VECTORS)     /* the motion of each cell, in both directions */ \
    X(FITS, "fits", 0, BUFFER_VECTORS)           /* the equations that refine a vector */          \
    X(FOUND, "found", 0, NO_BUFFER)              /* vectors before their median */                 \
    X(MATCHES, "matches", 0, BUFFER_MATCHES)     /* Picture.matches */                             \
    X(CELLS, "cells", CELL_BORDER, BUFFER_CELLS) /* the mean of each block */                      \
    X(BACKDROP, "backdrop", CELL_BORDER, BUFFER_BACKDROPS) /* the mean around each cell */         \
    X(REDUCED, "reduced", 0, BUFFER_GUIDES)                /* luma, with chroma's shape */         \
    X(PILOT, "pilot", 0, BUFFER_GUIDES)                    /* the result of the round before */    \
    X(PATHS, "paths", 0, BUFFER_PATHS)                     /* where the motion takes each block */ \
    X(SAMPLES, "samples", 0, BUFFER_RESULT)                /* Picture.samples */                   \
    X(SUMS, "sums", 0, BUFFER_RESULT)                /* of the noise that tubes have found */      \
    X(LAYERS, "layers", LAYER_BORDER, BUFFER_RESULT) /* a span, warped onto its anchor */          \
    X(NOTES, "notes", CELL_BORDER, NO_BUFFER)        /* on their cells; a GPU keeps them behind */

#define RESOURCE_ENUMERATOR(name, ...) RESOURCE_##name,
typedef enum ResourceKind {
    RESOURCE_LIST(RESOURCE_ENUMERATOR) RESOURCE_KINDS
} ResourceKind;

/* For how many pictures a resource has a copy. They take turns, by Picture.sequence. */
enum {
    LIFETIME_JOB = 1,  /* only the passes of one stage can share it */
    LIFETIME_PAIR = 2, /* until the next picture has been compared with this one */
};

/* Each copy is `layers` arrays of width x height elements, and starts zeroed. */
typedef struct Resource {
    ResourceKind kind;
    int index; /* its plane or level */
    Element element;
    int width, height, layers;
    int lifetime;
} Resource;

typedef uint8_t ResourceId; /* 0 for none */

typedef struct Pass {
    char name[24];
    Kernel kernel;
    Stage stage;
    int index; /* the plane or level that it works on */
    int round;
    ResourceId reads[RESOURCE_KINDS], writes[RESOURCE_KINDS];
} Pass;

#define MAX_RESOURCES 96
#define MAX_PASSES    96
#define MAX_PASS_USES 8

/* Starts zeroed. The passes of one stage and round run in the order of their adding. */
typedef struct Graph {
    int resource_count, pass_count;
    Resource resources[MAX_RESOURCES]; /* from 1 */
    Pass passes[MAX_PASSES];
} Graph;

#define FOR_EACH_RESOURCE(id, graph) for (int(id) = 1; (id) <= (graph)->resource_count; (id)++)

/* A pass may read one resource of each kind, and write one. Zeros in the lists are ignored. */
typedef struct NewPass {
    const char *name;
    Kernel kernel;
    Stage stage;
    int index;
    ResourceId reads[MAX_PASS_USES], writes[MAX_PASS_USES];
    int round;
} NewPass;

ResourceId graph_add_resource(Graph *graph, Resource resource);
void graph_add_pass(Graph *graph, NewPass added);

/* The first of this kind and index. */
ResourceId graph_find(const Graph *graph, ResourceKind kind, int index);

const char *graph_kind_label(ResourceKind kind);

/* An error that names the pass, if its kernel is not among the first so many, or if it reads what
 * nothing has written for it. */
Error graph_check(const Graph *graph, Kernel kernels, Reason *reason);

static inline int resource_copy_of(const Resource *resource, int64_t sequence)
{
    return (int)(sequence % resource->lifetime);
}

#endif
