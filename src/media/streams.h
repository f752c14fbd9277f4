/* Lays out the output like the input, and names whatever the container cannot hold. */
#ifndef SRC_MEDIA_STREAMS_H
#define SRC_MEDIA_STREAMS_H

#include "src/media/encoder.h"

/* The way from an input stream to the output. */
typedef struct Route {
    AVStream *stream; /* NULL if the input stream is not written */
    AVRational source_time_base;
    int64_t last_dts, last_duration;
    bool retimed;
} Route;

/* Adds streams, chapters and metadata to `muxer`, and fills in a route for each input stream. */
int streams_lay_out(AVFormatContext *muxer, Route *routes, const Input *input,
                    const Encoder *encoder);

#endif
