/* Takes the packets of all streams to a muxer, from any thread, and checks the finished file. */
#ifndef SRC_MEDIA_MUX_MUX_H
#define SRC_MEDIA_MUX_MUX_H

#include <pthread.h>

#include "src/media/mux/carry.h"
#include "src/media/mux/tally.h"
#include "src/media/mux/timeline.h"

/* How far a stream has come. */
typedef struct MuxTrack {
    int64_t last_dts, last_duration; /* in the muxer's time base */
    bool retimed;
    int64_t samples; /* of sound, where the container counts those */
} MuxTrack;

typedef struct Mux {
    const OutputPlan *plan;
    const char *name;
    AVIOContext *io;
    Carry carry;

    pthread_mutex_t lock; /* guards what follows */
    AVFormatContext *muxer;
    const AVStream *video;
    Interleaver interleaver;
    Timeline timeline;
    MuxTrack *tracks; /* both are indexed like the muxer's streams */
    Tally *tallies;
    int64_t sound_end; /* in microseconds, before any shift */
    double last_delay; /* of the video, in seconds */
    bool started, failed;
    int culprit; /* the stream whose packet the muxer has refused, or -1 */
} Mux;

// clang-format off
#define MUX_INIT {.lock = PTHREAD_MUTEX_INITIALIZER, .culprit = -1}
// clang-format on

/* Creates the muxer, still without streams. `mux` needs closing even if this fails. */
int mux_open(Mux *mux, const OutputPlan *plan, const Encoder *encoder);
void mux_close(Mux *mux);

/* Once the streams are there. The header waits for the first packets, which settle the times. */
int mux_prepare(Mux *mux, const Layout *layout);

/* Takes the contents of a packet that has its time base, and one of the muxer's streams. */
int mux_write(Mux *mux, AVPacket *packet);

/* Writes what is still held and the trailer, and reads a regular file back. */
int mux_finish(Mux *mux);

#endif
