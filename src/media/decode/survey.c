#include "src/media/decode/survey.h"

#include <libavutil/avstring.h>

#include "src/media/common/size_limit.h"
#include "src/media/decode/decode.h"
#include "src/media/demux/demux.h"

enum {
    SAMPLES_OF_A_STREAM = 4,
    FRAMES_FOR_CADENCE = 24,
    MOST_FRAMES_AHEAD = 64,
    SECONDS_PAST_RANGE = 2,
};

static const AVRational film_rate = {24000, 1001};

/* Film on a DVD has every other frame flagged to last three fields in place of two. */
typedef struct Cadence {
    int64_t frames, long_frames;
    double seconds;
} Cadence;

typedef struct Survey {
    Input *input;
    const MediaJob *job;
    AVPacket *packet;
    AVCodecContext *decoder; /* NULL if the shapes are not sought */
    uint32_t parameters;
    Shapes shapes;
    Cadence cadence;
    bool late_streams;
} Survey;

static void cadence_add(Cadence *cadence, const AVPacket *packet, const AVStream *video)
{
    const double seconds = (double)packet->duration * av_q2d(video->time_base);
    cadence->frames++;
    cadence->long_frames += fabs(seconds * av_q2d(film_rate) - 1.2) < 0.04;
    cadence->seconds += seconds;
}

/* At the film's rate, any video among it would make the picture fall behind. */
static bool is_film(const Cadence *cadence)
{
    return 4 * cadence->long_frames > cadence->frames &&
           4 * cadence->long_frames < 3 * cadence->frames &&
           (double)cadence->frames / av_q2d(film_rate) - cadence->seconds < 0.1;
}

static bool has_codec(const Input *input, const char *names)
{
    return av_match_name(avcodec_get_name(input->video->codecpar->codec_id), names);
}

static bool is_undescribed(const AVCodecParameters *stream)
{
    return stream->codec_type == AVMEDIA_TYPE_AUDIO
               ? stream->sample_rate <= 0 || stream->format < 0
               : stream->codec_type == AVMEDIA_TYPE_VIDEO && !stream->width;
}

static int open_decoder(AVCodecContext **decoder, const AVCodecParameters *stream)
{
    const AVCodec *codec = avcodec_find_decoder(stream->codec_id);
    if (!codec)
        return 0;
    if (!(*decoder = avcodec_alloc_context3(codec)))
        return AVERROR(ENOMEM);
    const int ret = avcodec_parameters_to_context(*decoder, stream);
    (*decoder)->max_pixels = SIZE_LIMIT_PADDED_AREA;
    (*decoder)->skip_loop_filter = (*decoder)->skip_idct = AVDISCARD_ALL;
    if (ret < 0 || avcodec_open2(*decoder, codec, NULL) < 0)
        avcodec_free_context(decoder);
    return ret;
}

/* Leaves the decoder with the packet's parameters, and returns whether it took the packet. */
static bool decode_alone(AVCodecContext *decoder, const AVPacket *packet)
{
    AVFrame *frame = av_frame_alloc();
    const bool taken = frame && packet->size && avcodec_send_packet(decoder, packet) >= 0;
    if (taken && avcodec_send_packet(decoder, NULL) >= 0)
        while (avcodec_receive_frame(decoder, frame) >= 0)
            continue;
    avcodec_flush_buffers(decoder);
    av_frame_free(&frame);
    return taken;
}

static int describe_stream(AVStream *stream, const AVPacket *packet)
{
    AVCodecContext *decoder = NULL;
    int ret = open_decoder(&decoder, stream->codecpar);
    if (decoder && decode_alone(decoder, packet))
        ret = avcodec_parameters_from_context(stream->codecpar, decoder);
    avcodec_free_context(&decoder);
    return ret;
}

