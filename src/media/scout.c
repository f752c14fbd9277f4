#include "src/media/scout.h"

#include <libavutil/avstring.h>

#include "src/media/compat.h"
#include "src/media/demux.h"

enum {
    REORDER = 32, /* no frame is stored this many packets away from where it is shown */
};

typedef struct Scout {
    Input input;
    AVPacket *packet;
    int64_t first_pts; /* of the first frame that the decoder gives */
    int64_t target;
    int margin; /* in packets, from the key frame to the target */

    int64_t packets, hidden;         /* those before the first frame are hidden */
    int64_t recent[REORDER], passed; /* times of the last packets, and the latest before them */
    KeyFrame
        *keys; /* a ring of the last `margin` packets; `packets` is -1 unless it is a key frame */
    KeyFrame best;
} Scout;

/* Whether every packet is one frame, and has that frame's time. */
static bool packets_are_frames(const Input *input)
{
    const AVCodecParameters *video = input->video->codecpar;
    const AVCodecDescriptor *codec = avcodec_descriptor_get(video->codec_id);
    if (!codec || input->demuxer->iformat->flags & AVFMT_NOTIMESTAMPS || input_lacks_times(input))
        return false;
    if (video->codec_id == AV_CODEC_ID_H264) /* a packet may be one field */
        return video->field_order <= AV_FIELD_PROGRESSIVE &&
               compat_field_order(input->first_frame) == AV_FIELD_PROGRESSIVE;
    return input->first_frame->format != AV_PIX_FMT_PAL8 &&
           (codec->props & AV_CODEC_PROP_INTRA_ONLY ||
            av_match_name(codec->name, "hevc,av1,vp9,mpeg1video,mpeg2video,ffv1,png"));
}

static bool next_video_packet(Scout *scout)
{
    do {
        av_packet_unref(scout->packet);
        if (demux_read(&scout->input, scout->packet) < 0)
            return false;
    } while (scout->packet->stream_index != scout->input.video->index);
    return !scout->input.damage.text[0];
}

/* Whether the packet's frame is sure to come out of the decoder, in the order of its time. */
static bool is_regular(Scout *scout)
{
    const AVPacket *packet = scout->packet;
    const bool changes_decoder = av_packet_get_side_data(packet, AV_PKT_DATA_NEW_EXTRADATA, NULL);
    if (!packet->size || packet->pts <= scout->passed || (changes_decoder && scout->packets) ||
        (packet->flags & AV_PKT_FLAG_DISCARD && packet->pts >= scout->first_pts))
        return false;
    for (int i = 0; i < FFMIN(scout->packets, REORDER); i++)
        if (scout->recent[i] == packet->pts)
            return false;
    int64_t *oldest = &scout->recent[scout->packets % REORDER];
    if (scout->packets >= REORDER)
        scout->passed = FFMAX(scout->passed, *oldest);
    *oldest = packet->pts;
    return true;
}

static KeyFrame *key_at(const Scout *scout, int64_t packet)
{
    return &scout->keys[packet % scout->margin];
}

static void count_packet(Scout *scout, bool is_key, int64_t time, int64_t position)
{
    KeyFrame *slot = key_at(scout, scout->packets);
    if (scout->packets >= scout->margin && slot->packets >= 0)
        scout->best = *slot;
    *slot = (KeyFrame){is_key ? scout->packets : -1, scout->packets, time, position, time};
    scout->packets++;
}

/* Counts packets by reading them, at most until `more` have followed the hidden ones. */
static void read_packets(Scout *scout, int64_t more)
{
    const AVPacket *packet = scout->packet;
    while (scout->packets - scout->hidden < more && next_video_packet(scout) &&
           packet->pts < scout->target && is_regular(scout)) {
        for (int64_t i = FFMAX(scout->packets - REORDER, 0); i < scout->packets; i++)
            key_at(scout, i)->number += packet->pts < key_at(scout, i)->pts;
        scout->hidden += packet->pts < scout->first_pts;
        count_packet(scout, packet->flags & AV_PKT_FLAG_KEY, packet->pts, packet->pos);
    }
}

static bool seek_to_best(Scout *scout)
{
    if (demux_seek(&scout->input, scout->input.video->index, scout->best.seek_time,
                   AVSEEK_FLAG_BACKWARD) < 0)
        return false;
    while (next_video_packet(scout) && scout->packet->dts <= scout->best.seek_time)
        if (scout->packet->pos == scout->best.position)
            return true;
    return false;
}

