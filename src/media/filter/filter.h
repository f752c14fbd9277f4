/* libavdenoise for AVFrames: each result carries the properties of the frame it came from. */
#ifndef SRC_MEDIA_FILTER_FILTER_H
#define SRC_MEDIA_FILTER_FILTER_H

#include <libavutil/fifo.h>

#include "src/media/filter/relay.h"
#include "src/media/filter/workspace.h"
#include "src/media/filter/zones.h"
#include "src/media/pixels/converter.h"

typedef struct Filter {
    const MediaJob *job;
    const Input *input;
    PictureFormat source;  /* of the last frame sent */
    PictureFormat base;    /* what the converter makes of it */
    PictureFormat picture; /* of the results */
    Converter converter;
    FramePool twins;
    AVFrame *twin; /* of a base that only lays its samples out otherwise; or NULL */
    Workspace workspace;
    FramePool results;

    FrameZones zones;
    const ZoneSet *last_zones; /* of the last result */
    Relay *denoiser;
    AVFrame *planes;        /* of the workspace; NULL if the library takes the frames as they are */
    unsigned route;         /* the last result's flags for fields and film */
    bool explained;         /* a flag or a notice has told that the video has fields */
    AVFifo *waiting;        /* the frames that have been sent and not received */
    int64_t sent, received; /* numbers in the whole video */
} Filter;

typedef struct Filtered {
    AVFrame *frame;
    AVFrame *source; /* in the result's format; NULL unless the job compares the two */
    avd_frame_info info;
    const ZoneSet *zones; /* until it is received */
    bool changes_zones;
} Filtered;

/* Sees every result, with its source, in a job that writes no video. */
typedef struct Watcher {
    int (*see)(void *opaque, const Input *input, Filtered *filtered);
    void *opaque;
    bool hasty; /* the results need not be those of a whole run */
} Watcher;

void filtered_free(Filtered *filtered);

/* How many frames before its own a result depends on, or an error. */
int filter_context(const MediaJob *job);

/* `filter` starts zeroed, and needs closing even if opening fails. `number` is that of the first
 * frame that it gets. */
int filter_open(Filter *filter, const MediaJob *job, const Input *input, int64_t number);
void filter_close(Filter *filter);

/* A frame of another size needs the filter to start anew, once every result has been received. */
bool filter_takes_size(const Filter *filter, const AVFrame *frame);
int filter_resize(Filter *filter, const AVFrame *frame);

/* As filter_send(), for the frames before those that are to come back. */
int filter_prime(Filter *filter, AVFrame *frame);

/* The frame stays the caller's, and may be changed. NULL marks the end. */
int filter_send(Filter *filter, AVFrame *frame);

/* The frames to come are only context. Returns the number of the first. */
int64_t filter_end_here(Filter *filter);

/* Hands over the next result, or returns AVERROR(EAGAIN) if none is ready. */
int filter_receive(Filter *filter, Filtered *filtered);

/* Parts always have it, since only joining is told whether a table is wanted. */
static inline bool filter_feeds_grain(const MediaJob *job)
{
    return job->grain.table || job->codec.keep_grain || job->parts;
}

#endif
