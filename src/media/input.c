#include "src/media/input.h"

#include <string.h>

#include <libavutil/avstring.h>
#include <libavutil/opt.h>

#include "src/media/compat.h"
#include "src/media/file_io.h"
#include "src/media/pixels.h"

enum {
    MAX_DECODER_THREADS = 16, /* each holds frames, and more gain nothing */
    MAX_EARLY_BYTES = 256 << 20,
    FALLBACK_FRAME_RATE = 25,
};

static void note_damage(Input *input, const char *fallback)
{
    const Complaint complaint = report_take_complaint();
    if (!input->damage.text[0])
        av_strlcpy(input->damage.text, complaint.text[0] ? complaint.text : fallback,
                   sizeof(input->damage.text));
}

/* Some demuxers skip over damage, or stop at it, and tell only the log. */
static void note_demuxer_complaint(Input *input)
{
    const Complaint complaint = report_take_complaint();
    if (complaint.from_demuxer)
        note_damage(input, complaint.text);
}

static int explain_unreadable(const Input *input, int error)
{
    if (input->io->error)
        return report_error(input->name, "%s", av_err2str(input->io->error));
    if (!input->io->bytes_read)
        return report_error(input->name, "the input is empty");
    return report_failure(input->name, "not a readable video file", error);
}

static int open_demuxer(Input *input, const MediaFile *file)
{
    AVDictionary *options = NULL;
    char *url = av_asprintf("file:%s", file->name);
    input->io = file_io_reader(file);
    input->demuxer = avformat_alloc_context();

    /* Playlists name further inputs, which must not be on the network. */
    int ret = av_dict_set(&options, "protocol_whitelist", "file", 0);
    if (ret < 0 || !url || !input->io || !input->demuxer) {
        ret = AVERROR(ENOMEM);
    } else {
        input->demuxer->pb = input->io;
        input->demuxer->flags |= AVFMT_FLAG_CUSTOM_IO | AVFMT_FLAG_GENPTS;
        if ((ret = avformat_open_input(&input->demuxer, url, NULL, &options)) < 0)
            ret = explain_unreadable(input, ret);
    }
    av_dict_free(&options);
    av_free(url);
    report_take_complaint(); /* a header with quirks that still opens is not damage */
    return ret;
}

static int check_size(const Input *input, int width, int height)
{
    if (width <= AVD_MAX_SIDE && height <= AVD_MAX_SIDE &&
        (int64_t)width * height <= (int64_t)AVD_MAX_AREA)
        return 0;
    return report_error(input->name, "%dx%d is too large; the limits are %d a side and %d pixels",
                        width, height, AVD_MAX_SIDE, AVD_MAX_AREA);
}

static AVStream *first_video_stream(const AVFormatContext *demuxer)
{
    for (unsigned i = 0; i < demuxer->nb_streams; i++) {
        AVStream *stream = demuxer->streams[i];
        if (stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
            !(stream->disposition & AV_DISPOSITION_ATTACHED_PIC))
            return stream;
    }
    return NULL;
}

static int find_video(Input *input)
{
    AVFormatContext *demuxer = input->demuxer;
    int ret;

    /* Analysis decodes frames, so refuse a huge picture first where the header tells its size. */
    const AVStream *declared = first_video_stream(demuxer);
    if (declared &&
        (ret = check_size(input, declared->codecpar->width, declared->codecpar->height)) < 0)
        return ret;

    if (!strcmp(demuxer->iformat->name, MEDIA_CONTAINER_Y4M))
        ret = y4m_open(&input->y4m, demuxer);
    else
        ret = avformat_find_stream_info(demuxer, NULL);
    if (ret < 0)
        return explain_unreadable(input, ret);
    note_demuxer_complaint(input);

    if (!(input->video = first_video_stream(demuxer)))
        return report_error(input->name, "the file has no video stream");

    input->frame_rate = av_guess_frame_rate(demuxer, input->video, NULL);
    if (input->frame_rate.num <= 0 || input->frame_rate.den <= 0)
        input->frame_rate = input->video->avg_frame_rate;
    if (input->frame_rate.num <= 0 || input->frame_rate.den <= 0)
        input->frame_rate = (AVRational){FALLBACK_FRAME_RATE, 1};
    return 0;
}

