/* Reuses pixel buffers, because fresh ones cost a page fault for every 4 KiB. */
#ifndef SRC_MEDIA_PIXELS_FRAME_POOL_H
#define SRC_MEDIA_PIXELS_FRAME_POOL_H

#include "src/media/pixels/pixels.h"

typedef struct FramePool {
    PictureFormat picture;
    AVBufferPool *buffers;
} FramePool;

int frame_pool_open(FramePool *pool, const PictureFormat *picture);

/* Frames may outlive their pool. */
void frame_pool_close(FramePool *pool);

/* Gives pixels of undefined value to a frame that has none. */
int frame_pool_attach(FramePool *pool, AVFrame *frame);

#endif
