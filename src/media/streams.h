/* Lays out the output like the input, and converts or names whatever the container cannot hold. */
#ifndef SRC_MEDIA_STREAMS_H
#define SRC_MEDIA_STREAMS_H

#include "src/media/layout.h"

/* Adds streams, chapters and metadata to the muxer, and fills in the routes, which start zeroed. */
int streams_lay_out(const Layout *layout);

#endif
