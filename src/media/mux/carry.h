/* Has the input's copier do its work on an output of the same family. See copiers/copier.h. */
#ifndef SRC_MEDIA_MUX_CARRY_H
#define SRC_MEDIA_MUX_CARRY_H

#include "src/media/streams/layout.h"

typedef struct Carry {
    const Copier *copier; /* NULL if there is nothing to do */
    const OutputPlan *plan;
    Remake remake;
    MadeTrack *tracks;
    Buffer held; /* the start of a pipe's data, until the header is whole */
    bool holding;
} Carry;

/* `carry` starts zeroed. Returns what the muxer is to write to, or NULL when memory runs out. */
AVIOContext *carry_open(Carry *carry, const OutputPlan *plan, const Encoder *encoder);
void carry_close(Carry *carry);

/* The name of the muxer that can write the original's tracks. */
const char *carry_muxer(const Carry *carry, const Encoder *encoder);

/* Once the streams are laid out. */
int carry_note_tracks(Carry *carry, const Layout *layout);

/* Just before the muxer's header, whose options it adds to. `shift` is in microseconds. */
int carry_start(Carry *carry, AVFormatContext *muxer, AVDictionary **options, int64_t shift);

/* After the muxer's trailer. `made` is NULL unless the output is a regular file. */
int carry_finish(Carry *carry, AVIOContext *io, const MediaFile *made);

#endif
