/* libavdenoise for AVFrames: each result carries the properties of the frame it came from. */
#ifndef SRC_MEDIA_FILTER_H
#define SRC_MEDIA_FILTER_H

#include <libavutil/fifo.h>

#include "src/media/converter.h"
#include "src/media/media.h"
#include "src/media/workspace.h"

/* Video is denoised by frame up to its first interlaced frame, and from there on by field. */
typedef enum LaneKind {
    LANE_FRAMES,
    LANE_TOP_FIELDS,
    LANE_BOTTOM_FIELDS,
    LANES,
} LaneKind;

/* One stream of pictures. Each holds back its own number of them. */
typedef struct Lane {
    avd_denoiser *denoiser;
    bool plain;   /* it reads and writes frames directly, and not through the workspace */
    int64_t next; /* the frame that it gives back next */
} Lane;

typedef struct Filter {
    const MediaJob *job;
    Picture source;  /* of the last frame sent */
    Picture base;    /* what the converter makes of it */
    Picture picture; /* of the results */
    Converter converter;
    Workspace workspace;
    FramePool results;

    Lane lanes[LANES];
    bool by_field;
    AVFifo *waiting; /* the frames from `received` up to `sent` */
    int64_t sent, received;
} Filter;

/* `filter` starts zeroed, and needs closing even if opening fails. */
int filter_open(Filter *filter, const MediaJob *job, const AVFrame *first_frame);
void filter_close(Filter *filter);

/* The frame stays the caller's, and may be changed. NULL marks the end. */
int filter_send(Filter *filter, AVFrame *frame);

/* Hands over the next result, or returns AVERROR(EAGAIN) if none is ready. */
int filter_receive(Filter *filter, AVFrame **frame);

#endif
