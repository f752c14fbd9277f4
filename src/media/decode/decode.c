#include "src/media/decode/decode.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <libavutil/avstring.h>

#include "src/media/common/compat.h"
#include "src/media/common/file_io.h"
#include "src/media/common/size_limit.h"
#include "src/media/decode/survey.h"
#include "src/media/demux/damage.h"
#include "src/media/demux/demux.h"
#include "src/media/demux/labels.h"
#include "src/media/pixels/hardware.h"

enum {
    MAX_DECODER_THREADS = 16, /* each holds frames, and more gain nothing */
    MAX_EARLY_BYTES = 256 << 20,
};

/* WebM keeps alpha beside the picture, where only libvpx looks for it. */
static const AVCodec *choose_decoder(const Input *input)
{
    const enum AVCodecID id = input->video->codecpar->codec_id;
    const AVDictionaryEntry *alpha = av_dict_get(input->video->metadata, "alpha_mode", NULL, 0);
    if ((id == AV_CODEC_ID_VP8 || id == AV_CODEC_ID_VP9) && alpha && !strcmp(alpha->value, "1")) {
        const AVCodec *libvpx =
            avcodec_find_decoder_by_name(id == AV_CODEC_ID_VP8 ? "libvpx" : "libvpx-vp9");
        if (libvpx)
            return libvpx;
    }
    return avcodec_find_decoder(id);
}

/* Only codecs that leave a decoder no freedom, so that the frames are those of software. */
static const AVCodec *choose_hardware_decoder(const Input *input, enum AVHWDeviceType type)
{
    const enum AVCodecID id = input->video->codecpar->codec_id;
    if (!av_match_name(avcodec_get_name(id), "h264,hevc,vp8,vp9,av1") ||
        av_dict_get(input->video->metadata, "alpha_mode", NULL, 0))
        return NULL;
    const AVCodec *codec = avcodec_find_decoder_by_name(avcodec_get_name(id));
    const AVCodecHWConfig *config;
    for (int i = 0; codec && (config = avcodec_get_hw_config(codec, i)); i++)
        if (config->device_type == type &&
            config->methods & AV_CODEC_HW_CONFIG_METHOD_HW_DEVICE_CTX)
            return codec;
    return NULL;
}

static bool removes_all_noise(const MediaJob *job)
{
    const avd_settings *settings = &job->settings;
    return !job->zone_count && settings->algorithm != AVD_ALGORITHM_NONE &&
           settings->strength * FFMIN(settings->luma_strength, settings->chroma_strength) >= 1;
}

static int open_decoder(Input *input, int threads, int exports, MediaHwaccel hwaccel)
{
    const AVCodecParameters *parameters = input->video->codecpar;
    const AVCodec *hardware = choose_hardware_decoder(input, hardware_type(hwaccel));
    AVBufferRef *device = NULL;
    if (hardware && av_hwdevice_ctx_create(&device, hardware_type(hwaccel), NULL, NULL, 0) < 0)
        hardware = NULL;
    const AVCodec *codec = hardware ? hardware : choose_decoder(input);
    if (!codec)
        return report_error(input->name, "this FFmpeg cannot decode the video (codec: %s)",
                            avcodec_get_name(parameters->codec_id));

    avcodec_free_context(&input->decoder);
    AVCodecContext *decoder = input->decoder = avcodec_alloc_context3(codec);
    if (!decoder) {
        av_buffer_unref(&device);
        return AVERROR(ENOMEM);
    }
    decoder->hw_device_ctx = device;
    int ret = avcodec_parameters_to_context(decoder, parameters);
    if (ret < 0)
        return ret;
    decoder->pkt_timebase = input->video->time_base;
    decoder->thread_count = input->video->nb_frames == 1 ? 1 : FFMIN(threads, MAX_DECODER_THREADS);
    decoder->max_pixels = SIZE_LIMIT_PADDED_AREA;
    decoder->flags |= AV_CODEC_FLAG_UNALIGNED; /* or a crop at the left edge is rounded down */
    decoder->flags |= COMPAT_FLAG_FOR_NUMBERS;
    decoder->export_side_data = exports;
    if ((ret = avcodec_open2(decoder, codec, NULL)) < 0 && damage_report_size(input) >= 0)
        return report_failure(input->name, "cannot start the decoder", ret);
    return ret < 0 ? REPORTED : 0;
}

