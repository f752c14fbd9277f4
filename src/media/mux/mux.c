#include "src/media/mux/mux.h"

#include <errno.h>
#include <unistd.h>

#include "src/media/common/file_io.h"
#include "src/media/common/raw_sound.h"
#include "src/media/decode/animation.h"
#include "src/media/plan/fate.h"
#include "src/media/streams/header.h"
#include "src/media/streams/metadata.h"

enum {
    SILENCE_SAMPLES = 1024,
    RESAMPLER_TAIL = 128,
    UNHEARD_GAPS_A_SECOND = 20,
};

static int check_write(const Mux *mux, int ret)
{
    return file_io_check_write(mux->io, mux->name, ret);
}

int mux_open(Mux *mux, const OutputPlan *plan, const Encoder *encoder)
{
    const AVOutputFormat *container = plan->container;
    mux->plan = plan;
    mux->name = plan->job->output.name;
    if (!plan->job->sequence && !(mux->io = carry_open(&mux->carry, plan, encoder)))
        return AVERROR(ENOMEM);
    if (mux->io && !mux->io->seekable && container_needs_seeking(container))
        return report_error(
            mux->name, "%s cannot be written to a pipe; use a file, or --format mkv, nut or mp4",
            container->name);

    /* libav's muxer for images opens files by name. Its twin for pipes writes where it is told. */
    const char *name =
        container_is_images(container) ? "image2pipe" : carry_muxer(&mux->carry, encoder);
    const int ret = avformat_alloc_output_context2(&mux->muxer, NULL, name, NULL);
    if (ret >= 0)
        mux->muxer->pb = mux->io;
    return ret;
}

void mux_close(Mux *mux)
{
    interleaver_close(&mux->interleaver);
    avformat_free_context(mux->muxer);
    mux->muxer = NULL;
    file_io_free(&mux->io);
    carry_close(&mux->carry);
    av_freep(&mux->tracks);
    av_freep(&mux->tallies);
    pthread_mutex_destroy(&mux->lock);
}

int mux_prepare(Mux *mux, const Layout *layout)
{
    const Input *input = layout->input;
    const unsigned count = mux->muxer->nb_streams;
    mux->video = layout->routes[input->video->index].stream;
    mux->sound_end = INT64_MIN;
    mux->tracks = av_calloc(count, sizeof(*mux->tracks));
    mux->tallies = av_calloc(count, sizeof(*mux->tallies));
    if (!mux->tracks || !mux->tallies)
        return AVERROR(ENOMEM);
    for (unsigned i = 0; i < input->demuxer->nb_streams; i++) {
        const AVStream *stream = layout->routes[i].stream, *source = input->demuxer->streams[i];
        if (!stream)
            continue;
        mux->tracks[stream->index].last_dts = AV_NOPTS_VALUE;
        mux->tallies[stream->index] = (Tally){
            .type = source->codecpar->codec_type,
            .is_main = stream == mux->video,
            .is_unlisted = source->disposition & AV_DISPOSITION_ATTACHED_PIC,
        };
    }
    timeline_prepare(&mux->timeline, mux->muxer, input->demuxer);
    mux->timeline.keeps_delays = mux->carry.copier;
    const int ret = carry_note_tracks(&mux->carry, layout);
    return ret < 0 ? ret : interleaver_open(&mux->interleaver, mux->muxer, mux->video);
}

static int write_header(Mux *mux)
{
    mux->started = true;
    timeline_anchor(&mux->timeline, &mux->interleaver);
    metadata_shift_chapters(mux->muxer, mux->timeline.shift);
    AVDictionary *options = NULL;
    int ret;
    if ((ret = carry_start(&mux->carry, mux->muxer, &options, mux->timeline.shift)) >= 0 &&
        (ret = animation_set_plays(mux->muxer, &options, mux->plan->input)) >= 0)
        ret = header_write(mux->muxer, mux->video, mux->name, options);
    av_dict_free(&options);
    return check_write(mux, ret);
}

/* Muxers refuse timestamps that run backwards. */
static void keep_order(Mux *mux, AVPacket *packet)
{
    if (packet->dts == AV_NOPTS_VALUE)
        return;
    MuxTrack *track = &mux->tracks[packet->stream_index];
    const enum AVMediaType type = mux->muxer->streams[packet->stream_index]->codecpar->codec_type;
    const bool continuous = type == AVMEDIA_TYPE_AUDIO || type == AVMEDIA_TYPE_VIDEO;
    const int least_step = continuous && !(mux->muxer->oformat->flags & AVFMT_TS_NONSTRICT);

    if (track->last_dts != AV_NOPTS_VALUE &&
        packet->dts < av_sat_add64(track->last_dts, least_step)) {
        if (!track->retimed)
            report(MEDIA_WARNING, mux->name,
                   "timestamps that do not rise are replaced in stream %d", packet->stream_index);
        track->retimed = true;
        const int64_t step = continuous ? FFMAX(track->last_duration, 1) : 0;
        const int64_t dts = av_sat_add64(track->last_dts, step);
        if (packet->pts != AV_NOPTS_VALUE)
            packet->pts = av_sat_add64(dts, av_sat_sub64(packet->pts, packet->dts));
        packet->dts = dts;
    }
    track->last_dts = packet->dts;
    track->last_duration = packet->duration;
}

