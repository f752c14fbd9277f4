/* Ranks the ways to encode a video by how little they change it. */
#ifndef SRC_MEDIA_ENCODE_CANDIDATES_H
#define SRC_MEDIA_ENCODE_CANDIDATES_H

#include "src/media/encode/recipes.h"
#include "src/media/plan/plan.h"

/* What counts against a candidate, the weightiest first. */
enum {
    COST_LOSS,     /* what its pixel format cannot hold */
    COST_LOSSY,    /* it is lossy where lossless is wanted */
    COST_DETOUR,   /* the pixels are resampled, or the format is not the encoder's nearest */
    COST_ENCODER,  /* its place in the order of preference */
    COST_DISTANCE, /* between the pixel formats */
    COST_FORMAT,   /* the format's place in the encoder's list */
    COST_COUNT,
};

typedef struct Candidate {
    const AVCodec *encoder;
    const EncoderRecipe *recipe;
    PictureFormat picture;
    enum AVPixelFormat label; /* the encoder's name for the picture's format */
    bool lossless;
    int costs[COST_COUNT];
} Candidate;

typedef struct Candidates {
    Candidate *list; /* the best first */
    int count;
    bool lossless_source;
} Candidates;

/* Reports the cause if there are none. The list needs av_free() even then. */
int candidates_find(Candidates *candidates, const OutputPlan *plan, const PictureFormat *picture);

/* What to tell the user when none of them will do. */
const char *candidates_remedy(const OutputPlan *plan);

/* Whether an output of this container and name can hold the codec. */
bool candidates_include(const AVOutputFormat *container, const char *name, enum AVCodecID codec);

/* Whether each frame becomes an image, of the kind that the output's name asks for. */
bool candidates_are_images(const AVOutputFormat *container);

#endif