/* libav goes on in software by itself where the device lacks a profile, but has none for AV1. */
static int send_to_decoder(Input *input, AVPacket *packet, int number)
{
    const AVCodecContext *decoder = input->decoder;
    compat_number_packet(input->decoder, packet, number);
    int ret = avcodec_send_packet(input->decoder, packet);
    if (ret >= 0 || !decoder->hw_device_ctx || input->frames_decoded ||
        decoder->codec_id != AV_CODEC_ID_AV1)
        return ret;
    input_forget_complaints();
    ret = open_decoder(input, decoder->thread_count, decoder->export_side_data, MEDIA_HWACCEL_NONE);
    return ret < 0 ? ret : send_to_decoder(input, packet, number);
}

static int download(Input *input, AVFrame *frame)
{
    if (input->wishes.hwaccel && !frame->hw_frames_ctx && !input->frames_decoded)
        report(MEDIA_NOTICE, input->name,
               "decoding in software, since %s is not used for this %s video",
               av_hwdevice_get_type_name(hardware_type(input->wishes.hwaccel)),
               avcodec_get_name(input->decoder->codec_id));
    const int ret = frame->hw_frames_ctx
                        ? hardware_download(&input->downloads, frame, input->decoder->sw_pix_fmt)
                        : 0;
    return ret < 0 ? report_failure(input->name, "the hardware decoder has failed", ret) : 0;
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

/* MPEG-2 flags each frame, and mixes film with video under one label of the container. */
static void flag_fields(const Input *input, AVFrame *frame)
{
    if (compat_field_order(frame) == AV_FIELD_PROGRESSIVE &&
        input->decoder->codec_id != AV_CODEC_ID_MPEG2VIDEO)
        compat_set_field_order(frame, pixels_field_order(input->declared_fields));
}

static bool has_errors(const AVFrame *frame)
{
    return frame->decode_error_flags || frame->flags & AV_FRAME_FLAG_CORRUPT;
}

/* Frames that are shown before a key frame and stored after it lean on what was jumped over. */
static int receive_awaited(Input *input, AVFrame *frame)
{
    int ret;
    while ((ret = avcodec_receive_frame(input->decoder, frame)) >= 0 &&
           frame->best_effort_timestamp < input->awaited_pts)
        continue;
    if (ret < 0)
        return ret == AVERROR_EOF ? INPUT_LOST : ret;
    if (frame->best_effort_timestamp != input->awaited_pts || has_errors(frame) ||
        frame->pict_type > AV_PICTURE_TYPE_I)
        return INPUT_LOST;
    input->awaited_pts = AV_NOPTS_VALUE;
    return 0;
}

static int receive_frame(Input *input, AVFrame *frame)
{
    const int ret = input->awaited_pts == AV_NOPTS_VALUE
                        ? avcodec_receive_frame(input->decoder, frame)
                        : receive_awaited(input, frame);
    if (ret < 0)
        return ret;
    if (!size_limit_check(frame->width, frame->height)) {
        av_frame_unref(frame);
        return AVERROR_INVALIDDATA;
    }
    if (download(input, frame) < 0)
        return REPORTED;
    if (has_errors(frame))
        damage_note(input, "a frame has decoding errors");
    set_timing(input, frame);
    flag_fields(input, frame);
    pixels_normalize(frame);
    frame->sample_aspect_ratio = av_guess_sample_aspect_ratio(input->demuxer, input->video, frame);
    input->frames_decoded++;
    return riders_attach(frame, &input->riders[compat_frame_number(frame) % MAX_FRAMES_IN_DECODER],
                         input->frame_rate);
}

/* Returns 0 to go on with the next frame. */
static int handle_decoding_error(Input *input)
{
    if (!input->frames_decoded && damage_report_size(input) < 0)
        return REPORTED;

    /* The images after a bad one would be written under the wrong numbers. */
    const MediaImages *sequence = input->images.sequence;
    if (sequence && (size_t)input->frames_decoded < sequence->count) {
        snprintf(input->damage.text, sizeof(input->damage.text),
                 "image %" PRId64 " cannot be decoded", sequence->numbers[input->frames_decoded]);
        return AVERROR_EOF;
    }
    /* An open group of pictures starts with some that lean on the group before. */
    if (input->awaited_pts == AV_NOPTS_VALUE &&
        (input->frames_decoded || !input->may_start_anywhere))
        damage_note(input, "the decoder rejects a frame");
    return 0;
}

/* At a new size or aspect, MPEG-2's decoder drops the frame that it holds, unless it is told that
 * the sequence has ended. Returns whether that has taken the packet's place, or an error. */
static int end_old_sequence(Input *input, AVPacket *packet)
{
    static const uint8_t end_code[] = {0, 0, 1, 0xb7};
    const Bytes start = bytes_at((Bytes){packet->data, packet->size}, 0, 16);
    const size_t header = bytes_find(start, BYTES("\0\0\1\xb3"));
    const uint32_t before = input->sequence;
    if (header == start.size || (input->decoder->codec_id != AV_CODEC_ID_MPEG2VIDEO &&
                                 input->decoder->codec_id != AV_CODEC_ID_MPEG1VIDEO))
        return false;
    input->sequence = bytes_be(start, header + 4, 4);
    if (!before || before == input->sequence)
        return false;
    av_packet_move_ref(input->deferred, packet);
    int ret = av_new_packet(packet, sizeof(end_code));
    if (ret >= 0) {
        memcpy(packet->data, end_code, sizeof(end_code));
        ret = avcodec_send_packet(input->decoder, packet);
    }
    return ret < 0 ? ret : true;
}

static int send_packet(Input *input, AVPacket *packet)
{
    const int ended = end_old_sequence(input, packet);
    if (ended)
        return FFMIN(ended, 0);
    if (input_lacks_times(input))
        packet->pts = AV_NOPTS_VALUE;
    input->packets_read++;
    input->passing_over &= packet->pts != input->awaited_pts;
    /* An empty packet would end the stream. */
    if (input->passing_over || !packet->size)
        return 0;
    const int number = (int)(input->packets_read % MAX_FRAMES_IN_DECODER);
    av_buffer_unref(&input->riders[number]);
    const bool image = input->images.first || strstr(input->demuxer->iformat->name, "_pipe");
    if (!(input->riders[number] = riders_extract(input->video->codecpar, packet, image)))
        return AVERROR(ENOMEM);
    return send_to_decoder(input, packet, number);
}

static int read_next(Input *input, AVFrame *frame, AVPacket *packet)
{
    for (;;) {
        int ret = receive_frame(input, frame);
        if (ret >= 0)
            return INPUT_FRAME;
        if (ret == AVERROR(EAGAIN)) {
            av_packet_move_ref(packet, input->deferred);
            ret = packet->size ? 0 : demux_read(input, packet);
            if (ret < 0 && ret != AVERROR_EOF)
                return ret;
            if (ret >= 0 && packet->stream_index != input->video->index)
                return INPUT_PACKET;
            ret = ret == AVERROR_EOF ? avcodec_send_packet(input->decoder, NULL)
                                     : send_packet(input, packet);
            av_packet_unref(packet);
        }
        if (ret == AVERROR_EOF || ret == AVERROR(ENOMEM) || ret == INPUT_LOST || ret == REPORTED)
            return ret;
        if (ret < 0 && (ret = handle_decoding_error(input)) < 0)
            return ret;
    }
}

static int explain_no_frames(const Input *input)
{
    if (damage_report_size(input) < 0)
        return REPORTED;
    if (input->damage.text[0])
        return report_error(input->name, "no video frame can be decoded: %s", input->damage.text);
    return report_error(input->name, "the video stream has no frames that can be decoded");
}

static int decode_first_frame(Input *input)
{
    input->first_frame = av_frame_alloc();
    input->early_frame = av_frame_alloc();
    input->deferred = av_packet_alloc();
    input->early_packets = av_fifo_alloc2(16, sizeof(AVPacket *), AV_FIFO_FLAG_AUTO_GROW);
    if (!input->first_frame || !input->early_frame || !input->deferred || !input->early_packets)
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
        if (ret == INPUT_FRAME)
            return av_frame_ref(input->early_frame, input->first_frame);
        return ret == AVERROR_EOF ? explain_no_frames(input) : ret;
    }
    return report_error(input->name, "no video frame in the first %d MiB", MAX_EARLY_BYTES >> 20);
}