static int write_packet(Mux *mux, AVPacket *packet)
{
    AVFormatContext *muxer = mux->muxer;
    const int index = packet->stream_index;
    const AVStream *stream = muxer->streams[index];
    av_packet_rescale_ts(packet, packet->time_base, stream->time_base);
    /* MP4's edit list would hide a last sample that has no length, or guess one for it. */
    if (packet->duration <= 0 && container_is_mp4_family(muxer->oformat))
        packet->duration = 1;
    keep_order(mux, packet);
    tally_add(&mux->tallies[index], packet, stream);
    if (stream == mux->video)
        mux->last_delay = (double)packet->duration * av_q2d(stream->time_base);

    int ret = 0;
    report_take_complaint();
    if (container_is_y4m(muxer->oformat))
        y4m_write(mux->io, packet);
    else if (container_orders_packets_itself(muxer->oformat))
        ret = av_interleaved_write_frame(muxer, packet);
    else
        ret = av_write_frame(muxer, packet);
    mux->culprit = ret < 0 ? index : -1;
    return check_write(mux, ret);
}

static int add_silence(Mux *mux, const AVStream *stream, int64_t until)
{
    const AVCodecParameters *sound = stream->codecpar;
    MuxTrack *track = &mux->tracks[stream->index];
    AVPacket *packet = av_packet_alloc();
    int ret = packet ? 0 : AVERROR(ENOMEM);
    while (ret >= 0 && track->samples < until) {
        const int count = (int)FFMIN(until - track->samples, SILENCE_SAMPLES);
        if ((ret = av_new_packet(packet, count * recoder_sample_bytes(sound))) < 0)
            break;
        memset(packet->data, recoder_silent_byte(sound), packet->size);
        packet->stream_index = stream->index;
        packet->time_base = (AVRational){1, sound->sample_rate};
        packet->pts = packet->dts = track->samples;
        packet->flags = AV_PKT_FLAG_KEY;
        track->samples += packet->duration = count;
        ret = write_packet(mux, packet);
        av_packet_unref(packet);
    }
    av_packet_free(&packet);
    return ret;
}

/* MXF and DV would end the picture with the sound. `time` is the video's. */
static int pad_all_sound(Mux *mux, int64_t time, AVRational base)
{
    int ret = 0;
    for (unsigned i = 0; ret >= 0 && i < mux->muxer->nb_streams; i++) {
        const AVStream *stream = mux->muxer->streams[i];
        if (container_locks_sound(mux->muxer->oformat) && recoder_sample_bytes(stream->codecpar))
            ret = add_silence(mux, stream,
                              av_rescale_q_rnd(time, base,
                                               (AVRational){1, stream->codecpar->sample_rate},
                                               AV_ROUND_UP));
    }
    return ret;
}

/* Where samples are only counted, a pause has to be filled, or all that follows comes early. */
static int keep_sound_in_step(Mux *mux, AVPacket *packet)
{
    const AVStream *stream = mux->muxer->streams[packet->stream_index];
    const int rate = stream->codecpar->sample_rate, bytes = recoder_sample_bytes(stream->codecpar);
    const AVRational sample = {1, rate};
    const bool locked = container_locks_sound(mux->muxer->oformat);
    MuxTrack *track = &mux->tracks[stream->index];
    Tally *tally = &mux->tallies[stream->index];
    int64_t gap = av_rescale_q(packet->pts, packet->time_base, sample) - track->samples;
    const bool pauses = gap > (locked ? 0 : rate / UNHEARD_GAPS_A_SECOND);
    /* Silence has taken its place, as it may that of a resampler's last few samples. */
    const bool is_late =
        locked && gap < 0 && packet->pts >= 0 && packet->size > RESAMPLER_TAIL * bytes;
    int ret = 0;
    if (pauses && bytes) {
        ret = add_silence(mux, stream, track->samples + gap);
    } else if ((pauses || is_late) && !tally->is_unlisted) {
        tally->is_unlisted = true;
        ret = fate_tell(mux->plan, FATE_OF_CONTENT, (Remedy){".mkv keeps it"},
                        "the timing of the sound at %.2f s, %s", (double)track->samples / rate,
                        fate_blame_container(mux->plan).text);
    }
    if (locked && gap < 0) { /* as for a decoder's priming, before the first frame */
        gap = FFMIN(-gap, packet->size / FFMAX(bytes, 1));
        packet->data += gap * bytes;
        packet->size -= (int)gap * bytes;
        packet->pts = packet->dts = av_rescale_q(track->samples, sample, packet->time_base);
        packet->duration -= av_rescale_q(gap, sample, packet->time_base);
    }
    const int64_t end = av_rescale_q(packet->pts + packet->duration, packet->time_base, sample);
    track->samples = bytes ? track->samples + packet->size / bytes : end;
    return ret;
}

