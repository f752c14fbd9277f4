/* What the steps that pass packets on have in common. */
#ifndef SRC_MEDIA_COMMON_PACKETS_H
#define SRC_MEDIA_COMMON_PACKETS_H

#include <libavcodec/defs.h>
#include <libavcodec/packet.h>

#include "src/media/common/bytes.h"

typedef struct TimeSpan {
    int64_t start, duration;
} TimeSpan;

/* Receives each result, and may take its contents. */
typedef struct PacketSink {
    int (*write)(void *opaque, AVPacket *packet);
    void *opaque;
} PacketSink;

static inline int packet_replace_data(AVPacket *packet, const Buffer *buffer)
{
    const Bytes data = buffer_bytes(buffer);
    const int ret = buffer_error(buffer)
                        ? AVERROR(ENOMEM)
                        : av_buffer_realloc(&packet->buf, data.size + AV_INPUT_BUFFER_PADDING_SIZE);
    if (ret < 0)
        return ret;
    packet->data = memcpy(packet->buf->data, data.data, data.size);
    packet->size = (int)data.size;
    memset(packet->data + data.size, 0, AV_INPUT_BUFFER_PADDING_SIZE);
    return 0;
}

#endif