void input_forget_complaints(void)
{
    Complaint ignored = report_take_complaint();
    size_limit_take(ignored.text, sizeof(ignored.text));
}

/* MPEG-2 has one in its pictures, which serves where the container has none. */
static int adopt_timecode(Input *input)
{
    const AVDictionaryEntry *tag = av_dict_get(input->first_frame->metadata, "timecode", NULL, 0);
    if (!tag || input->decoder->codec_id != AV_CODEC_ID_MPEG2VIDEO || input->original.copier ||
        labels_find_tag(input, "timecode") || !strncmp(tag->value, "00:00:00", 8))
        return 0;
    return av_dict_set(&input->video->metadata, "timecode", tag->value, 0);
}

/* Headers hold such rates as 23.976 as floats. */
static AVRational usual_rate_near(AVRational rate)
{
    const AVRational slowed = {1000 * (int)lrint(av_q2d(rate)), 1001};
    return rate.den > 1 && fabs(av_q2d(slowed) / av_q2d(rate) - 1) < 2e-4 ? slowed : rate;
}

/* Images are timed by their numbers, so only the length of a tick has to change. */
static int set_rate_of_images(Input *input, const MediaJob *job)
{
    const MediaRate wanted = job->picture.rate;
    if (!input->images.first)
        return wanted.frames
                   ? report_error(input->name, "--rate is only for images; this video has "
                                               "times of its own")
                   : 0;
    AVRational rate =
        wanted.frames ? (AVRational){wanted.frames, wanted.seconds} : input->decoder->framerate;
    if (!(av_q2d(rate) >= 1.0 / MEDIA_MAX_RATE && av_q2d(rate) <= MEDIA_MAX_RATE))
        return 0;
    av_reduce(&rate.num, &rate.den, rate.num, rate.den, INT_MAX);
    AVStream *video = input->video;
    input->frame_rate = video->avg_frame_rate = video->r_frame_rate = usual_rate_near(rate);
    video->time_base =
        av_inv_q(av_mul_q(input->frame_rate, (AVRational){(int)input->images.duration, 1}));
    return 0;
}

