#include "src/media/demux/lookahead.h"

#include "src/media/common/report.h"

enum {
    MAX_BYTES = 32 << 20,
    MAX_PACKETS = 4096,
};

typedef struct Entry {
    AVPacket *packet;
    int status;
    Complaint complaint;
} Entry;

void lookahead_clear(Lookahead *ahead)
{
    Entry entry;
    while (ahead->entries && av_fifo_read(ahead->entries, &entry, 1) >= 0)
        av_packet_free(&entry.packet);
    av_fifo_freep2(&ahead->entries);
    ahead->bytes = 0;
}

static int read_packet(AVFormatContext *demuxer, AVPacket *packet)
{
    int ret;
    while ((ret = av_read_frame(demuxer, packet)) == AVERROR(EAGAIN))
        continue;
    return ret;
}

static bool read_one_more(Lookahead *ahead, AVFormatContext *demuxer)
{
    const size_t count = av_fifo_can_read(ahead->entries);
    Entry entry;
    if (count == MAX_PACKETS || ahead->bytes > MAX_BYTES ||
        (count && av_fifo_peek(ahead->entries, &entry, 1, count - 1) >= 0 && entry.status < 0) ||
        !(entry.packet = av_packet_alloc()))
        return false;
    const Complaint earlier = report_take_complaint();
    entry.status = read_packet(demuxer, entry.packet);
    entry.complaint = report_take_complaint();
    report_restore_complaint(&earlier);
    ahead->bytes += entry.packet->size;
    return av_fifo_write(ahead->entries, &entry, 1) >= 0; /* for which there is always room */
}

AVPacket *lookahead_peek(Lookahead *ahead, AVFormatContext *demuxer, size_t index)
{
    if (!ahead->entries && !(ahead->entries = av_fifo_alloc2(MAX_PACKETS, sizeof(Entry), 0)))
        return NULL;
    Entry entry;
    while (av_fifo_peek(ahead->entries, &entry, 1, index) < 0)
        if (!read_one_more(ahead, demuxer))
            return NULL;
    return entry.status < 0 ? NULL : entry.packet;
}

int lookahead_read(Lookahead *ahead, AVFormatContext *demuxer, AVPacket *packet)
{
    Entry entry;
    if (!ahead->entries || av_fifo_read(ahead->entries, &entry, 1) < 0)
        return read_packet(demuxer, packet);
    ahead->bytes -= entry.packet->size;
    av_packet_move_ref(packet, entry.packet);
    av_packet_free(&entry.packet);
    report_restore_complaint(&entry.complaint);
    return entry.status;
}