static void note_shape(Survey *survey, bool before_range)
{
    const AVStream *video = survey->input->video;
    const AVPacket *packet = survey->packet;
    Shapes *shapes = &survey->shapes;
    const bool may_differ =
        av_packet_get_side_data(packet, AV_PKT_DATA_NEW_EXTRADATA, NULL) ||
        (has_codec(survey->input, "h264,hevc")
             ? riders_find_new_parameters(video->codecpar, packet, &survey->parameters)
             : packet->flags & AV_PKT_FLAG_KEY);
    if ((shapes->count && !may_differ) || !decode_alone(survey->decoder, packet))
        return;

    const AVCodecContext *decoder = survey->decoder;
    const Shape shape = {decoder->width, decoder->height,
                         video->sample_aspect_ratio.num ? video->sample_aspect_ratio
                                                        : decoder->sample_aspect_ratio};
    if (shape.width <= 0 || !size_limit_check(shape.width, shape.height))
        return;
    int i = 0;
    shapes->count = before_range ? 0 : shapes->count;
    while (i < shapes->count && !shape_equal(shapes->list[i], shape))
        i++;
    if (i == shapes->count && i < MAX_SHAPES)
        shapes->list[shapes->count++] = shape;
}

/* MP4 can be read from key frame to key frame, and from any place. */
static void skip_in_mp4(const Survey *survey, int64_t time)
{
    Input *input = survey->input;
    for (unsigned i = 0; i < input->demuxer->nb_streams; i++)
        input->demuxer->streams[i]->discard = AVDISCARD_ALL;
    input->video->discard = AVDISCARD_NONKEY;
    if (time > 0) /* if this fails, the file is read from its start */
        demux_seek(input, input->video->index, time, AVSEEK_FLAG_BACKWARD);
}

static int read_through(Survey *survey)
{
    Input *input = survey->input;
    const MediaRange *range = &survey->job->range;
    const AVRational base = input->video->time_base;
    const int64_t first = input->video->start_time == AV_NOPTS_VALUE ? 0 : input->video->start_time;
    const double start = (double)range->start / AV_TIME_BASE;
    const double length = range->duration ? (double)range->duration / AV_TIME_BASE
                          : range->frames ? range->frames / av_q2d(input->frame_rate)
                                          : INFINITY;
    const unsigned known_streams = input->demuxer->nb_streams;
    if (input->original.copier == &copier_mp4 && !survey->cadence.frames)
        skip_in_mp4(survey,
                    range->start ? first + av_rescale_q(range->start, AV_TIME_BASE_Q, base) : 0);

    AVPacket *packet = survey->packet;
    int ret;
    for (double time = 0; (ret = demux_read(input, packet)) >= 0; av_packet_unref(packet)) {
        AVStream *stream = input->demuxer->streams[packet->stream_index];
        if (stream != input->video) {
            const bool undescribed = is_undescribed(stream->codecpar);
            survey->late_streams |= undescribed || (unsigned)stream->index >= known_streams;
            if (undescribed && (ret = describe_stream(stream, packet)) < 0)
                break;
            continue;
        }
        time = packet->pts == AV_NOPTS_VALUE
                   ? survey->cadence.seconds
                   : (double)av_sat_sub64(packet->pts, first) * av_q2d(base);
        cadence_add(&survey->cadence, packet, stream);
        if (time > start + length + SECONDS_PAST_RANGE)
            break;
        if (survey->decoder && time < start + length)
            note_shape(survey, time <= start && range->start);
    }
    av_packet_unref(packet);
    return ret == AVERROR_EOF ? 0 : ret;
}

static bool can_change_shape(const Input *input)
{
    return has_codec(input, "h264,hevc,vvc,mpeg1video,mpeg2video,mpeg4,vp8,vp9,av1,flv1,h263,vc1");
}

