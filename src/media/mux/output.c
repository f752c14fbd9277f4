#include "src/media/mux/output.h"

#include <libavutil/avstring.h>

#include "src/media/common/compat.h"
#include "src/media/common/file_io.h"
#include "src/media/decode/decode.h"
#include "src/media/mux/images.h"
#include "src/media/streams/streams.h"

enum {
    PRIMING_PACKETS = 3, /* the most that an audio decoder needs before the first that is heard */
    SPARE_SOUND = AV_TIME_BASE / 20, /* encoders pad their last packet by less */
};

static bool has_headers_apart(const Output *output)
{
    return av_match_name(avcodec_get_name(output->encoder.context->codec_id), "h264,hevc,mpeg4");
}

static void set_headers(Output *output, const uint8_t *data, size_t size)
{
    av_bprint_clear(&output->headers);
    buffer_put(&output->headers, (Bytes){data, size});
}

void output_reset_headers(Output *output)
{
    const AVCodecContext *video = output->encoder.context;
    if (has_headers_apart(output) &&
        (output->headers.len || !(output->plan->container->flags & AVFMT_GLOBALHEADER)))
        set_headers(output, video->extradata, video->extradata_size);
}

int output_open(Output *output, const OutputPlan *plan)
{
    const Input *input = plan->input;
    output->plan = plan;
    output->name = plan->job->output.name;
    output->still = container_is_images(plan->container) && !plan->job->sequence;
    output->next_number = input_next_number(input);
    buffer_open(&output->headers);
    output->routes = av_calloc(input->demuxer->nb_streams, sizeof(*output->routes));
    output->last_frame = av_frame_alloc();
    output->last_picture = av_packet_alloc();
    if (!output->routes || !output->last_frame || !output->last_picture)
        return AVERROR(ENOMEM);
    output->route_count = (int)input->demuxer->nb_streams;
    output->video = &output->routes[input->video->index];

    int ret;
    if ((ret = encoder_open(&output->encoder, plan)) < 0 ||
        (ret = mux_open(&output->mux, plan, &output->encoder)) < 0)
        return ret;
    pacing_open(&output->pacing, plan, output->encoder.context->codec_id);
    if (plan->coded)
        output_reset_headers(output);
    output->video->source_time_base = output->pacing.time_base;
    const Carry *carry = &output->mux.carry;
    const Layout layout = {
        .plan = plan,
        .name = output->name,
        .input = input,
        .encoder = &output->encoder,
        .copier = carry->copier,
        .writes_chapters =
            !carry->copier || carry->copier->needs_chapters(&input->original, &carry->remake),
        .muxer = output->mux.muxer,
        .routes = output->routes,
    };
    ret = streams_lay_out(&layout);
    return ret < 0 ? ret : mux_prepare(&output->mux, &layout);
}

void output_close(Output *output)
{
    mux_close(&output->mux);
    for (int i = 0; i < output->route_count; i++)
        recoder_free(&output->routes[i].recoder);
    av_freep(&output->routes);
    av_frame_free(&output->last_frame);
    av_packet_free(&output->last_picture);
    buffer_close(&output->headers);
    encoder_close(&output->encoder);
}

typedef struct Destination {
    Output *output;
    const Route *route;
} Destination;

static int write_along(void *opaque, AVPacket *packet)
{
    const Destination *destination = opaque;
    packet->time_base = destination->route->source_time_base;
    packet->stream_index = destination->route->stream->index;
    return mux_write(&destination->output->mux, packet);
}

int output_expect_frame(Output *output)
{
    if (output->still && output->has_frame)
        return report_error(output->name, "an image holds one frame, and the input has more; "
                                          "number them with a name such as frame%%04d.png");
    output->has_frame = true;
    return 0;
}

/* After a change of shape, and in parts, the headers are not those of the container. */
static int bring_headers(Output *output, AVPacket *packet)
{
    size_t size;
    const uint8_t *data = av_packet_get_side_data(packet, AV_PKT_DATA_NEW_EXTRADATA, &size);
    int ret = 0;
    if (size && has_headers_apart(output)) {
        if (container_is_mp4_family(output->plan->container))
            return report_error(output->name, "the parts change their size or aspect; use .mkv, "
                                              "or make them with this file's --format");
        set_headers(output, data, size);
        ret = av_packet_shrink_side_data(packet, AV_PKT_DATA_NEW_EXTRADATA, 0);
    }
    const Bytes headers = buffer_bytes(&output->headers);
    const int before = packet->size;
    if (ret < 0 || !headers.size || !(packet->flags & AV_PKT_FLAG_KEY) ||
        (ret = av_grow_packet(packet, (int)headers.size)) < 0)
        return ret < 0 ? ret : buffer_error(&output->headers);
    memmove(packet->data + headers.size, packet->data, before);
    memcpy(packet->data, headers.data, headers.size);
    return 0;
}

int output_write_packet(Output *output, AVPacket *packet)
{
    const MediaSequence *sequence = output->plan->job->sequence;
    output->image_bytes += sequence ? packet->size : 0;
    if (sequence)
        return images_write(sequence, output->next_number++, output->mux.muxer, packet);
    const int ret = bring_headers(output, packet);
    return ret < 0 ? ret : write_along(&(Destination){output, output->video}, packet);
}

static int write_encoded(void *opaque, AVPacket *packet)
{
    return output_write_packet(opaque, packet);
}

