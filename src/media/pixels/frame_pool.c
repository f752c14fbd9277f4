#include "src/media/pixels/frame_pool.h"

#include <libavutil/imgutils.h>

enum {
    ALIGNMENT = 64,
    OVERREAD = 64, /* libav's vector code may run past the last row */
};

int frame_pool_open(FramePool *pool, const PictureFormat *picture)
{
    const int size =
        av_image_get_buffer_size(picture->format, picture->width, picture->height, ALIGNMENT);
    if (size < 0)
        return size;
    pool->picture = *picture;
    pool->buffers = av_buffer_pool_init((size_t)size + OVERREAD, NULL);
    return pool->buffers ? 0 : AVERROR(ENOMEM);
}

void frame_pool_close(FramePool *pool)
{
    av_buffer_pool_uninit(&pool->buffers);
}

int frame_pool_attach(FramePool *pool, AVFrame *frame)
{
    const PictureFormat *picture = &pool->picture;
    if (!(frame->buf[0] = av_buffer_pool_get(pool->buffers)))
        return AVERROR(ENOMEM);
    frame->width = picture->width;
    frame->height = picture->height;
    frame->format = picture->format;
    const int ret =
        av_image_fill_arrays(frame->data, frame->linesize, frame->buf[0]->data, picture->format,
                             picture->width, picture->height, ALIGNMENT);
    return ret < 0 ? ret : 0;
}
