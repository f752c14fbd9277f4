/*
 * Counts packets with a second demuxer, to find a key frame to start decoding at and its exact
 * number. MP4 and QuickTime list their packets; other files are read up to that point.
 */
#ifndef SRC_MEDIA_DECODE_KEY_FINDER_H
#define SRC_MEDIA_DECODE_KEY_FINDER_H

#include "src/media/demux/input.h"

typedef struct KeyFrame {
    int64_t packets; /* of the video, before its own */
    int64_t number, pts, position;
    int64_t seek_time; /* for av_seek_frame(); AV_NOPTS_VALUE if the file is to be read through */
} KeyFrame;

/*
 * Looks for the last one that lies at least `frames` before the time `pts`. Returns whether there
 * is one that can be trusted, or an error. The job's input must be seekable.
 */
int key_finder_find(KeyFrame *key, const Input *input, const MediaJob *job, int64_t pts,
                    int frames);

/* Of the video, in its time base, or an error. It is counted if the file does not state it. */
int64_t key_finder_duration(const Input *input, const MediaJob *job);

#endif