/* The list has the times of decoding only, so the packets at both ends are read as well. */
static bool count_listed(Scout *scout)
{
    read_packets(scout, REORDER);
    if (scout->packets - scout->hidden < REORDER)
        return false;
    const AVIndexEntry *entry;
    while ((entry = avformat_index_get_entry(scout->input.video, (int)scout->packets)) &&
           entry->timestamp < scout->target && entry->size &&
           !(entry->flags & AVINDEX_DISCARD_FRAME))
        count_packet(scout, entry->flags & AVINDEX_KEYFRAME, entry->timestamp, entry->pos);

    KeyFrame *key = &scout->best;
    if (key->packets < scout->hidden + REORDER || !seek_to_best(scout))
        return false;
    key->pts = scout->packet->pts;
    for (int i = 0; i < REORDER && next_video_packet(scout); i++)
        key->number += scout->packet->pts < key->pts;
    return true;
}

static bool has_subtitles(const AVFormatContext *demuxer)
{
    for (unsigned i = 0; i < demuxer->nb_streams; i++)
        if (demuxer->streams[i]->codecpar->codec_type == AVMEDIA_TYPE_SUBTITLE)
            return true;
    return false;
}

static bool find(Scout *scout)
{
    const AVFormatContext *demuxer = scout->input.demuxer;
    if (av_match_name("mov", demuxer->iformat->name) && scout->input.video->nb_frames > 0)
        return count_listed(scout);

    read_packets(scout, INT64_MAX);
    if (scout->best.packets <= 0)
        return false;
    /* A seek would miss a subtitle that is on the screen already. */
    if (!av_match_name("matroska", demuxer->iformat->name) || has_subtitles(demuxer) ||
        !seek_to_best(scout))
        scout->best.seek_time = AV_NOPTS_VALUE;
    return true;
}

static int open_scout(Scout *scout, const Input *input, const MediaJob *job)
{
    scout->packet = av_packet_alloc();
    return scout->packet ? demux_open_again(&scout->input, input, job) : AVERROR(ENOMEM);
}

static void close_scout(Scout *scout)
{
    av_free(scout->keys);
    av_packet_free(&scout->packet);
    demux_close(&scout->input);
    report_take_complaint();
}

int scout_key_frame(KeyFrame *key, const Input *input, const MediaJob *job, int64_t pts, int frames)
{
    if (!packets_are_frames(input))
        return 0;
    Scout scout = {
        .first_pts = input->first_frame->pts,
        .target = pts,
        .margin = frames + REORDER,
        .passed = AV_NOPTS_VALUE,
        .keys = av_calloc(frames + REORDER, sizeof(KeyFrame)),
    };
    const int ret = scout.keys ? open_scout(&scout, input, job) : AVERROR(ENOMEM);
    const bool found = ret >= 0 && find(&scout) && scout.best.pts > scout.first_pts;
    *key = scout.best;
    key->number -= scout.hidden;
    close_scout(&scout);
    return ret < 0 ? ret : found;
}

/* 0 if there is none. Matroska's counts from time 0, wherever the video starts. */
static int64_t stated_duration(const Input *input)
{
    const AVFormatContext *demuxer = input->demuxer;
    if (demuxer->duration_estimation_method == AVFMT_DURATION_FROM_BITRATE)
        return 0;
    if (input->video->duration > 0)
        return input->video->duration;
    if (demuxer->duration <= 0)
        return 0;
    const int64_t whole = av_rescale_q(demuxer->duration, AV_TIME_BASE_Q, input->video->time_base);
    const int64_t first = input->first_frame->pts;
    return first > 0 && first < whole ? whole - first : whole;
}

int64_t scout_duration(const Input *input, const MediaJob *job)
{
    const int64_t stated = stated_duration(input);
    if (stated > 0)
        return stated;
    Scout scout = {0};
    const int ret = open_scout(&scout, input, job);
    while (ret >= 0 && next_video_packet(&scout))
        scout.packets++;
    close_scout(&scout);
    return ret < 0
               ? ret
               : av_rescale_q(scout.packets, av_inv_q(input->frame_rate), input->video->time_base);
}
