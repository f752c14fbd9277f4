/* Lays out the output like the input, with each stream in the first form that fits. */
#ifndef SRC_MEDIA_STREAMS_STREAMS_H
#define SRC_MEDIA_STREAMS_STREAMS_H

#include "src/media/plan/fate.h"
#include "src/media/streams/layout.h"

/* Adds streams, chapters and metadata to the muxer, and fills in the routes, which start zeroed. */
int streams_lay_out(const Layout *layout);

/* For a stream that fits in no form. The first gives the like of "stream 1 (audio, aac)". */
Remedy streams_describe(const Input *input, const AVStream *source);
Fate streams_fate(const OutputPlan *plan, const AVStream *source);
Remedy streams_remedy(const OutputPlan *plan, const AVStream *source);

#endif
