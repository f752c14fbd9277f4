/* What the steps that lay out an output file have in common. */
#ifndef SRC_MEDIA_STREAMS_LAYOUT_H
#define SRC_MEDIA_STREAMS_LAYOUT_H

#include "src/media/common/container.h"
#include "src/media/encode/encoder.h"
#include "src/media/streams/recoder.h"

/* The forms that a stream is tried in. Those of a recoder follow the last. */
enum {
    FORM_AS_IT_IS,
    FORM_STAND_IN,
    FORM_RECODED,
};

/* The way from an input stream to the output. */
typedef struct Route {
    AVStream *stream; /* NULL if the input stream is not written */
    Recoder *recoder; /* NULL if packets are written as they come */
    int form;
    AVRational source_time_base;
    bool travels_as_label; /* as chapters, a timecode, or in the copier's header */
    bool unreadable;
    bool audible; /* a packet has come that no edit list hides */
} Route;

typedef struct Layout {
    const OutputPlan *plan;
    const char *name;
    const Input *input;
    const Encoder *encoder;
    const Copier *copier; /* NULL unless it has a part in this file */
    bool writes_chapters; /* or else the copier has them */
    AVFormatContext *muxer;
    Route *routes; /* indexed like the input's streams */
} Layout;

#endif
