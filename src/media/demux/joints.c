#include "src/media/demux/joints.h"

enum {
    SECOND = 90000,
    LONGEST_GAP = 10 * SECOND, /* a shorter one is a loss of reception, or a still picture */
    SMALLEST_STEP_BACK = SECOND / 10,
    STREAMS_APART = 2 * SECOND, /* how far a stream may lag behind another in the file */
    PACKETS_AHEAD = 512,
};

/* What one stream does around a joint. */
typedef struct Crossing {
    StreamClock before;
    bool jumps;
    int64_t start, step; /* after the jump: the earliest time, and a packet's duration */
} Crossing;

void joints_close(Joints *joints)
{
    av_freep(&joints->streams);
}

static bool is_steady(const AVStream *stream)
{
    return stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO ||
           stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO;
}

static bool jumps(const Joints *joints, const StreamClock *clock, const AVPacket *packet)
{
    return clock->started && packet->dts != AV_NOPTS_VALUE &&
           (packet->dts < clock->last - SMALLEST_STEP_BACK ||
            (packet->dts > clock->end + LONGEST_GAP && !joints->keeps_gaps));
}

/* For a picture that has none, libav takes the time from a later packet, even past a jump. */
static bool is_shown_past_jump(const AVPacket *packet)
{
    return packet->pts != AV_NOPTS_VALUE && packet->dts != AV_NOPTS_VALUE &&
           (packet->pts > packet->dts + LONGEST_GAP ||
            packet->pts < packet->dts - SMALLEST_STEP_BACK);
}

static int64_t shown_at(const AVPacket *packet)
{
    return packet->pts == AV_NOPTS_VALUE || is_shown_past_jump(packet) ? packet->dts : packet->pts;
}

static void advance(StreamClock *clock, const AVPacket *packet, bool anew)
{
    if (packet->dts == AV_NOPTS_VALUE)
        return;
    clock->holds_frame = is_shown_past_jump(packet) ||
                         (clock->holds_frame && !anew && shown_at(packet) == packet->dts);
    const int64_t end = shown_at(packet) + packet->duration * (1 + clock->holds_frame);
    clock->end = anew || !clock->started ? end : FFMAX(clock->end, end);
    clock->last = packet->dts;
    clock->started = true;
}

/* Follows one stream from the packet at hand through those that are coming. */
static Crossing follow(const Joints *joints, Lookahead *ahead, AVFormatContext *demuxer,
                       const AVPacket *packet, int index)
{
    Crossing crossing = {.before = joints->streams[index]};
    for (size_t i = 0; packet && i < PACKETS_AHEAD; packet = lookahead_peek(ahead, demuxer, i++)) {
        if (packet->stream_index != index || packet->dts == AV_NOPTS_VALUE)
            continue;
        if (crossing.jumps &&
            (packet->dts > crossing.start || packet->dts < crossing.start - STREAMS_APART))
            break;
        if (crossing.jumps)
            crossing.start = FFMIN(crossing.start, shown_at(packet));
        else if (jumps(joints, &crossing.before, packet))
            crossing = (Crossing){crossing.before, true, shown_at(packet), packet->duration};
        else
            advance(&crossing.before, packet, false);
    }
    return crossing;
}

/* The picture follows on, unless sound would then overlap. It then waits for whole frames. */
static void look_for_joint(Joints *joints, Lookahead *ahead, AVFormatContext *demuxer, int video,
                           const AVPacket *packet)
{
    const Crossing picture = follow(joints, ahead, demuxer, packet, video);
    if (!picture.jumps)
        return;
    const int64_t end = picture.before.end + picture.before.offset;
    const int64_t period = FFMAX(picture.step, 1);
    int64_t offset = end - picture.start;
    for (int i = 0; i < (int)joints->stream_count; i++) {
        if (demuxer->streams[i]->codecpar->codec_type != AVMEDIA_TYPE_AUDIO)
            continue;
        const Crossing sound = follow(joints, ahead, demuxer, packet, i);
        if (sound.before.started && picture.start > picture.before.end &&
            sound.before.end + LONGEST_GAP > picture.start)
            return; /* the sound goes on under a still picture */
        const int64_t overlap = sound.before.end + sound.before.offset - (sound.start + offset);
        if (sound.jumps && overlap >= sound.step && overlap < LONGEST_GAP * 360)
            offset += (overlap + period - 1) / period * period;
    }
    joints->count++;
    joints->offset = offset;
    joints->time = end;
}

/* A stream that shows no jump of its own is on the side of the joint that suits the video. */
static bool has_crossed(const Joints *joints, const StreamClock *clock, const StreamClock *video,
                        const AVPacket *packet, bool steady)
{
    const int64_t now = video->last + video->offset, time = shown_at(packet);
    if (time == AV_NOPTS_VALUE || (steady && clock->started && now < joints->time + STREAMS_APART))
        return false;
    return FFABS(time + joints->offset - now) < FFABS(time + clock->offset - now);
}

/* A transport stream's count of packets jumps too, which libav takes for damage. */
static bool is_just_before_jump(const Joints *joints, Lookahead *ahead, AVFormatContext *demuxer,
                                const AVPacket *packet)
{
    const Crossing crossing = follow(joints, ahead, demuxer, packet, packet->stream_index);
    return crossing.jumps &&
           crossing.before.last - joints->streams[packet->stream_index].last < SECOND / 2;
}

static int count_streams(Joints *joints, unsigned count)
{
    if (count <= joints->stream_count)
        return 0;
    StreamClock *streams = av_realloc_array(joints->streams, count, sizeof(*streams));
    if (!streams)
        return AVERROR(ENOMEM);
    for (joints->streams = streams; joints->stream_count < count;)
        streams[joints->stream_count++] = (StreamClock){0};
    return 0;
}

int joints_repair(Joints *joints, Lookahead *ahead, AVFormatContext *demuxer, int video,
                  AVPacket *packet)
{
    const int ret = count_streams(joints, demuxer->nb_streams);
    if (ret < 0)
        return ret;
    StreamClock *clock = &joints->streams[packet->stream_index];
    const bool steady = is_steady(demuxer->streams[packet->stream_index]);
    const bool jumped = steady && jumps(joints, clock, packet);
    if (packet->flags & AV_PKT_FLAG_CORRUPT && is_just_before_jump(joints, ahead, demuxer, packet))
        packet->flags &= ~AV_PKT_FLAG_CORRUPT;
    if (jumped && clock->joints == joints->count)
        look_for_joint(joints, ahead, demuxer, video, packet);
    const int64_t end = clock->end + clock->offset;
    if (clock->joints < joints->count &&
        (jumped || has_crossed(joints, clock, &joints->streams[video], packet, steady))) {
        clock->joints = joints->count;
        clock->offset = joints->offset;
    }

    joints->sound_pauses |= steady && packet->stream_index != video && clock->started &&
                            packet->dts != AV_NOPTS_VALUE &&
                            packet->dts + clock->offset > end + SECOND / 20;
    advance(clock, packet, jumped);
    if (steady && !joints->keeps_gaps && is_shown_past_jump(packet) &&
        follow(joints, ahead, demuxer, packet, packet->stream_index).jumps)
        packet->pts = AV_NOPTS_VALUE;
    if (packet->pts != AV_NOPTS_VALUE)
        packet->pts += clock->offset;
    if (packet->dts != AV_NOPTS_VALUE)
        packet->dts += clock->offset;
    return 0;
}
