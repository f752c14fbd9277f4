#include "src/media/output.h"

#include "src/media/container.h"
#include "src/media/file_io.h"

/* libav buffers writes, and does not always return their errors. */
static int check_write(const Output *output, int ret)
{
    const int io_error = output->muxer->pb->error;
    if (io_error)
        return report_error(output->name, "%s", av_err2str(io_error));
    return ret < 0 ? report_failure(output->name, "cannot write", ret) : 0;
}

static int write_header(Output *output)
{
    AVFormatContext *muxer = output->muxer;
    /* Deep y4m, and FLAC or TrueHD in MP4, are behind this in some versions. */
    muxer->strict_std_compliance = FF_COMPLIANCE_EXPERIMENTAL;
    /* Without timestamps, a late start would have to be filled with empty frames. */
    if (container_has_fixed_rate(muxer->oformat))
        muxer->avoid_negative_ts = AVFMT_AVOID_NEG_TS_MAKE_ZERO;

    /* Phones use free-form keys, which the muxer writes only in place of the usual tags. */
    AVDictionary *options = NULL;
    int ret = 0;
    if (container_is_mp4_family(muxer->oformat) &&
        av_dict_get(muxer->metadata, "com.", NULL, AV_DICT_IGNORE_SUFFIX))
        ret = av_dict_set(&options, "movflags", "+use_metadata_tags", 0);
    report_take_complaint();
    if (ret >= 0)
        ret = avformat_write_header(muxer, &options);
    av_dict_free(&options);
    return check_write(output, ret);
}

int output_open(Output *output, const MediaJob *job, const Input *input, const Picture *picture)
{
    output->name = job->output.name;
    int ret = avformat_alloc_output_context2(&output->muxer, NULL, job->container, NULL);
    if (ret < 0)
        return ret;

    output->route_count = (int)input->demuxer->nb_streams;
    output->routes = av_calloc(output->route_count, sizeof(*output->routes));
    output->encoded = av_packet_alloc();
    output->muxer->pb = file_io_writer(&job->output);
    if (!output->routes || !output->encoded || !output->muxer->pb)
        return AVERROR(ENOMEM);
    output->video = &output->routes[input->video->index];

    if ((ret = encoder_open(&output->encoder, job, output->muxer->oformat, input, picture)) < 0 ||
        (ret = streams_lay_out(output->muxer, output->routes, input, &output->encoder)) < 0)
        return ret;
    return write_header(output);
}

void output_close(Output *output)
{
    AVIOContext *io = output->muxer ? output->muxer->pb : NULL;
    avformat_free_context(output->muxer);
    output->muxer = NULL;
    file_io_free(&io);
    av_freep(&output->routes);
    av_packet_free(&output->encoded);
    encoder_close(&output->encoder);
    pthread_mutex_destroy(&output->lock);
}

/* Muxers refuse timestamps that run backwards, as those of joined recordings do. */
static void keep_order(const Output *output, Route *route, AVPacket *packet)
{
    if (packet->dts == AV_NOPTS_VALUE)
        return;
    const enum AVMediaType type = route->stream->codecpar->codec_type;
    const bool continuous = type == AVMEDIA_TYPE_AUDIO || type == AVMEDIA_TYPE_VIDEO;
    const int least_step = continuous && !(output->muxer->oformat->flags & AVFMT_TS_NONSTRICT);

    if (route->last_dts != AV_NOPTS_VALUE &&
        packet->dts < av_sat_add64(route->last_dts, least_step)) {
        if (!route->retimed)
            report(MEDIA_WARNING, output->name,
                   "timestamps that do not rise are replaced in stream %d", route->stream->index);
        route->retimed = true;
        const int64_t step = continuous ? FFMAX(route->last_duration, 1) : 0;
        const int64_t dts = av_sat_add64(route->last_dts, step);
        if (packet->pts != AV_NOPTS_VALUE)
            packet->pts = av_sat_add64(dts, av_sat_sub64(packet->pts, packet->dts));
        packet->dts = dts;
    }
    route->last_dts = packet->dts;
    route->last_duration = packet->duration;
}

/*
 * Copied packets arrive ahead of the video by the delay of the denoiser and the encoder. The muxer
 * holds them back to interleave, for ten seconds of stream time at most, so memory stays bounded.
 */
static int mux(Output *output, Route *route, AVPacket *packet)
{
    av_packet_rescale_ts(packet, route->source_time_base, route->stream->time_base);
    packet->stream_index = route->stream->index;
    packet->pos = -1;
    report_take_complaint();

    int ret = REPORTED;
    pthread_mutex_lock(&output->lock);
    if (!output->failed) {
        keep_order(output, route, packet);
        ret = check_write(output, av_interleaved_write_frame(output->muxer, packet));
        output->failed = ret < 0;
    }
    pthread_mutex_unlock(&output->lock);
    return ret;
}

int output_write_frame(Output *output, AVFrame *frame)
{
    int ret = encoder_send(&output->encoder, frame);
    while (ret >= 0 && (ret = encoder_receive(&output->encoder, output->encoded)) >= 0)
        ret = mux(output, output->video, output->encoded);
    if (ret == AVERROR(EAGAIN) || ret == AVERROR_EOF)
        return 0;
    return report_failure(output->name, "cannot encode", ret);
}

int output_copy_packet(Output *output, AVPacket *packet)
{
    const int index = packet->stream_index;
    if (index < output->route_count)
        return output->routes[index].stream ? mux(output, &output->routes[index], packet) : 0;

    if (index > output->highest_stream) {
        report(MEDIA_WARNING, output->name, "dropping stream %d, which appears in mid-file", index);
        output->highest_stream = index;
    }
    return 0;
}

int output_finish(Output *output)
{
    report_take_complaint();
    return check_write(output, av_write_trailer(output->muxer));
}
