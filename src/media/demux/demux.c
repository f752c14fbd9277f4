#include "src/media/demux/demux.h"

#include <string.h>
#include <unistd.h>

#include <libavutil/avstring.h>

#include "src/media/common/file_io.h"
#include "src/media/common/size_limit.h"
#include "src/media/demux/damage.h"
#include "src/media/demux/labels.h"
#include "src/media/demux/spool.h"

enum {
    FALLBACK_FRAME_RATE = 25,
    MAX_LEAD_IN = 600, /* frames; a stream that has flagged no key frame by then never will */
    MAX_HINT = 16,
};

static const char lists_of_other_inputs[] =
    "hls,applehttp,dash,concat,sdp,rtp,rtsp,imf,vobsub,avisynth,vapoursynth";

static int explain_unreadable(const Input *input, int error)
{
    if (input->io->error)
        return report_error(input->name, "%s", av_err2str(input->io->error));
    if (!input->io->bytes_read)
        return report_error(input->name, "the input is empty");
    if (damage_report_size(input) < 0)
        return REPORTED;
    return report_failure(input->name, "not a readable video file", error);
}

/* libav sees only the extension: it would find protocols and patterns in the rest of the name. */
static void make_hint(char hint[MAX_HINT], const char *name)
{
    const char *dot = strrchr(name, '.');
    const bool plain = dot && !strpbrk(dot, "/:%*?{[");
    av_strlcpy(hint, "input", MAX_HINT);
    av_strlcat(hint, plain ? dot : "", MAX_HINT);
}

static int refuse_to_open(AVFormatContext *demuxer, AVIOContext **io, const char *url, int flags,
                          AVDictionary **options)
{
    (void)demuxer, (void)io, (void)url, (void)flags, (void)options;
    return AVERROR(EPERM);
}

static int read_header(Input *input, const AVInputFormat *format, const char *hint)
{
    int ret;
    if (!strcmp(format->name, MEDIA_CONTAINER_Y4M) &&
        (ret = y4m_read_header(&input->y4m, input->io)) < 0)
        return ret;

    AVFormatContext *demuxer = input->demuxer = avformat_alloc_context();
    /* The empty list stops the demuxers that open things without asking io_open(). */
    if (!demuxer || !(demuxer->protocol_whitelist = av_strdup("none")))
        return AVERROR(ENOMEM);
    demuxer->io_open = refuse_to_open;
    demuxer->pb = input->y4m.header ? input->y4m.header : input->io;
    demuxer->flags |= AVFMT_FLAG_CUSTOM_IO | AVFMT_FLAG_GENPTS;
    return avformat_open_input(&input->demuxer, hint, format, NULL);
}

/* libav leaves out QuickTime's chapter tracks, and later versions data without a duration. */
static void ask_for_all_data(AVFormatContext *demuxer)
{
    for (unsigned i = 0; i < demuxer->nb_streams; i++)
        demuxer->streams[i]->discard = AVDISCARD_DEFAULT;
}

static int open_reader(Input *input, const MediaFile *file, Fingerprints *prints)
{
    file_io_free(&input->io);
    const int ret = file_view_open(&input->view, file, input->wishes.is_ours);
    input->view.prints = prints;
    return ret < 0 || (input->io = file_view_reader(&input->view)) ? ret : AVERROR(ENOMEM);
}

static int read_original(Input *input, const AVInputFormat *format)
{
    static const Copier *const copiers[] = {&copier_mp4, &copier_matroska};
    Original *original = &input->original;
    original->view = &input->view;
    buffer_open(&original->header);
    for (size_t i = 0; i < FF_ARRAY_ELEMS(copiers); i++)
        if (av_match_name(copiers[i]->demuxer, format->name))
            original->copier = copiers[i];
    return original->copier ? original->copier->read(original) : 0;
}

/* A later libav fails on some descriptions of a second view, which is never decoded here. */
static int hide_second_view(Input *input, const AVInputFormat *format)
{
    const MediaFile file = input->view.file;
    int ret = read_original(input, format);
    if (ret >= 0 && input->original.second_view &&
        (ret = open_reader(input, &file, input->view.prints)) >= 0)
        input->view.hidden_box = input->original.second_view;
    return ret;
}

