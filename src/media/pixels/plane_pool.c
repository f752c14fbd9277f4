#include "src/media/pixels/plane_pool.h"

#include <libavutil/common.h>
#include <libavutil/imgutils.h>

bool plane_pool_open(PlanePool *pool, const avd_format *format)
{
    *pool = (PlanePool){.planes = format->color == AVD_COLOR_GRAY ? 1 : AVD_MAX_PLANES};
    pool->sample_bytes = format->depth > 8 ? 2 : 1;
    for (int p = 0; p < pool->planes; p++) {
        pool->widths[p] = AV_CEIL_RSHIFT(format->width, p ? format->chroma_shift_x : 0);
        pool->heights[p] = AV_CEIL_RSHIFT(format->height, p ? format->chroma_shift_y : 0);
        pool->size += (size_t)pool->sample_bytes * pool->widths[p] * pool->heights[p];
    }
    return (pool->buffers = av_buffer_pool_init(pool->size, NULL));
}

void plane_pool_close(PlanePool *pool)
{
    av_buffer_pool_uninit(&pool->buffers);
}

avd_planes plane_pool_planes(const PlanePool *pool, const AVBufferRef *buffer)
{
    avd_planes planes = {0};
    uint8_t *data = buffer->data;
    for (int p = 0; p < pool->planes; p++) {
        planes.data[p] = data;
        planes.stride[p] = (ptrdiff_t)pool->sample_bytes * pool->widths[p];
        data += planes.stride[p] * pool->heights[p];
    }
    return planes;
}

void plane_pool_copy(const PlanePool *pool, const avd_planes *to, const avd_planes *from)
{
    for (int p = 0; p < pool->planes; p++)
        av_image_copy_plane(to->data[p], (int)to->stride[p], from->data[p], (int)from->stride[p],
                            pool->sample_bytes * pool->widths[p], pool->heights[p]);
}
