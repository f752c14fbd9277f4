/* How often a GIF, APNG or WebP plays, and how long its last frame stays. */
#ifndef SRC_MEDIA_DECODE_ANIMATION_H
#define SRC_MEDIA_DECODE_ANIMATION_H

#include "src/media/demux/input.h"

enum {
    ANIMATION_FOR_EVER = 0,
    ANIMATION_NONE = -1,
};

int animation_plays(const Input *input);

/* These two do nothing to other muxers. The first adds to the options for the header. */
int animation_set_plays(const AVFormatContext *muxer, AVDictionary **options, const Input *input);
int animation_set_last_delay(AVFormatContext *muxer, double seconds);

#endif
