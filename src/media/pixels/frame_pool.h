/* Reuses pixel buffers, because fresh ones cost a page fault for every 4 KiB. */
#ifndef SRC_MEDIA_PIXELS_FRAME_POOL_H
#define SRC_MEDIA_PIXELS_FRAME_POOL_H

#include "src/avdenoise.h"
#include "src/media/pixels/pixels.h"

/* Any thread may take its buffers and give them back. */
typedef struct FramePool {
    PictureFormat picture;
    int linesizes[4];
    size_t sizes[4], size;
    AVBufferPool *buffers;
} FramePool;

int frame_pool_open(FramePool *pool, const PictureFormat *picture);

/* For the library's planes, some of which libav has no format for. */
int frame_pool_open_planes(FramePool *pool, const avd_format *format);

/* Frames may outlive their pool. */
void frame_pool_close(FramePool *pool);

/* Gives pixels of undefined value to a frame that has none. */
int frame_pool_attach(FramePool *pool, AVFrame *frame);

/* The same for a new frame, or NULL. */
AVFrame *frame_pool_get(FramePool *pool);

avd_planes frame_planes(const AVFrame *frame);

#endif