static int open_decoder(Input *input, int threads)
{
    const AVCodecParameters *parameters = input->video->codecpar;
    const AVCodec *codec = avcodec_find_decoder(parameters->codec_id);
    if (!codec)
        return report_error(input->name, "this FFmpeg cannot decode the video (codec: %s)",
                            avcodec_get_name(parameters->codec_id));

    if (!(input->decoder = avcodec_alloc_context3(codec)))
        return AVERROR(ENOMEM);
    int ret = avcodec_parameters_to_context(input->decoder, parameters);
    if (ret < 0)
        return ret;
    input->decoder->pkt_timebase = input->video->time_base;
    input->decoder->thread_count = FFMIN(threads, MAX_DECODER_THREADS);
    if ((ret = avcodec_open2(input->decoder, codec, NULL)) < 0)
        return report_failure(input->name, "cannot start the decoder", ret);
    return 0;
}

/* A transport stream has no index or length; a partial packet is all that shows a cut. */
static bool ends_in_mid_packet(const Input *input)
{
    int64_t size;
    return av_opt_get_int(input->demuxer, "ts_packetsize", AV_OPT_SEARCH_CHILDREN, &size) >= 0 &&
           size > 0 && avio_tell(input->io) % size;
}

/* Damage that stops the demuxer counts as the end of the file. */
static int demux(Input *input, AVPacket *packet)
{
    int ret;
    report_take_complaint();
    do
        ret =
            input->y4m.pool ? y4m_read(&input->y4m, packet) : av_read_frame(input->demuxer, packet);
    while (ret == AVERROR(EAGAIN));

    if (ret == AVERROR(ENOMEM))
        return ret;
    if (ret < 0 && input->io->error)
        return report_error(input->name, "%s", av_err2str(input->io->error));
    if (ret < 0 && ret != AVERROR_EOF) {
        note_damage(input, av_err2str(ret));
        return AVERROR_EOF;
    }
    note_demuxer_complaint(input);
    if (ret >= 0 && packet->flags & AV_PKT_FLAG_CORRUPT)
        note_damage(input, "a packet is corrupt or cut short");
    if (ret == AVERROR_EOF && ends_in_mid_packet(input))
        note_damage(input, "the last packet is cut short");
    return ret;
}

static void set_timing(Input *input, AVFrame *frame)
{
    int64_t *duration = compat_frame_duration(frame);
    if (*duration <= 0)
        *duration = FFMAX(av_rescale_q(1, av_inv_q(input->frame_rate), input->video->time_base), 1);

    const bool first = input->last_pts == AV_NOPTS_VALUE;
    const int64_t expected = first ? 0 : av_sat_add64(input->last_pts, input->last_duration);
    frame->pts = frame->best_effort_timestamp;
    if (frame->pts == AV_NOPTS_VALUE) {
        frame->pts = expected;
    } else if (!first && frame->pts <= input->last_pts) {
        if (!input->retimed)
            report(MEDIA_WARNING, input->name, "video timestamps that do not rise are replaced");
        input->retimed = true;
        frame->pts = expected;
    }
    input->last_pts = frame->pts;
    input->last_duration = *duration;
}

static void accept_frame(Input *input, AVFrame *frame)
{
    if (frame->decode_error_flags || frame->flags & AV_FRAME_FLAG_CORRUPT)
        note_damage(input, "a frame has decoding errors");
    set_timing(input, frame);
    pixels_normalize(frame);
    frame->sample_aspect_ratio = av_guess_sample_aspect_ratio(input->demuxer, input->video, frame);
}

