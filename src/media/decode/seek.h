/* Skips as much of an input as can be, while every frame keeps its number and its bytes. */
#ifndef SRC_MEDIA_DECODE_SEEK_H
#define SRC_MEDIA_DECODE_SEEK_H

#include "src/media/demux/input.h"

/* Before anything is read: goes to at least `frames` frames before the time `pts`. */
int seek_before(Input *input, const MediaJob *job, int64_t pts, int frames);

#endif
