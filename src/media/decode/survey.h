/*
 * Looks through a file before the work starts, for what would otherwise come as a surprise:
 * streams that begin late, changes of size or aspect, and video among pulldown film.
 */
#ifndef SRC_MEDIA_DECODE_SURVEY_H
#define SRC_MEDIA_DECODE_SURVEY_H

#include "src/media/demux/input.h"

/* Comes before the first packet is read. Sets the frame rate of film, and takes the samples. */
int survey_start(Input *input, const MediaJob *job, bool with_other_streams);

/* Fills in the input's shapes, at any time. Leaves none where only decoding all would tell. */
int survey_shapes(Input *input, const MediaJob *job);

#endif