static int read_next(Input *input, AVFrame *frame, AVPacket *packet)
{
    for (;;) {
        int ret = avcodec_receive_frame(input->decoder, frame);
        if (ret >= 0) {
            accept_frame(input, frame);
            return INPUT_FRAME;
        }
        if (ret == AVERROR(EAGAIN)) {
            ret = demux(input, packet);
            if (ret < 0 && ret != AVERROR_EOF)
                return ret;
            if (ret >= 0 && packet->stream_index != input->video->index)
                return INPUT_PACKET;
            if (ret == AVERROR_EOF)
                ret = avcodec_send_packet(input->decoder, NULL);
            else if (packet->size) /* an empty packet would end the stream */
                ret = avcodec_send_packet(input->decoder, packet);
            av_packet_unref(packet);
        }
        if (ret == AVERROR_EOF || ret == AVERROR(ENOMEM))
            return ret;
        if (ret < 0)
            note_damage(input, "a frame cannot be decoded");
    }
}

static int explain_no_frames(const Input *input)
{
    if (!input->io->seekable && av_match_name("mp4", input->demuxer->iformat->name))
        return report_error(input->name, "this MP4 or QuickTime file cannot be read from a pipe; "
                                         "give its name instead");
    if (input->damage.text[0])
        return report_error(input->name, "no video frame can be decoded: %s", input->damage.text);
    return report_error(input->name, "the video stream has no frames");
}

static int decode_first_frame(Input *input)
{
    input->first_frame = av_frame_alloc();
    input->early_packets = av_fifo_alloc2(16, sizeof(AVPacket *), AV_FIFO_FLAG_AUTO_GROW);
    if (!input->first_frame || !input->early_packets)
        return AVERROR(ENOMEM);
    av_fifo_auto_grow_limit(input->early_packets, MAX_EARLY_BYTES / sizeof(AVPacket) + 1);

    for (size_t held = 0; held < MAX_EARLY_BYTES;) {
        AVPacket *packet = av_packet_alloc();
        if (!packet)
            return AVERROR(ENOMEM);
        int ret = read_next(input, input->first_frame, packet);
        if (ret == INPUT_PACKET && (ret = av_fifo_write(input->early_packets, &packet, 1)) >= 0) {
            held += sizeof(*packet) + packet->size;
            continue;
        }
        av_packet_free(&packet);
        return ret == AVERROR_EOF ? explain_no_frames(input) : ret;
    }
    return report_error(input->name, "no video frame in the first %d MiB", MAX_EARLY_BYTES >> 20);
}

int input_open(Input *input, const MediaFile *file, int threads)
{
    input->name = file->name;
    input->first_number = 1;
    input->last_pts = AV_NOPTS_VALUE;

    int ret;
    if ((ret = open_demuxer(input, file)) < 0 || (ret = find_video(input)) < 0 ||
        (ret = open_decoder(input, threads)) < 0 || (ret = decode_first_frame(input)) < 0)
        return ret;
    report_take_complaint();
    return check_size(input, input->first_frame->width, input->first_frame->height);
}

void input_close(Input *input)
{
    AVPacket *packet;
    while (input->early_packets && av_fifo_read(input->early_packets, &packet, 1) >= 0)
        av_packet_free(&packet);
    av_fifo_freep2(&input->early_packets);
    av_frame_free(&input->first_frame);
    avcodec_free_context(&input->decoder);
    y4m_close(&input->y4m);
    avformat_close_input(&input->demuxer);
    file_io_free(&input->io);
}

int64_t input_estimate_frames(const Input *input)
{
    const AVStream *video = input->video;
    const AVRational period = av_inv_q(input->frame_rate);
    if (video->nb_frames > 0)
        return video->nb_frames;
    if (video->duration > 0)
        return av_rescale_q(video->duration, video->time_base, period);
    if (input->demuxer->duration > 0)
        return av_rescale_q(input->demuxer->duration, AV_TIME_BASE_Q, period);
    return 0;
}

int input_read(Input *input, AVFrame *frame, AVPacket *packet)
{
    AVPacket *early;
    if (av_fifo_read(input->early_packets, &early, 1) >= 0) {
        av_packet_move_ref(packet, early);
        av_packet_free(&early);
        return INPUT_PACKET;
    }
    if (input->first_frame->buf[0]) {
        av_frame_move_ref(frame, input->first_frame);
        return INPUT_FRAME;
    }
    return read_next(input, frame, packet);
}