static int open_container(Input *input, const MediaJob *job)
{
    char hint[MAX_HINT];
    make_hint(hint, job->input.name);
    int ret = open_reader(input, &job->input, job->images ? NULL : input->wishes.prints);
    if (ret < 0)
        return ret;

    const AVInputFormat *format = input->wishes.format;
    if (!format && (ret = av_probe_input_buffer2(input->io, &format, hint, NULL, 0, 0)) < 0)
        return explain_unreadable(input, ret);
    input->view.keeps_tail = damage_shows_in_tail(format);
    if (av_match_name(format->name, lists_of_other_inputs))
        return report_error(input->name, "this is a playlist or script, whose entries are never "
                                         "opened; name the video itself");

    if (spool_is_needed(input->io, format)) {
        input->spool = (MediaFile){input->name, -1};
        input->view.keeps_head = false;
        if ((ret = spool_input(&input->spool, input->io)) < 0 ||
            (ret = open_reader(input, &input->spool, NULL)) < 0)
            return ret;
    }
    if ((input->view.seekable && (ret = hide_second_view(input, format)) < 0) ||
        (ret = read_header(input, format, hint)) < 0)
        return explain_unreadable(input, ret);
    report_take_complaint(); /* a header with quirks that still opens is not damage */
    ask_for_all_data(input->demuxer);
    input->view.keeps_head = false;
    if (compat_has_tiles(input->demuxer))
        return report_error(input->name,
                            "this picture is stored in tiles; convert it to PNG first");
    /* Of a pipe, the header can be seen only now that it has passed through. */
    return input->view.seekable ? 0 : read_original(input, format);
}

/* 0 for what is no video at all. */
static int rank_as_main_video(const AVStream *stream)
{
    const AVCodecParameters *video = stream->codecpar;
    if (video->codec_type != AVMEDIA_TYPE_VIDEO ||
        stream->disposition & AV_DISPOSITION_ATTACHED_PIC)
        return 0;
    const bool present = video->codec_id != AV_CODEC_ID_NONE && video->width > 0;
    const bool moving =
        stream->nb_frames != 1 &&
        !(stream->disposition & (AV_DISPOSITION_STILL_IMAGE | AV_DISPOSITION_TIMED_THUMBNAILS));
    const bool preferred = stream->disposition & AV_DISPOSITION_DEFAULT;
    return 1 + 4 * present + 2 * moving + preferred;
}

static AVStream *main_video(const AVFormatContext *demuxer)
{
    AVStream *best = NULL;
    for (unsigned i = 0; i < demuxer->nb_streams; i++)
        if (rank_as_main_video(demuxer->streams[i]) > (best ? rank_as_main_video(best) : 0))
            best = demuxer->streams[i];
    return best;
}

static int check_declared_size(const Input *input, const AVStream *video)
{
    if (!video || size_limit_check(video->codecpar->width, video->codecpar->height))
        return 0;
    return damage_report_size(input);
}

static int analyse_streams(AVFormatContext *demuxer)
{
    const unsigned count = demuxer->nb_streams;
    AVDictionary **options = av_calloc(count + 1, sizeof(*options));
    if (!options)
        return AVERROR(ENOMEM);
    int ret = 0;
    for (unsigned i = 0; ret >= 0 && i < count; i++)
        ret = av_dict_set_int(&options[i], "max_pixels", SIZE_LIMIT_PADDED_AREA, 0);
    if (ret >= 0)
        ret = avformat_find_stream_info(demuxer, options);
    for (unsigned i = 0; i < count; i++)
        av_dict_free(&options[i]);
    av_free(options);
    return ret;
}

/* Under another name than an image's, the same data may be many images in a row. */
static bool is_image_file(const Input *input, const MediaJob *job)
{
    const AVFormatContext *demuxer = input->demuxer;
    const char *format = demuxer->iformat->name;
    if (!input->io->seekable || demuxer->nb_streams != 1 ||
        (!strstr(format, "_pipe") && !av_match_name(format, "image2,mjpeg,gif")))
        return false;
    const char *named = media_container_for(input->name);
    return job->images ||
           (named && !strcmp(named, MEDIA_CONTAINER_IMAGES) && strcmp(format, "gif") != 0);
}

static int start_reading(Input *input, const MediaJob *job)
{
    AVFormatContext *demuxer = input->demuxer;
    if (is_image_file(input, job)) {
        image_reader_open(&input->images, demuxer, job->images, input->wishes.prints);
        return 0;
    }
    if (job->images)
        return report_error(input->name, "only images can be read by number");

    const int ret =
        input->y4m.header ? y4m_start(&input->y4m, demuxer->streams[0]) : analyse_streams(demuxer);
    if (ret < 0)
        return explain_unreadable(input, ret);

    /* A broadcast or a bare bitstream may be joined anywhere. */
    input->may_start_anywhere = demuxer->iformat->flags & (AVFMT_TS_DISCONT | AVFMT_NOTIMESTAMPS);
    input->lead_in = input->may_start_anywhere && !input->wishes.is_ours ? 0 : -1;
    if (!input->may_start_anywhere)
        damage_note_demuxer_complaint(input);
    return 0;
}

static AVRational choose_frame_rate(const Input *input)
{
    const AVRational rates[] = {av_guess_frame_rate(input->demuxer, input->video, NULL),
                                input->video->avg_frame_rate};
    for (size_t i = 0; i < FF_ARRAY_ELEMS(rates); i++)
        if (rates[i].num > 0 && rates[i].den > 0)
            return rates[i];
    return (AVRational){FALLBACK_FRAME_RATE, 1};
}

