#include "src/media/y4m.h"

#include <string.h>

#include <libavutil/imgutils.h>

enum {
    MAX_FRAME_HEADER = 256,
};

int y4m_open(Y4mReader *reader, const AVFormatContext *demuxer)
{
    const AVCodecParameters *video = demuxer->streams[0]->codecpar;
    const int size = av_image_get_buffer_size(video->format, video->width, video->height, 1);
    if (size < 0)
        return size;
    *reader = (Y4mReader){
        .io = demuxer->pb,
        .pool = av_buffer_pool_init((size_t)size + AV_INPUT_BUFFER_PADDING_SIZE, NULL),
        .frame_size = size,
    };
    return reader->pool ? 0 : AVERROR(ENOMEM);
}

void y4m_close(Y4mReader *reader)
{
    av_buffer_pool_uninit(&reader->pool);
}

static int skip_frame_header(AVIOContext *io)
{
    static const char magic[] = "FRAME";

    for (size_t i = 0; i < MAX_FRAME_HEADER; i++) {
        const int byte = avio_r8(io);
        if (io->eof_reached)
            return i ? AVERROR_INVALIDDATA : AVERROR_EOF;
        if (i < strlen(magic) && byte != magic[i])
            break;
        if (byte == '\n')
            return 0;
    }
    return AVERROR_INVALIDDATA;
}

int y4m_read(Y4mReader *reader, AVPacket *packet)
{
    const int ret = skip_frame_header(reader->io);
    if (ret < 0)
        return ret;

    AVBufferRef *buffer = av_buffer_pool_get(reader->pool);
    if (!buffer)
        return AVERROR(ENOMEM);
    if (avio_read(reader->io, buffer->data, reader->frame_size) != reader->frame_size) {
        av_buffer_unref(&buffer);
        av_log(NULL, AV_LOG_ERROR, "the last frame is cut short\n");
        return AVERROR_INVALIDDATA;
    }
    memset(buffer->data + reader->frame_size, 0, AV_INPUT_BUFFER_PADDING_SIZE);

    packet->buf = buffer;
    packet->data = buffer->data;
    packet->size = reader->frame_size;
    packet->pts = packet->dts = reader->frames_read++;
    packet->duration = 1;
    packet->flags = AV_PKT_FLAG_KEY;
    return 0;
}
