/* libavdenoise for AVFrames: each result carries the properties of the frame it came from. */
#ifndef SRC_MEDIA_FILTER_H
#define SRC_MEDIA_FILTER_H

#include <libavutil/fifo.h>

#include "src/media/converter.h"
#include "src/media/media.h"

typedef struct Filter {
    const char *name;
    Picture picture; /* of the results */
    Picture source;  /* of the last frame sent */
    Converter converter;
    const avd_device *device;
    avd_denoiser *denoiser;
    FramePool results;
    AVFifo *waiting; /* AVFrame pointers without pixels, one for each frame in the denoiser */
} Filter;

/* `filter` starts zeroed, and needs closing even if opening fails. */
int filter_open(Filter *filter, const MediaJob *job, const AVFrame *first_frame);
void filter_close(Filter *filter);

/* The frame stays the caller's, and may be changed. NULL marks the end. */
int filter_send(Filter *filter, AVFrame *frame);

/* Hands over the next result, or returns AVERROR(EAGAIN) if none is ready. */
int filter_receive(Filter *filter, AVFrame **frame);

#endif
