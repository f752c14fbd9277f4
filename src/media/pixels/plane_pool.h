/* Copies of the library's frames, in buffers that any thread may take and give back. */
#ifndef SRC_MEDIA_PIXELS_PLANE_POOL_H
#define SRC_MEDIA_PIXELS_PLANE_POOL_H

#include <stdbool.h>

#include <libavutil/buffer.h>

#include "src/avdenoise.h"

typedef struct PlanePool {
    AVBufferPool *buffers;
    int planes, sample_bytes, widths[AVD_MAX_PLANES], heights[AVD_MAX_PLANES];
    size_t size;
} PlanePool;

bool plane_pool_open(PlanePool *pool, const avd_format *format);
void plane_pool_close(PlanePool *pool);

avd_planes plane_pool_planes(const PlanePool *pool, const AVBufferRef *buffer);
void plane_pool_copy(const PlanePool *pool, const avd_planes *to, const avd_planes *from);

#endif