int demux_open(Input *input, const MediaJob *job)
{
    input->name = job->input.name;
    input->lead_in = -1;
    int ret = open_container(input, job);
    if (ret < 0)
        return ret;

    /* Analysis decodes frames, and overwrites what the header said with what it finds. */
    const AVStream *declared = main_video(input->demuxer);
    const enum AVFieldOrder fields = declared ? declared->codecpar->field_order : AV_FIELD_UNKNOWN;
    if ((ret = check_declared_size(input, declared)) < 0 || (ret = start_reading(input, job)) < 0)
        return ret;

    if (!(input->video = main_video(input->demuxer)))
        return report_error(input->name, "the file has no video stream");
    input->declared_fields = input->video == declared ? fields : AV_FIELD_UNKNOWN;
    input->frame_rate = choose_frame_rate(input);
    ret = check_declared_size(input, input->video);
    return ret < 0 ? ret : labels_complete(input);
}

int demux_open_again(Input *second, const Input *input, const MediaJob *job)
{
    MediaJob same = *job;
    same.input = input->view.file;
    second->second_look = true;
    return demux_open(second, &same);
}

int demux_seek(Input *input, int stream_index, int64_t time, int flags)
{
    lookahead_clear(&input->ahead);
    return av_seek_frame(input->demuxer, stream_index, time, flags);
}

int demux_rewind(Input *input)
{
    joints_close(&input->joints);
    input->joints = (Joints){.keeps_gaps = input->joints.keeps_gaps};
    input->lead_in = input->may_start_anywhere ? 0 : -1;
    input->ended = false;
    input->damage = (Complaint){0};
    return demux_seek(input, -1, 0, AVSEEK_FLAG_BYTE);
}

void demux_close(Input *input)
{
    lookahead_clear(&input->ahead);
    joints_close(&input->joints);
    avformat_close_input(&input->demuxer);
    y4m_close(&input->y4m);
    file_io_free(&input->io);
    buffer_close(&input->original.header);
    file_view_close(&input->view);
    if (input->spool.name && input->spool.fd >= 0)
        close(input->spool.fd);
}

static int repair_joints(Input *input, AVPacket *packet)
{
    const int before = input->joints.count;
    const int ret =
        joints_repair(&input->joints, &input->ahead, input->demuxer, input->video->index, packet);
    if (!before && input->joints.count && !input->second_look)
        report(MEDIA_NOTICE, input->name,
               "the clock jumps, as between joined recordings; all streams are made to follow on");
    return ret;
}

/* For a last sample that has no length, libav guesses one: that of the sample before. */
static void end_with_track(const Input *input, AVPacket *packet)
{
    const AVStream *stream = input->demuxer->streams[packet->stream_index];
    if (input->original.copier != &copier_mp4 || input->original.fragmented ||
        stream == input->video || stream->codecpar->codec_type != AVMEDIA_TYPE_VIDEO ||
        stream->duration <= 0 || stream->start_time == AV_NOPTS_VALUE ||
        packet->pts == AV_NOPTS_VALUE)
        return;
    const int64_t left =
        av_sat_sub64(av_sat_add64(stream->start_time, stream->duration), packet->pts);
    packet->duration = FFMIN(packet->duration, FFMAX(left, 1));
}

static int read_packet(Input *input, AVPacket *packet)
{
    report_take_complaint();
    if (input->y4m.pool)
        return y4m_read(&input->y4m, packet);
    if (input->images.first)
        return image_reader_read(&input->images, packet);
    const int ret = lookahead_read(&input->ahead, input->demuxer, packet);
    if (ret >= 0)
        end_with_track(input, packet);
    return ret < 0 || input->wishes.is_ours ||
                   !av_match_name(input->demuxer->iformat->name, "mpeg,mpegts")
               ? ret
               : repair_joints(input, packet);
}

/* Video before the first key frame refers to pictures that were never recorded. */
static bool is_lead_in(Input *input, const AVPacket *packet)
{
    if (input->lead_in < 0 || packet->stream_index != input->video->index)
        return false;
    if (!(packet->flags & AV_PKT_FLAG_KEY) && input->lead_in < MAX_LEAD_IN) {
        input->lead_in++;
        return true;
    }
    if (input->lead_in && !input->second_look)
        report(MEDIA_NOTICE, input->name, "passing over %d %s before the first key frame",
               input->lead_in, input->lead_in == 1 ? "frame" : "frames");
    input->lead_in = -1;
    return false;
}

int demux_read(Input *input, AVPacket *packet)
{
    int ret;
    while ((ret = read_packet(input, packet)) >= 0 && is_lead_in(input, packet))
        av_packet_unref(packet);

    if (ret >= 0) {
        if (input->lead_in < 0)
            damage_check_packet(input, packet);
        return 0;
    }
    if (ret == AVERROR(ENOMEM))
        return ret;
    if (input->io->error)
        return report_error(input->name, "%s", av_err2str(input->io->error));
    input->ended = true;
    if (ret == AVERROR_EOF)
        damage_check_end(input);
    else
        damage_note(input, av_err2str(ret));
    return AVERROR_EOF;
}
