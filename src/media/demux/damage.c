#include "src/media/demux/damage.h"

#include <inttypes.h>
#include <string.h>

#include <libavutil/avstring.h>
#include <libavutil/intfloat.h>
#include <libavutil/opt.h>

#include "src/media/common/size_limit.h"

enum {
    UNKNOWN_AVI_LENGTH = 1 << 30, /* what FFmpeg writes to a pipe */
    SPARE_FRAMES = 4,
};

void damage_note(Input *input, const char *fallback)
{
    Complaint complaint = report_take_complaint();
    if (!size_limit_take(complaint.text, sizeof(complaint.text)) && !complaint.text[0])
        av_strlcpy(complaint.text, fallback, sizeof(complaint.text));
    if (!input->damage.text[0])
        input->damage = complaint;
}

void damage_note_demuxer_complaint(Input *input)
{
    const Complaint complaint = report_take_complaint();
    if (complaint.from_demuxer)
        damage_note(input, complaint.text);
}

void damage_check_packet(Input *input, const AVPacket *packet)
{
    damage_note_demuxer_complaint(input);
    if (packet->flags & AV_PKT_FLAG_CORRUPT)
        damage_note(input, "a packet is corrupt or cut short");
    if (packet->stream_index != input->video->index)
        return;
    if (packet->pos >= 0)
        input->last_packet.position = packet->pos;
    if (packet->dts != AV_NOPTS_VALUE)
        input->last_packet.dts = packet->dts;
    input->last_packet.size = packet->size;
}

/* These have no index or length, but are made of equal records, from wherever they start. */
static bool ends_in_mid_record(const Input *input)
{
    int64_t size = input->last_packet.size;
    if (strcmp(input->demuxer->iformat->name, "dv") != 0 &&
        av_opt_get_int(input->demuxer, "ts_packetsize", AV_OPT_SEARCH_CHILDREN, &size) < 0)
        return false;
    const int64_t end = avio_tell(input->io);
    return size > 0 && end % size && (end - input->last_packet.position) % size;
}

static bool index_points_past_end(const Input *input)
{
    const int64_t size = input->io->seekable ? avio_size(input->io) : 0;
    for (unsigned i = 0; size > 0 && i < input->demuxer->nb_streams; i++) {
        AVStream *stream = input->demuxer->streams[i];
        const AVIndexEntry *last =
            avformat_index_get_entry(stream, avformat_index_get_entries_count(stream) - 1);
        if (last && last->pos > size)
            return true;
    }
    return false;
}

/*
 * For containers whose index goes with their tail, and whose header counts the frames. A capture
 * may end in a few dropped ones. Elsewhere a duration is often only the guess of a piped muxer.
 */
static bool falls_short_of_header(const Input *input)
{
    const AVStream *video = input->video;
    const char *container = input->demuxer->iformat->name;
    const int64_t promised = !strcmp(container, "avi")   ? video->nb_frames
                             : !strcmp(container, "mxf") ? video->duration
                                                         : 0;
    if (promised <= 0 || promised >= UNKNOWN_AVI_LENGTH)
        return false;
    const int64_t spare = av_rescale_q(SPARE_FRAMES, av_inv_q(input->frame_rate), video->time_base);
    return input->last_packet.dts < promised - FFMAX(spare, promised / 100);
}

bool damage_shows_in_tail(const AVInputFormat *format)
{
    return av_match_name(format->name, "ogg,flv");
}

/* The last page has to be whole, and to say that it ends its stream. */
static bool ogg_is_cut(Bytes tail)
{
    enum {
        FLAGS = 5,
        SEGMENTS = 26,
        ENDS_STREAM = 4
    };
    Bytes page = {0};
    while (bytes_take(&tail, bytes_find(tail, BYTES("OggS\0"))), tail.size) {
        page = tail;
        bytes_take(&tail, 1);
    }
    const uint64_t segments = bytes_be(page, SEGMENTS, 1);
    uint64_t size = SEGMENTS + 1 + segments;
    for (uint64_t i = 1; i <= segments; i++)
        size += bytes_be(page, SEGMENTS + i, 1);
    return page.size && (page.size < size || !(bytes_be(page, FLAGS, 1) & ENDS_STREAM));
}

/* The header may state the size. Every tag is followed by its own, which leads back to its start.
 */
static bool flv_is_cut(const FileView *view, Bytes head, Bytes tail)
{
    enum {
        TAG_HEAD = 11
    };
    const Bytes key = BYTES("\0\10filesize\0");
    const double stated = av_int2double(bytes_be(head, bytes_find(head, key) + key.size, 8));
    const uint64_t last = bytes_be(tail, tail.size - 4, 4);
    if (stated > (double)view->size || last > (uint64_t)view->size)
        return true;
    return last && last + 4 <= tail.size &&
           bytes_be(tail, tail.size - 4 - last + 1, 3) + TAG_HEAD != last;
}

/* The header counts the packets, which are all of one size, unless it is a broadcast's. */
static bool asf_is_cut(const FileView *view, Bytes head)
{
    enum {
        PACKETS = 56,
        FLAGS = 88,
        PACKET_SIZE = 92,
        DATA_HEAD = 50
    };
    const Bytes file =
        bytes_from(head, bytes_find(head, BYTES("\xa1\xdc\xab\x8c\x47\xa9\xcf\x11")));
    const double size = (double)bytes_le(head, 16, 8) + DATA_HEAD +
                        (double)bytes_le(file, PACKETS, 8) * (double)bytes_le(file, PACKET_SIZE, 4);
    return !(bytes_le(file, FLAGS, 1) & 1) && size > (double)view->size;
}

/* The demuxers of these take a cut for the end. */
static bool is_cut_by_its_bytes(const Input *input)
{
    const char *format = input->demuxer->iformat->name;
    const FileView *view = &input->view;
    Buffer head, tail;
    buffer_open(&head);
    buffer_open(&tail);
    bool cut = false;
    if (av_match_name(format, "ogg,flv,asf") &&
        file_view_read(view, 0, FILE_VIEW_TAIL, &head) >= 0 &&
        file_view_read_tail(view, &tail) >= 0)
        cut = !strcmp(format, "ogg")   ? ogg_is_cut(buffer_bytes(&tail))
              : !strcmp(format, "flv") ? flv_is_cut(view, buffer_bytes(&head), buffer_bytes(&tail))
                                       : asf_is_cut(view, buffer_bytes(&head));
    buffer_close(&head);
    buffer_close(&tail);
    return cut;
}

void damage_check_end(Input *input)
{
    damage_note_demuxer_complaint(input);
    if (ends_in_mid_record(input))
        damage_note(input, "the last packet is cut short");
    else if (index_points_past_end(input) || falls_short_of_header(input))
        damage_note(input, "it ends sooner than its header says");
    else if (is_cut_by_its_bytes(input))
        damage_note(input, "it is cut short");
}

int damage_report_size(const Input *input)
{
    Complaint cause;
    return size_limit_take(cause.text, sizeof(cause.text))
               ? report_error(input->name, "%s", cause.text)
               : 0;
}

MediaResult damage_conclude(const MediaJob *job, const Complaint *damage, int64_t frames)
{
    if (!damage->text[0])
        return MEDIA_COMPLETE;
    report(MEDIA_WARNING, job->input.name, "the input is damaged (%s); %s %" PRId64 " %s",
           damage->text, job->container ? "saved" : "read", frames,
           frames == 1 ? "frame" : "frames");
    return MEDIA_SALVAGED;
}