/* With a second demuxer, so that the first stays where it is. */
static int run(Survey *survey, Input *input)
{
    Input second = {0};
    survey->input = &second;
    int ret = (survey->packet = av_packet_alloc()) ? demux_open_again(&second, input, survey->job)
                                                   : AVERROR(ENOMEM);
    if (ret >= 0 && can_change_shape(input))
        ret = open_decoder(&survey->decoder, second.video->codecpar);
    if (ret >= 0)
        ret = read_through(survey);
    input->shapes = survey->shapes;
    input->sound_pauses = second.joints.sound_pauses;
    input->surveyed = true;
    avcodec_free_context(&survey->decoder);
    demux_close(&second);

    /* The first demuxer has to meet those streams too, and then starts over. */
    survey->input = input;
    if (ret >= 0 && survey->late_streams && !input->decoder) {
        const Cadence cadence = survey->cadence;
        input->second_look = true;
        if ((ret = read_through(survey)) >= 0)
            ret = demux_rewind(input);
        input->second_look = false;
        survey->cadence = cadence;
    }
    av_packet_free(&survey->packet);
    input_forget_complaints();
    return ret;
}

int survey_shapes(Input *input, const MediaJob *job)
{
    Survey survey = {.job = job};
    return input->surveyed || !input->view.seekable || !can_change_shape(input)
               ? 0
               : run(&survey, input);
}

static Cadence first_cadence(Input *input)
{
    Cadence cadence = {0};
    const AVPacket *packet;
    for (size_t i = 0;
         has_codec(input, "mpeg2video,h264,vc1") && cadence.frames < FRAMES_FOR_CADENCE &&
         (packet = lookahead_peek(&input->ahead, input->demuxer, i));
         i++)
        if (packet->stream_index == input->video->index)
            cadence_add(&cadence, packet, input->video);
    return cadence;
}

static int count_samples(const Input *input, int index)
{
    int count = 0;
    for (int i = 0; i < input->sample_count; i++)
        count += input->samples[i]->stream_index == index;
    return count;
}

static bool lacks_sound_samples(const Input *input)
{
    for (int i = 0; i < (int)input->demuxer->nb_streams; i++)
        if (input->demuxer->streams[i]->codecpar->codec_type == AVMEDIA_TYPE_AUDIO &&
            count_samples(input, i) < SAMPLES_OF_A_STREAM)
            return true;
    return false;
}

static int take_samples(Input *input)
{
    const AVPacket *packet;
    for (size_t i = 0, frames = 0; frames < MOST_FRAMES_AHEAD &&
                                   (frames < SAMPLES_OF_A_STREAM || lacks_sound_samples(input)) &&
                                   (packet = lookahead_peek(&input->ahead, input->demuxer, i));
         i++) {
        frames += packet->stream_index == input->video->index;
        if (packet->stream_index == input->video->index || packet->flags & AV_PKT_FLAG_DISCARD ||
            count_samples(input, packet->stream_index) == SAMPLES_OF_A_STREAM)
            continue;
        AVPacket *sample = av_packet_clone(packet);
        if (!sample || av_dynarray_add_nofree(&input->samples, &input->sample_count, sample) < 0) {
            av_packet_free(&sample);
            return AVERROR(ENOMEM);
        }
    }
    return 0;
}

int survey_start(Input *input, const MediaJob *job, bool with_other_streams)
{
    if (input->y4m.pool || input->images.first)
        return 0;
    const Cadence first = first_cadence(input);
    Survey survey = {.job = job, .cadence.frames = is_film(&first)};
    const bool lists_no_streams = av_match_name(input->demuxer->iformat->name, "mpeg,mpegts,flv");
    int ret = 0;
    if (job->container && input->view.seekable &&
        (is_film(&first) || (lists_no_streams && with_other_streams)))
        ret = run(&survey, input);
    if ((input->is_pulldown = is_film(&first) && (!input->surveyed || is_film(&survey.cadence))))
        input->frame_rate = film_rate;
    return ret < 0 || !with_other_streams || input->demuxer->nb_streams == 1 ? ret
                                                                             : take_samples(input);
}