int64_t input_bytes(const Input *input)
{
    const MediaImages *images = input->images.sequence;
    if (!images)
        return input->io->seekable ? avio_size(input->io) : input->io->bytes_read;
    int64_t bytes = 0;
    for (size_t i = 0; i < images->count; i++) {
        const int fd = images->open(images->opaque, images->numbers[i]);
        bytes += FFMAX(file_io_size(fd), 0);
        if (fd >= 0)
            close(fd);
    }
    return bytes;
}

int input_open(Input *input, const MediaJob *job)
{
    input->last_pts = input->awaited_pts = AV_NOPTS_VALUE;

    /* Grain that the decoder would synthesize is better left out than filtered out. */
    const int exports = removes_all_noise(job) ? AV_CODEC_EXPORT_DATA_FILM_GRAIN : 0;
    int ret;
    input_forget_complaints();
    if ((ret = demux_open(input, job)) < 0 ||
        (ret = survey_start(input, job, input->wishes.with_other_streams)) < 0 ||
        (ret = open_decoder(input, job->threads, exports, input->wishes.hwaccel)) < 0 ||
        (ret = decode_first_frame(input)) < 0 || (ret = adopt_timecode(input)) < 0 ||
        (ret = set_rate_of_images(input, job)) < 0)
        return ret;
    input_forget_complaints();
    input->profile = input->decoder->profile;
    /* Images are not analysed, which would decode them twice. */
    return input->images.first
               ? avcodec_parameters_from_context(input->video->codecpar, input->decoder)
               : 0;
}

static void drop_early_packets(Input *input)
{
    AVPacket *packet;
    while (input->early_packets && av_fifo_read(input->early_packets, &packet, 1) >= 0)
        av_packet_free(&packet);
}

void input_close(Input *input)
{
    drop_early_packets(input);
    av_fifo_freep2(&input->early_packets);
    av_frame_free(&input->early_frame);
    av_packet_free(&input->deferred);
    av_frame_free(&input->first_frame);
    avcodec_free_context(&input->decoder);
    converter_close(&input->downloads);
    for (int i = 0; i < MAX_FRAMES_IN_DECODER; i++)
        av_buffer_unref(&input->riders[i]);
    while (input->sample_count)
        av_packet_free(&input->samples[--input->sample_count]);
    av_freep(&input->samples);
    demux_close(input);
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

static bool take_early_packet(Input *input, AVPacket *packet)
{
    AVPacket *early;
    if (av_fifo_read(input->early_packets, &early, 1) < 0)
        return false;
    av_packet_move_ref(packet, early);
    av_packet_free(&early);
    return true;
}

int input_read_packet(Input *input, AVPacket *packet)
{
    if (take_early_packet(input, packet))
        return 0;
    return input->ended ? AVERROR_EOF : demux_read(input, packet);
}

int input_read(Input *input, AVFrame *frame, AVPacket *packet)
{
    if (take_early_packet(input, packet))
        return INPUT_PACKET;
    if (input->early_frame->buf[0]) {
        av_frame_move_ref(frame, input->early_frame);
        return INPUT_FRAME;
    }
    return read_next(input, frame, packet);
}

int64_t input_next_number(const Input *input)
{
    return input->frames_decoded - (input->early_frame->buf[0] != NULL);
}

void input_unread(Input *input, AVFrame *frame)
{
    av_frame_move_ref(input->early_frame, frame);
}

void input_jump(Input *input, int64_t pts, int64_t number, bool moved)
{
    if (moved)
        drop_early_packets(input);
    av_frame_unref(input->early_frame);
    av_packet_unref(input->deferred);
    avcodec_flush_buffers(input->decoder);
    input->frames_decoded = number;
    input->ended = false;
    input->awaited_pts = pts;
    input->passing_over = true;
}
