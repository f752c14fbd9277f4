#include "src/media/decode/key_finder.h"

#include <libavutil/avstring.h>

#include "src/media/common/compat.h"
#include "src/media/demux/demux.h"

enum {
    REORDER = 32, /* no frame is stored this many packets away from where it is shown */
};

typedef struct KeyFinder {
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
} KeyFinder;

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

static bool next_video_packet(KeyFinder *finder)
{
    do {
        av_packet_unref(finder->packet);
        if (demux_read(&finder->input, finder->packet) < 0)
            return false;
    } while (finder->packet->stream_index != finder->input.video->index);
    return !finder->input.damage.text[0];
}

/* Whether the packet's frame is sure to come out of the decoder, in the order of its time. */
static bool is_regular(KeyFinder *finder)
{
    const AVPacket *packet = finder->packet;
    const bool changes_decoder = av_packet_get_side_data(packet, AV_PKT_DATA_NEW_EXTRADATA, NULL);
    if (!packet->size || packet->pts <= finder->passed || (changes_decoder && finder->packets) ||
        (packet->flags & AV_PKT_FLAG_DISCARD && packet->pts >= finder->first_pts))
        return false;
    for (int i = 0; i < FFMIN(finder->packets, REORDER); i++)
        if (finder->recent[i] == packet->pts)
            return false;
    int64_t *oldest = &finder->recent[finder->packets % REORDER];
    if (finder->packets >= REORDER)
        finder->passed = FFMAX(finder->passed, *oldest);
    *oldest = packet->pts;
    return true;
}

static KeyFrame *key_at(const KeyFinder *finder, int64_t packet)
{
    return &finder->keys[packet % finder->margin];
}

static void count_packet(KeyFinder *finder, bool is_key, int64_t time, int64_t position)
{
    KeyFrame *slot = key_at(finder, finder->packets);
    if (finder->packets >= finder->margin && slot->packets >= 0)
        finder->best = *slot;
    *slot = (KeyFrame){is_key ? finder->packets : -1, finder->packets, time, position, time};
    finder->packets++;
}

/* Counts packets by reading them, at most until `more` have followed the hidden ones. */
static void read_packets(KeyFinder *finder, int64_t more)
{
    const AVPacket *packet = finder->packet;
    while (finder->packets - finder->hidden < more && next_video_packet(finder) &&
           packet->pts < finder->target && is_regular(finder)) {
        for (int64_t i = FFMAX(finder->packets - REORDER, 0); i < finder->packets; i++)
            key_at(finder, i)->number += packet->pts < key_at(finder, i)->pts;
        finder->hidden += packet->pts < finder->first_pts;
        count_packet(finder, packet->flags & AV_PKT_FLAG_KEY, packet->pts, packet->pos);
    }
}

static bool seek_to_best(KeyFinder *finder)
{
    if (demux_seek(&finder->input, finder->input.video->index, finder->best.seek_time,
                   AVSEEK_FLAG_BACKWARD) < 0)
        return false;
    while (next_video_packet(finder) && finder->packet->dts <= finder->best.seek_time)
        if (finder->packet->pos == finder->best.position)
            return true;
    return false;
}

/* The list has the times of decoding only, so the packets at both ends are read as well. */
static bool count_listed(KeyFinder *finder)
{
    read_packets(finder, REORDER);
    if (finder->packets - finder->hidden < REORDER)
        return false;
    const AVIndexEntry *entry;
    while ((entry = avformat_index_get_entry(finder->input.video, (int)finder->packets)) &&
           entry->timestamp < finder->target && entry->size &&
           !(entry->flags & AVINDEX_DISCARD_FRAME))
        count_packet(finder, entry->flags & AVINDEX_KEYFRAME, entry->timestamp, entry->pos);

    KeyFrame *key = &finder->best;
    if (key->packets < finder->hidden + REORDER || !seek_to_best(finder))
        return false;
    key->pts = finder->packet->pts;
    for (int i = 0; i < REORDER && next_video_packet(finder); i++)
        key->number += finder->packet->pts < key->pts;
    return true;
}

static bool has_subtitles(const AVFormatContext *demuxer)
{
    for (unsigned i = 0; i < demuxer->nb_streams; i++)
        if (demuxer->streams[i]->codecpar->codec_type == AVMEDIA_TYPE_SUBTITLE)
            return true;
    return false;
}

static bool find(KeyFinder *finder)
{
    const AVFormatContext *demuxer = finder->input.demuxer;
    if (av_match_name("mov", demuxer->iformat->name) && finder->input.video->nb_frames > 0)
        return count_listed(finder);

    read_packets(finder, INT64_MAX);
    if (finder->best.packets <= 0)
        return false;
    /* A seek would miss a subtitle that is on the screen already. */
    if (!av_match_name("matroska", demuxer->iformat->name) || has_subtitles(demuxer) ||
        !seek_to_best(finder))
        finder->best.seek_time = AV_NOPTS_VALUE;
    return true;
}

static int open_finder(KeyFinder *finder, const Input *input, const MediaJob *job)
{
    finder->packet = av_packet_alloc();
    return finder->packet ? demux_open_again(&finder->input, input, job) : AVERROR(ENOMEM);
}

static void close_finder(KeyFinder *finder)
{
    av_free(finder->keys);
    av_packet_free(&finder->packet);
    demux_close(&finder->input);
    report_take_complaint();
}

int key_finder_find(KeyFrame *key, const Input *input, const MediaJob *job, int64_t pts, int frames)
{
    if (!packets_are_frames(input))
        return 0;
    KeyFinder finder = {
        .first_pts = input->first_frame->pts,
        .target = pts,
        .margin = frames + REORDER,
        .passed = AV_NOPTS_VALUE,
        .keys = av_calloc(frames + REORDER, sizeof(KeyFrame)),
    };
    const int ret = finder.keys ? open_finder(&finder, input, job) : AVERROR(ENOMEM);
    const bool found = ret >= 0 && find(&finder) && finder.best.pts > finder.first_pts;
    *key = finder.best;
    key->number -= finder.hidden;
    close_finder(&finder);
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

int64_t key_finder_duration(const Input *input, const MediaJob *job)
{
    const int64_t stated = stated_duration(input);
    if (stated > 0)
        return stated;
    KeyFinder finder = {0};
    const int ret = open_finder(&finder, input, job);
    while (ret >= 0 && next_video_packet(&finder))
        finder.packets++;
    close_finder(&finder);
    return ret < 0
               ? ret
               : av_rescale_q(finder.packets, av_inv_q(input->frame_rate), input->video->time_base);
}
