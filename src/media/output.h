/* Encodes the video and muxes it with the streams that are copied. */
#ifndef SRC_MEDIA_OUTPUT_H
#define SRC_MEDIA_OUTPUT_H

#include <pthread.h>

#include "src/media/streams.h"

typedef struct Output {
    const char *name;
    Encoder encoder;
    AVPacket *encoded;
    Route *routes, *video; /* indexed like the input's streams */
    int route_count;
    int highest_stream; /* that a packet has come for */

    pthread_mutex_t lock; /* guards what follows */
    AVFormatContext *muxer;
    bool failed;
} Output;

// clang-format off
#define OUTPUT_INIT {.lock = PTHREAD_MUTEX_INITIALIZER}
// clang-format on

/* Writes the header. `output` needs closing even if this fails. */
int output_open(Output *output, const MediaJob *job, const Input *input, const Picture *picture);
void output_close(Output *output);

/* These two may run at the same time, each on one thread. A NULL frame drains the encoder. */
int output_write_frame(Output *output, AVFrame *frame);
int output_copy_packet(Output *output, AVPacket *packet);

/* Writes the trailer. */
int output_finish(Output *output);

#endif