static int write_copy_of_picture(Output *output, TimeSpan span)
{
    AVPacket *copy = av_packet_clone(output->last_picture);
    if (!copy)
        return AVERROR(ENOMEM);
    copy->pts = copy->dts = span.start;
    copy->duration = span.duration;
    const int ret = output_write_packet(output, copy);
    av_packet_free(&copy);
    return ret;
}

static int write_copies(Output *output)
{
    const PacketSink sink = {write_encoded, output};
    int ret = 0;
    for (TimeSpan span; ret >= 0 && pacing_next(&output->pacing, &span); output->frames++)
        ret = output->plan->coded ? write_copy_of_picture(output, span)
                                  : encoder_encode(&output->encoder, output->last_frame, span,
                                                   output->pacing.copies > 1, &sink);
    return ret;
}

int output_write_frame(Output *output, AVFrame *frame)
{
    const TimeSpan span = {frame->pts, *compat_frame_duration(frame)};
    av_frame_unref(output->last_frame);
    av_frame_move_ref(output->last_frame, frame);
    int ret;
    if ((ret = encoder_prepare(&output->encoder, output->last_frame,
                               &(PacketSink){write_encoded, output})) < 0 ||
        (ret = pacing_add(&output->pacing, span)) < 0)
        return ret;
    return write_copies(output);
}

int output_write_picture(Output *output, AVPacket *packet)
{
    const int ret = pacing_add(&output->pacing, (TimeSpan){packet->pts, packet->duration});
    av_packet_unref(output->last_picture);
    av_packet_move_ref(output->last_picture, packet);
    return ret < 0 ? ret : write_copies(output);
}

static int recode(Output *output, Route *route, AVPacket *packet)
{
    const PacketSink sink = {write_along, &(Destination){output, route}};
    return route->recoder->convert(route->recoder, packet, &sink);
}

/* Whether an edit list hides this audio, and the output would play it all the same. */
static bool is_edited_out(const Output *output, Route *route, const AVPacket *packet)
{
    if (output->mux.tallies[route->stream->index].type != AVMEDIA_TYPE_AUDIO)
        return false;
    if (!(packet->flags & AV_PKT_FLAG_DISCARD)) {
        route->audible = true;
        return false;
    }
    if (route->audible) /* the muxer can hide only a beginning */
        return true;
    return !container_hides_early_packets(output->plan->container) &&
           packet->pts / PRIMING_PACKETS + packet->duration < 0;
}

/* On a pipe, nothing can look ahead for these. */
static int tell_of_late_stream(Output *output, int index)
{
    const OutputPlan *plan = output->plan;
    const uint64_t bit = UINT64_C(1) << index % 64;
    if (output->late_streams & bit)
        return 0;
    output->late_streams |= bit;
    const AVStream *stream = plan->input->demuxer->streams[index];
    const Fate fate = streams_fate(plan, stream);
    if (index < output->route_count && !fate_is_refused(plan, fate))
        return 0; /* the inventory has told of it */
    const bool helps = !plan->input->view.seekable && fate == FATE_OF_CONTENT;
    return fate_tell(plan, fate,
                     helps ? (Remedy){"a file in place of the pipe keeps it"} : (Remedy){""},
                     "%s, which appears in mid-file", streams_describe(plan->input, stream).text);
}

int output_copy_packet(Output *output, AVPacket *packet)
{
    const int index = packet->stream_index;
    if (index >= output->route_count || output->routes[index].unreadable)
        return tell_of_late_stream(output, index);
    Route *route = &output->routes[index];
    if (route->recoder)
        return recode(output, route, packet);
    if (!route->stream || is_edited_out(output, route, packet))
        return 0;
    return write_along(&(Destination){output, route}, packet);
}

/* Where the sound cannot outlast the picture, the last frame stays until it has ended. */
static int finish_video(Output *output)
{
    const OutputPlan *plan = output->plan;
    const int64_t sound_end = output->mux.sound_end;
    const bool holds = container_locks_sound(plan->container) && sound_end > INT64_MIN;
    int ret = 0;
    if (!plan->rehearsing &&
        (ret = pacing_finish(&output->pacing,
                             holds ? av_rescale_q_rnd(sound_end - SPARE_SOUND, AV_TIME_BASE_Q,
                                                      output->pacing.time_base, AV_ROUND_UP)
                                   : INT64_MIN)) >= 0 &&
        output->pacing.counts_frames && !output->pacing.cannot_repeat)
        ret = write_copies(output);
    if (ret < 0 || plan->coded)
        return ret;
    return encoder_encode(&output->encoder, NULL, (TimeSpan){0}, false,
                          &(PacketSink){write_encoded, output});
}

int output_finish(Output *output)
{
    int ret = 0;
    for (int i = 0; ret >= 0 && i < output->route_count; i++)
        if (output->routes[i].recoder)
            ret = recode(output, &output->routes[i], NULL);
    if (ret < 0 || (ret = finish_video(output)) < 0)
        return report_failure(output->name, "cannot write", ret);
    return output->plan->job->sequence ? 0 : mux_finish(&output->mux);
}

void output_add_costs(const Output *output, MediaCosts *costs)
{
    const MediaJob *job = output->plan->job;
    const int64_t size = job->sequence ? output->image_bytes : file_io_size(job->output.fd);
    costs->bytes_out = size >= 0 ? size : output->mux.muxer->pb->bytes_written;
    encoder_add_costs(&output->encoder, costs);
}
