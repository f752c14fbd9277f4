#include "src/media/pixels/frame_pool.h"

#include <libavutil/imgutils.h>

enum {
    ALIGNMENT = 64,
    OVERREAD = 64, /* libav's vector code may run past the last row */
};

static int open_buffers(FramePool *pool)
{
    pool->size = pool->sizes[0] + pool->sizes[1] + pool->sizes[2] + pool->sizes[3];
    pool->buffers = av_buffer_pool_init(pool->size + OVERREAD, NULL);
    return pool->buffers ? 0 : AVERROR(ENOMEM);
}

int frame_pool_open(FramePool *pool, const PictureFormat *picture)
{
    *pool = (FramePool){.picture = *picture};
    int ret = av_image_fill_linesizes(pool->linesizes, picture->format, picture->width);
    ptrdiff_t strides[4];
    for (int p = 0; p < 4; p++)
        strides[p] = pool->linesizes[p] = FFALIGN(pool->linesizes[p], ALIGNMENT);
    if (ret >= 0)
        ret = av_image_fill_plane_sizes(pool->sizes, picture->format, picture->height, strides);
    return ret < 0 ? ret : open_buffers(pool);
}

int frame_pool_open_planes(FramePool *pool, const avd_format *format)
{
    *pool = (FramePool){.picture.format = AV_PIX_FMT_NONE};
    for (int p = 0; p < (format->color == AVD_COLOR_GRAY ? 1 : AVD_MAX_PLANES); p++) {
        pool->linesizes[p] = AV_CEIL_RSHIFT(format->width, p ? format->chroma_shift_x : 0)
                             << (format->depth > 8);
        pool->sizes[p] = (size_t)pool->linesizes[p] *
                         AV_CEIL_RSHIFT(format->height, p ? format->chroma_shift_y : 0);
    }
    return open_buffers(pool);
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
    uint8_t *data = frame->buf[0]->data;
    for (int p = 0; p < 4 && pool->sizes[p]; data += pool->sizes[p++]) {
        frame->data[p] = data;
        frame->linesize[p] = pool->linesizes[p];
    }
    return 0;
}

AVFrame *frame_pool_get(FramePool *pool)
{
    AVFrame *frame = av_frame_alloc();
    if (frame && frame_pool_attach(pool, frame) < 0)
        av_frame_free(&frame);
    return frame;
}

avd_planes frame_planes(const AVFrame *frame)
{
    return (avd_planes){{frame->data[0], frame->data[1], frame->data[2]},
                        {frame->linesize[0], frame->linesize[1], frame->linesize[2]}};
}
