/* What libav does not tell about each encoder: its good settings, and its limits. */
#ifndef SRC_MEDIA_ENCODE_RECIPES_H
#define SRC_MEDIA_ENCODE_RECIPES_H

#include <libavutil/hwcontext.h>

#include "src/media/demux/input.h"

typedef enum RecipeLevels {
    RECIPE_ANY_LEVELS,
    RECIPE_VIDEO_LEVELS, /* it cannot signal full range */
    RECIPE_JPEG_LEVELS,  /* BT.601 at full range */
    RECIPE_WEBP_LEVELS,  /* BT.601 at limited range */
} RecipeLevels;

/* Options are KEY=VALUE, split by spaces. */
typedef struct EncoderRecipe {
    const char *encoders;    /* split by commas; NULL in a recipe that is a guess */
    const char *transparent; /* options for lossy coding; NULL if there is none */
    const char *lossless;    /* likewise */
    const char *always;      /* may be NULL */
    /* Spares a lossy encoder time, unless the user tunes it. Unlike a preset it leaves the headers
     * as they are, which stored parts have to share. May be NULL. */
    const char *quick;
    const enum AVPixelFormat *formats; /* NULL for those that the encoder lists */
    const char *crf_options;           /* what stands for "crf", split by commas; may be NULL */
    const char *faster;                /* what to tell a user who waits for it; may be NULL */
    enum AVHWDeviceType device;        /* on which its frames have to be, if any */
    RecipeLevels levels;
    int max_crf; /* 0 without such a scale */
    int min_side;
    bool whole_chroma; /* the size must be a multiple of the subsampling */
    bool codes_fields;
    bool has_few_sizes;
    bool for_editing; /* worth keeping even if the encoder has fewer bits than the decoder */
    bool paletted;
} EncoderRecipe;

const EncoderRecipe *recipes_find(const AVCodec *encoder);

/* Applies what depends on the picture or the source, such as the profile. */
int recipes_tune(AVCodecContext *context, const Input *input);

#endif
