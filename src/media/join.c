/* Replays the parts' video into an output, in step with the input's other streams. */
#include <errno.h>
#include <unistd.h>

#include "src/media/decode/decode.h"
#include "src/media/demux/damage.h"
#include "src/media/parts/join_video.h"
#include "src/media/parts/part_chain.h"

typedef struct Join {
    const MediaJob *job;
    PartChain chain;
    Input input;
    Output output;
    JoinVideo video;
    Grain grain;
    AVPacket *record, *packet;

    PartFile part; /* the one being read, if it has `io` */
    int index;
    int64_t frames, frames_before; /* so far, and in earlier parts */
    int64_t packets;               /* of this part */
    int64_t reached;               /* the time of the last frame */
} Join;

static void close_part(Join *join)
{
    if (join->part.io)
        close(join->part.file.fd);
    part_file_close(&join->part);
}

static int open_next_part(Join *join)
{
    const MediaParts *parts = join->job->parts;
    close_part(join);
    if (join->index == join->chain.count)
        return AVERROR_EOF;
    join->frames_before = join->frames;
    join->packets = 0;
    join_video_start_part(&join->video);
    if (!parts->open(parts->opaque, ++join->index, &join->part.file))
        return AVERROR(errno);
    return part_file_start_reading(&join->part, true);
}

static int read_record(Join *join)
{
    int ret = join->part.io ? part_file_read(&join->part, join->record) : AVERROR_EOF;
    while (ret == AVERROR_EOF) {
        if ((ret = open_next_part(join)) == AVERROR_EOF)
            return ret;
        if (ret >= 0)
            ret = part_file_read(&join->part, join->record);
    }
    if (ret == PART_DAMAGED && join->job->parts->skimmed)
        return REPORTED; /* by whoever verifies it next */
    if (ret == PART_DAMAGED || ret == PART_TOO_NEW)
        return report_error(join->part.file.name, "this part has changed while being joined");
    return ret < 0 ? report_error(join->part.file.name, "%s", av_err2str(ret)) : ret;
}

static int take_frame(Join *join)
{
    const MediaJob *job = join->job;
    const TimeSpan span = part_file_frame(join->record);
    join->reached = span.start;
    join->frames++;
    if (job->progress)
        job->progress(job->progress_opaque, join->frames, join->chain.frames);
    const int ret = output_expect_frame(&join->output);
    return ret < 0 ? ret : join_video_add_frame(&join->video, span);
}

/* With one delay for all parts, the times of decoding rise across their ends too. */
static int take_packet(Join *join)
{
    AVPacket *packet = join->record;
    packet->pts += join->frames_before;
    packet->dts = join->frames_before + join->packets++ - join->chain.delay;
    return join_video_add_packet(&join->video, packet);
}

static int replay_until(Join *join, int64_t time)
{
    int ret = 0;
    while (ret >= 0 && join->reached <= time && (ret = read_record(join)) >= 0) {
        if (ret == PART_FRAME) {
            ret = take_frame(join);
        } else if (ret == PART_PACKET) {
            ret = take_packet(join);
        } else if (ret == PART_GRAIN && join->job->grain.table) {
            const GrainRun run = part_file_grain(join->record);
            grain_add(&join->grain, &run);
        }
    }
    return ret == AVERROR_EOF ? 0 : ret;
}

/* As for frames, a time that is missing or does not rise is replaced. */
static int64_t advance_clock(const Input *input, int64_t clock, const AVPacket *video)
{
    if (video->dts != AV_NOPTS_VALUE && video->dts > clock)
        return video->dts;
    const int64_t period = av_rescale_q(1, av_inv_q(input->frame_rate), input->video->time_base);
    return av_sat_add64(clock, video->duration > 0 ? video->duration : period);
}

static int copy_other_streams(Join *join)
{
    Input *input = &join->input;
    AVPacket *packet = join->packet;
    int64_t clock = input->first_frame->pts;
    int ret;
    while ((ret = input_read_packet(input, packet)) >= 0) {
        if (packet->stream_index == input->video->index)
            ret = replay_until(join, clock = advance_clock(input, clock, packet));
        else
            ret = output_copy_packet(&join->output, packet);
        av_packet_unref(packet);
        if (ret < 0)
            break;
    }
    return ret == AVERROR_EOF ? 0 : ret;
}

static int open_all(Join *join)
{
    const MediaJob *job = join->job;
    if (!(join->record = av_packet_alloc()) || !(join->packet = av_packet_alloc()))
        return AVERROR(ENOMEM);
    int ret;
    if ((ret = part_chain_open(&join->chain, job)) < 0)
        return ret;
    const AVOutputFormat *container = av_guess_format(job->container, NULL, NULL);
    join->input.wishes.with_other_streams = container && !container_holds_one_stream(container);
    join->input.joints.keeps_gaps = join->chain.last_version == 1;
    /* Numbered images have the rate with which the parts were made. */
    MediaJob reading = *job;
    if (job->images)
        reading.picture.rate =
            (MediaRate){join->chain.first.video.rate.num, join->chain.first.video.rate.den};
    if ((ret = input_open(&join->input, &reading)) < 0 ||
        (ret = join_video_open(&join->video, &join->output, job, &join->input, &join->chain)) < 0)
        return ret;
    return job->grain.table
               ? grain_open(&join->grain, &job->grain, &join->input, &join->output.pacing)
               : 0;
}

static int run(Join *join)
{
    int ret = open_all(join);
    if (ret < 0 || (join->input.demuxer->nb_streams > 1 && (ret = copy_other_streams(join)) < 0) ||
        (ret = replay_until(join, INT64_MAX)) < 0 ||
        (ret = join_video_add_packet(&join->video, NULL)) < 0 ||
        (ret = output_finish(&join->output)) < 0)
        return ret;
    if (join->job->progress && join->output.frames != join->frames)
        join->job->progress(join->job->progress_opaque, join->output.frames, join->output.frames);
    if (join->job->costs) {
        join->job->costs->bytes_in = input_bytes(&join->input);
        output_add_costs(&join->output, join->job->costs);
    }
    return join->job->grain.table ? grain_finish(&join->grain) : 0;
}

MediaResult media_join(const MediaJob *job)
{
    Join join = {.job = job, .output = OUTPUT_INIT, .reached = INT64_MIN};
    const int ret = run(&join);
    MediaResult result = MEDIA_FAILED;
    if (ret < 0)
        report_failure(job->output.name, "cannot join", ret);
    else
        result = damage_conclude(
            job, join.chain.damage.text[0] ? &join.chain.damage : &join.input.damage,
            join.output.frames);

    close_part(&join);
    grain_close(&join.grain);
    output_close(&join.output);
    join_video_close(&join.video);
    input_close(&join.input);
    part_chain_close(&join.chain);
    av_packet_free(&join.packet);
    av_packet_free(&join.record);
    return result;
}