/* Ogg has no times but a count of packets, and in Theora an empty one stands for a repeat. */
static int hold_theora_frame(Mux *mux, const AVPacket *next)
{
    const MuxTrack *track = &mux->tracks[next->stream_index];
    const AVRational base = mux->video->time_base;
    if (mux->video->codecpar->codec_id != AV_CODEC_ID_THEORA ||
        !av_match_name(mux->muxer->oformat->name, "ogg,ogv") || track->last_dts == AV_NOPTS_VALUE)
        return 0;
    AVPacket *empty = av_packet_alloc();
    int ret = empty ? av_new_packet(empty, 0) : AVERROR(ENOMEM);
    while (ret >= 0 && av_compare_ts(track->last_dts + track->last_duration, base, next->dts,
                                     next->time_base) < 0) {
        empty->stream_index = next->stream_index;
        empty->time_base = base;
        empty->pts = empty->dts = track->last_dts + track->last_duration;
        empty->duration = FFMAX(track->last_duration, 1);
        ret = write_packet(mux, empty);
    }
    av_packet_free(&empty);
    return ret;
}

static int write_in_step(Mux *mux, AVPacket *packet)
{
    const AVStream *stream = mux->muxer->streams[packet->stream_index];
    timeline_apply(&mux->timeline, mux->muxer, packet);
    int ret = 0;
    if (stream == mux->video) {
        if ((ret = pad_all_sound(mux, packet->dts, packet->time_base)) >= 0)
            ret = hold_theora_frame(mux, packet);
    } else if (container_has_fixed_rate(mux->muxer->oformat) && packet->pts != AV_NOPTS_VALUE &&
               stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO) {
        if ((ret = keep_sound_in_step(mux, packet)) >= 0 && !packet->size)
            return 0;
    }
    return ret < 0 ? ret : write_packet(mux, packet);
}

/* Writes the packets whose turn has come, or all of them. */
static int write_waiting(Mux *mux, bool all)
{
    int ret = 0;
    while (ret >= 0 && (all || interleaver_is_ready(&mux->interleaver))) {
        if (!mux->started && (ret = write_header(mux)) < 0)
            break;
        AVPacket *packet = interleaver_take(&mux->interleaver);
        if (!packet)
            break;
        ret = write_in_step(mux, packet);
        av_packet_free(&packet);
    }
    return ret;
}

int mux_write(Mux *mux, AVPacket *packet)
{
    int ret = REPORTED;
    packet->pos = -1;
    pthread_mutex_lock(&mux->lock);
    if (!mux->failed) {
        if (mux->tallies[packet->stream_index].type == AVMEDIA_TYPE_AUDIO &&
            packet->pts != AV_NOPTS_VALUE)
            mux->sound_end = FFMAX(mux->sound_end, av_rescale_q(packet->pts + packet->duration,
                                                                packet->time_base, AV_TIME_BASE_Q));
        if ((ret = interleaver_add(&mux->interleaver, packet)) >= 0)
            ret = write_waiting(mux, false);
        mux->failed = ret < 0;
    }
    pthread_mutex_unlock(&mux->lock);
    return ret;
}

/* A rehearsal reads its file back by itself. */
static int complete_file(Mux *mux)
{
    const OutputPlan *plan = mux->plan;
    const bool regular = mux->io->seekable && file_io_is_regular(plan->job->output.fd);
    const MediaFile made = {mux->name, regular ? file_io_open_to_read(plan->job->output.fd) : -1};
    int ret = made.fd < 0 && regular && mux->carry.copier ? AVERROR(errno) : 0;
    if (ret >= 0)
        ret = carry_finish(&mux->carry, mux->io, made.fd < 0 ? NULL : &made);
    if ((ret = check_write(mux, ret)) >= 0 && made.fd >= 0 && plan->readable && !plan->rehearsing)
        ret = tally_verify(mux->tallies, mux->muxer->nb_streams, plan, &made, &mux->culprit);
    if (made.fd >= 0)
        close(made.fd);
    return ret;
}

static void name_empty_tracks(const Mux *mux)
{
    for (unsigned i = 0; container_is_mp4_family(mux->muxer->oformat) && i < mux->muxer->nb_streams;
         i++)
        if (!mux->tallies[i].packets && !mux->tallies[i].hidden && mux->io->seekable)
            report(MEDIA_NOTICE, mux->name, "leaving out stream %u, which is empty", i);
}

int mux_finish(Mux *mux)
{
    int ret = write_waiting(mux, true);
    if (ret >= 0)
        ret = pad_all_sound(mux, mux->tallies[mux->video->index].packets,
                            av_inv_q(mux->plan->input->frame_rate));
    if (ret < 0 || (ret = animation_set_last_delay(mux->muxer, mux->last_delay)) < 0)
        return report_failure(mux->name, "cannot write", ret);
    name_empty_tracks(mux);
    report_take_complaint();
    ret = check_write(mux, av_write_trailer(mux->muxer));
    return ret < 0 ? ret : complete_file(mux);
}
