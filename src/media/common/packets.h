/* What the steps that pass packets on have in common. */
#ifndef SRC_MEDIA_COMMON_PACKETS_H
#define SRC_MEDIA_COMMON_PACKETS_H

#include <libavcodec/packet.h>

typedef struct TimeSpan {
    int64_t start, duration;
} TimeSpan;

/* Receives each result, and may take its contents. */
typedef struct PacketSink {
    int (*write)(void *opaque, AVPacket *packet);
    void *opaque;
} PacketSink;

#endif
