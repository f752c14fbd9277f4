#include "src/media/rehearsal/rehearsal.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "src/media/common/compat.h"
#include "src/media/common/file_io.h"
#include "src/media/decode/decode.h"

enum {
    FRAMES = 3,
};

static int write_blank_frame(Rehearsal *rehearsal, TimeSpan span)
{
    const OutputPlan *plan = &rehearsal->plan;
    AVFrame *frame =
        pixels_blank_frame(plan->picture.format, plan->shape.width, plan->shape.height);
    int ret = frame ? av_frame_copy_props(frame, plan->input->first_frame) : AVERROR(ENOMEM);
    if (ret >= 0) {
        frame->sample_aspect_ratio = plan->shape.aspect;
        frame->colorspace = plan->picture.matrix;
        frame->color_range = plan->picture.range;
        compat_set_field_order(frame, plan->picture.fields);
        frame->pts = span.start;
        *compat_frame_duration(frame) = span.duration;
        ret = output_write_frame(&rehearsal->output, frame);
    }
    av_frame_free(&frame);
    return ret;
}

static int write_coded_frame(Rehearsal *rehearsal, TimeSpan span)
{
    AVPacket *packet = av_packet_clone(rehearsal->plan.coded->sample);
    if (!packet)
        return AVERROR(ENOMEM);
    packet->pts = span.start;
    packet->duration = span.duration;
    const int ret = output_write_picture(&rehearsal->output, packet);
    av_packet_free(&packet);
    return ret;
}

static int write_video(Rehearsal *rehearsal)
{
    const OutputPlan *plan = &rehearsal->plan;
    const Input *input = plan->input;
    const int64_t period =
        FFMAX(av_rescale_q(1, av_inv_q(input->frame_rate), input->video->time_base), 1);
    if (plan->coded)
        return write_coded_frame(rehearsal, (TimeSpan){0, period});
    int ret = 0;
    for (int i = 0; ret >= 0 && i < (rehearsal->output.still ? 1 : FRAMES); i++)
        ret = write_blank_frame(rehearsal, (TimeSpan){i * period, period});
    return ret;
}

/* They are moved to start with the video. */
static int write_samples(Rehearsal *rehearsal, int index)
{
    const Input *input = rehearsal->plan.input;
    int64_t start = AV_NOPTS_VALUE;
    int ret = 0;
    for (int i = 0; ret >= 0 && i < input->sample_count; i++) {
        if (input->samples[i]->stream_index != index)
            continue;
        AVPacket *packet = av_packet_clone(input->samples[i]);
        if (!packet)
            return AVERROR(ENOMEM);
        if (start == AV_NOPTS_VALUE)
            start = packet->pts;
        if (packet->pts != AV_NOPTS_VALUE)
            packet->pts = av_sat_sub64(packet->pts, start);
        if (packet->dts != AV_NOPTS_VALUE && start != AV_NOPTS_VALUE)
            packet->dts = av_sat_sub64(packet->dts, start);
        ret = output_copy_packet(&rehearsal->output, packet);
        av_packet_free(&packet);
    }
    return ret;
}

/* A file that is only appended to stands for a pipe. */
static int write_file(Rehearsal *rehearsal, const MediaJob *real)
{
    Output *output = &rehearsal->output;
    const int fd = rehearsal->job.output.fd = memfd_create("rehearsal", MFD_CLOEXEC);
    const bool piped = real->output.fd >= 0 && !file_io_is_seekable(real->output.fd, true);
    if (fd < 0 || (piped && fcntl(fd, F_SETFL, O_APPEND)))
        return AVERROR(errno);

    int ret = output_open(output, &rehearsal->plan);
    for (int i = 0; ret >= 0 && i < output->route_count; i++)
        ret = write_samples(rehearsal, i);
    if (ret >= 0 && (ret = write_video(rehearsal)) >= 0)
        ret = output_finish(output);
    rehearsal->culprit = output->mux.culprit;
    return ret;
}

static int read_back(Rehearsal *rehearsal)
{
    const OutputPlan *plan = &rehearsal->plan;
    const Mux *mux = &rehearsal->output.mux;
    const MediaJob reading = tally_prepare_reading(&rehearsal->found, plan);
    const int ret = input_open(&rehearsal->found, &reading);
    const Shape written = rehearsal->output.encoder.shape;
    const AVFrame *frame = rehearsal->found.first_frame;
    rehearsal->readable = ret >= 0 && !rehearsal->found.damage.text[0] &&
                          frame->width >= written.width && frame->height >= written.height;
    if (ret == AVERROR(ENOMEM))
        return ret;
    rehearsal->error.line[0] = '\0';
    if (rehearsal->readable)
        return tally_verify(mux->tallies, mux->muxer->nb_streams, plan, &reading.input,
                            &rehearsal->culprit);

    const AVCodecContext *video = rehearsal->output.encoder.context;
    if (!rehearsal->found.wishes.format || !avcodec_find_decoder(video->codec_id))
        return 0;
    return report_error(reading.input.name,
                        "%s video cannot be played from %s; use .mkv, or another --codec",
                        avcodec_get_name(video->codec_id), container_label(plan->container));
}

int rehearsal_run(Rehearsal *rehearsal, const OutputPlan *plan)
{
    *rehearsal =
        (Rehearsal){.job = *plan->job, .plan = *plan, .output = OUTPUT_INIT, .culprit = -1};
    rehearsal->job.sequence = NULL;
    rehearsal->job.threads = 1;
    rehearsal->plan.job = &rehearsal->job;
    rehearsal->plan.rehearsing = true;
    rehearsal->plan.for_parts = false;

    report_hold(&rehearsal->error);
    int ret = write_file(rehearsal, plan->job);
    if (ret >= 0)
        ret = read_back(rehearsal);
    if (ret < 0 && ret != AVERROR(ENOMEM))
        ret = report_failure(plan->job->output.name, "cannot start", ret);
    report_hold(NULL);
    input_forget_complaints();
    return ret;
}

void rehearsal_close(Rehearsal *rehearsal)
{
    input_close(&rehearsal->found);
    output_close(&rehearsal->output);
    if (rehearsal->job.output.fd >= 0)
        close(rehearsal->job.output.fd);
}
