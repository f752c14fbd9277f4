/*
 * Three stages, each on its own thread:
 *
 *     read --decoded--> denoise --denoised--> write
 *       '------- packets of other streams ------^
 *
 * A stage that stops closes both of its queues, so its neighbours stop too. AVERROR_EOF travels
 * forwards after the last frame, and backwards once a range needs no more context. REPORTED travels
 * both ways after a failure.
 */
#include "src/media/pipeline.h"

#include <pthread.h>

#include <libavutil/threadmessage.h>

#include "base/clock.h"
#include "src/media/common/compat.h"
#include "src/media/decode/decode.h"
#include "src/media/decode/key_finder.h"
#include "src/media/decode/seek.h"
#include "src/media/demux/damage.h"
#include "src/media/demux/demux.h"
#include "src/media/sink.h"

enum {
    QUEUE_LENGTH = 1,
};

typedef struct Decoded {
    AVFrame *frame;
    bool wanted; /* or else it follows the range, as context */
} Decoded;

typedef struct Pipeline {
    const MediaJob *job;
    PartOrder order; /* if the job has parts */
    Input input;
    Range range;
    Filter filter;
    Sink sink;
    Fingerprints prints; /* if the job has parts */
    AVFrame *frame;      /* these three belong to the thread that reads */
    AVPacket *packet;
    Decoded held; /* until the next frame tells how long it lasts */
    AVThreadMessageQueue *decoded, *denoised;
    double filter_seconds;
    bool read, written; /* the stage has come to its end */
} Pipeline;

static void free_decoded(void *message)
{
    av_frame_free(&((Decoded *)message)->frame);
}

static void free_denoised(void *message)
{
    filtered_free(message);
}

static int create_queue(AVThreadMessageQueue **queue, unsigned size, void (*free_message)(void *))
{
    const int ret = av_thread_message_queue_alloc(queue, QUEUE_LENGTH, size);
    if (ret >= 0)
        av_thread_message_queue_set_free_func(*queue, free_message);
    return ret;
}

/* Takes the message even if it fails. */
static int pass_on(AVThreadMessageQueue *queue, void *message, void (*free_message)(void *))
{
    const int ret = av_thread_message_queue_send(queue, message, 0);
    if (ret < 0)
        free_message(message);
    return ret;
}

static bool end_stage(const Pipeline *pipeline, AVThreadMessageQueue *source,
                      AVThreadMessageQueue *sink, int ret)
{
    if (ret != AVERROR_EOF)
        ret = report_failure(pipeline->input.name, "cannot continue", ret);
    if (source)
        av_thread_message_queue_set_err_send(source, ret);
    if (sink)
        av_thread_message_queue_set_err_recv(sink, ret);
    return ret == AVERROR_EOF;
}

static int release_packets(Pipeline *pipeline)
{
    return range_release_packets(&pipeline->range, sink_copy_packet, &pipeline->sink);
}

static int take_packet(Pipeline *pipeline)
{
    const int ret = range_add_packet(&pipeline->range, pipeline->packet);
    av_packet_unref(pipeline->packet);
    return ret;
}

static int release_frame(Pipeline *pipeline)
{
    Decoded decoded = pipeline->held;
    pipeline->held.frame = NULL;
    return decoded.frame ? pass_on(pipeline->decoded, &decoded, free_decoded) : 0;
}

static int take_frame(Pipeline *pipeline)
{
    Decoded *held = &pipeline->held;
    const bool wanted = range_take_frame(&pipeline->range, pipeline->frame);
    if (held->frame && (wanted || pipeline->job->parts))
        *compat_frame_duration(held->frame) = av_sat_sub64(pipeline->frame->pts, held->frame->pts);
    int ret = wanted ? sink_expect_frame(&pipeline->sink) : 0;
    if (ret < 0 || (ret = release_frame(pipeline)) < 0)
        return ret;
    if (!(*held = (Decoded){av_frame_alloc(), wanted}).frame)
        return AVERROR(ENOMEM);
    av_frame_move_ref(held->frame, pipeline->frame);
    return 0;
}

static int read_one(Pipeline *pipeline)
{
    int ret = input_read(&pipeline->input, pipeline->frame, pipeline->packet);
    if (ret >= 0)
        ret = ret == INPUT_FRAME ? take_frame(pipeline) : take_packet(pipeline);
    return ret < 0 ? ret : release_packets(pipeline);
}

/* Sound that belongs to a range may be stored after all the video that the range needs. */
static int read_rest_of_range(Pipeline *pipeline)
{
    Input *input = &pipeline->input;
    AVPacket *packet = pipeline->packet;
    range_take_frame(&pipeline->range, NULL);
    int ret = release_packets(pipeline);
    while (ret >= 0 && pipeline->sink.muxes && !input->ended && input->demuxer->nb_streams > 1 &&
           (ret = demux_read(input, packet)) >= 0 && !range_is_passed(&pipeline->range, packet)) {
        if (packet->stream_index == input->video->index)
            av_packet_unref(packet);
        else if ((ret = take_packet(pipeline)) >= 0)
            ret = release_packets(pipeline);
    }
    return ret < 0 ? ret : AVERROR_EOF;
}

static void *read_stage(void *opaque)
{
    Pipeline *pipeline = opaque;
    int ret;
    while ((ret = read_one(pipeline)) >= 0)
        continue;
    if (ret == AVERROR_EOF && ((ret = release_frame(pipeline)) >= 0 || ret == AVERROR_EOF))
        ret = read_rest_of_range(pipeline);
    pipeline->read = end_stage(pipeline, NULL, pipeline->decoded, ret);
    return NULL;
}

/* Frees the frame as soon as it is copied, then passes on the results before number `end`. */
static int denoise_one(Pipeline *pipeline, AVFrame *frame, int64_t end)
{
    Filter *filter = &pipeline->filter;
    Filtered filtered;
    double start = clock_seconds();
    int ret = filter_send(filter, frame);
    av_frame_free(&frame);
    while (ret >= 0 && filter->received < end && (ret = filter_receive(filter, &filtered)) >= 0) {
        pipeline->filter_seconds += clock_seconds() - start;
        ret = pass_on(pipeline->denoised, &filtered, free_denoised);
        start = clock_seconds();
    }
    pipeline->filter_seconds += clock_seconds() - start;
    return ret == AVERROR(EAGAIN) ? 0 : ret;
}

static void denoise_stage(Pipeline *pipeline)
{
    Filter *filter = &pipeline->filter;
    int64_t end = INT64_MAX;
    Decoded decoded;
    int ret = 0;
    while (ret >= 0 && filter->received < end &&
           (ret = av_thread_message_queue_recv(pipeline->decoded, &decoded, 0)) >= 0) {
        if (!decoded.wanted && end == INT64_MAX)
            end = filter_end_here(filter);
        if (!filter_takes_size(filter, decoded.frame) &&
            (ret = denoise_one(pipeline, NULL, end)) >= 0 && filter->received < end)
            ret = filter_resize(filter, decoded.frame);
        if (ret >= 0 && filter->received < end)
            ret = denoise_one(pipeline, decoded.frame, end);
        else
            free_decoded(&decoded);
    }
    if (ret == AVERROR_EOF)
        ret = denoise_one(pipeline, NULL, end);
    end_stage(pipeline, pipeline->decoded, pipeline->denoised, ret < 0 ? ret : AVERROR_EOF);
}

static void *write_stage(void *opaque)
{
    Pipeline *pipeline = opaque;
    Filtered filtered;
    int ret = 0;
    while (ret >= 0 &&
           (ret = av_thread_message_queue_recv(pipeline->denoised, &filtered, 0)) >= 0) {
        ret = sink_write(&pipeline->sink, &filtered);
        filtered_free(&filtered);
    }
    if (ret == AVERROR_EOF && (ret = sink_write(&pipeline->sink, NULL)) >= 0)
        ret = AVERROR_EOF;
    pipeline->written = end_stage(pipeline, pipeline->denoised, NULL, ret);
    return NULL;
}

static int run_stages(Pipeline *pipeline)
{
    pthread_t reader, writer;
    int error = pthread_create(&writer, NULL, write_stage, pipeline);
    if (error)
        return AVERROR(error);

    if ((error = pthread_create(&reader, NULL, read_stage, pipeline))) {
        end_stage(pipeline, NULL, pipeline->denoised, AVERROR(error));
    } else {
        denoise_stage(pipeline);
        pthread_join(reader, NULL);
    }
    pthread_join(writer, NULL);
    return pipeline->read && pipeline->written ? sink_finish(&pipeline->sink) : REPORTED;
}

/* Gives the filter the frames before the range as context. AVERROR_EOF if the range has none. */
static int reach_range(Pipeline *pipeline)
{
    Input *input = &pipeline->input;
    AVFrame *frame = pipeline->frame;
    int ret;
    while ((ret = input_read(input, frame, pipeline->packet)) >= 0) {
        if (ret == INPUT_FRAME && frame->pts >= pipeline->range.from)
            break;
        ret = ret == INPUT_FRAME ? filter_prime(&pipeline->filter, frame) : take_packet(pipeline);
        av_frame_unref(frame);
        if (ret < 0)
            return ret;
    }
    if (ret < 0)
        return ret;
    const int64_t pts = frame->pts;
    input_unread(input, frame);
    if (pts >= pipeline->range.until)
        return AVERROR_EOF;
    return pipeline->job->parts ? 0 : range_begin(&pipeline->range, pts, pipeline->filter.sent);
}

static int explain_empty_range(const Input *input)
{
    if (!input->ended)
        return report_error(input->name, "no frame starts within the range; try --frames 1");
    const int64_t last = av_sat_sub64(input->last_pts, input->first_frame->pts);
    return report_error(input->name, "no frame starts within the range; the last is at %.3f s",
                        (double)last * av_q2d(input->video->time_base));
}

/* Parts of a known count take equal shares of the time. */
static int place_part(Pipeline *pipeline)
{
    PartPlace *place = &pipeline->order.place;
    const int64_t first = pipeline->input.first_frame->pts;
    if (place->count) {
        const int64_t length = key_finder_duration(&pipeline->input, pipeline->job);
        if (length < 0)
            return (int)length;
        const int64_t from = av_rescale(length, place->index - 1, place->count);
        const int64_t until = av_rescale(length, place->index, place->count);
        place->from = place->index > 1 ? av_sat_add64(first, from) : INT64_MIN;
        place->until = place->index < place->count ? av_sat_add64(first, until) : INT64_MAX;
    }
    pipeline->range.from = FFMAX(place->from, first);
    pipeline->range.until = place->until;
    return 0;
}

static int open_and_run(Pipeline *pipeline, bool may_seek)
{
    const MediaJob *job = pipeline->job;
    Input *input = &pipeline->input;
    Range *range = &pipeline->range;
    Filter *filter = &pipeline->filter;
    if (!(pipeline->frame = av_frame_alloc()) || !(pipeline->packet = av_packet_alloc()))
        return AVERROR(ENOMEM);
    int ret = job->parts ? fingerprints_open(&pipeline->prints, job) : 0;
    const AVOutputFormat *container =
        job->container ? av_guess_format(job->container, NULL, NULL) : NULL;
    input->wishes.prints = job->parts ? &pipeline->prints : NULL;
    input->wishes.hwaccel = job->hwaccel;
    /* --resume refuses at the start what its joining would. */
    input->wishes.with_other_streams =
        container && !container_holds_one_stream(container) && !(job->parts && job->parts->count);
    if (ret < 0 || (ret = input_open(input, job)) < 0 ||
        (ret = range_open(range, input, &job->range)) < 0 ||
        (job->parts && (ret = place_part(pipeline)) < 0) || (ret = filter_context(job)) < 0 ||
        (may_seek && (ret = seek_before(input, job, range->from, ret)) < 0) ||
        (ret = filter_open(filter, job, input, input_next_number(input))) < 0)
        return ret;

    const bool empty = (ret = reach_range(pipeline)) == AVERROR_EOF;
    if (empty && !job->parts)
        return explain_empty_range(input);
    if ((ret < 0 && !empty) ||
        (ret = sink_open(&pipeline->sink, job, &pipeline->order, range, filter)) < 0)
        return ret;
    if (empty)
        return sink_finish(&pipeline->sink);
    if ((ret = create_queue(&pipeline->decoded, sizeof(Decoded), free_decoded)) < 0 ||
        (ret = create_queue(&pipeline->denoised, sizeof(Filtered), free_denoised)) < 0)
        return ret;
    return run_stages(pipeline);
}

/* Returns a MediaResult, or an error. */
static int attempt(const MediaJob *job, const PartOrder *order, MediaScene *whole, bool may_seek)
{
    Pipeline pipeline = {.job = job, .sink = SINK_INIT};
    if (order)
        pipeline.order = *order;
    int ret = open_and_run(&pipeline, may_seek);
    if (ret >= 0) {
        *whole = scenes_whole(&pipeline.sink.scenes);
        whole->frames = sink_frames(&pipeline.sink);
        if (job->costs) {
            job->costs->filter_seconds += pipeline.filter_seconds;
            sink_add_costs(&pipeline.sink, job->costs);
        }
        if (!order && !job->range.start && !job->range.duration && !job->range.frames)
            frame_zones_tell_of_unused(&pipeline.filter.zones);
        /* Parts without a count are joined next, which tells of the damage. */
        ret = order && !order->place.count
                  ? MEDIA_COMPLETE
                  : (int)damage_conclude(job, &pipeline.input.damage, whole->frames);
    } else if (ret != INPUT_LOST && ret != PART_UNLIKE) {
        ret = report_failure(job->input.name, "cannot start", ret);
    }

    av_thread_message_queue_free(&pipeline.denoised);
    av_thread_message_queue_free(&pipeline.decoded);
    av_packet_free(&pipeline.packet);
    av_frame_free(&pipeline.frame);
    av_frame_free(&pipeline.held.frame);
    sink_close(&pipeline.sink);
    filter_close(&pipeline.filter);
    range_close(&pipeline.range);
    input_close(&pipeline.input);
    fingerprints_close(&pipeline.prints);
    return ret;
}

int pipeline_run(const MediaJob *job, const PartOrder *order, MediaScene *whole)
{
    int ret = attempt(job, order, whole, true);
    if (ret == INPUT_LOST) {
        report(MEDIA_DEBUG, job->input.name, "seeking is not exact; decoding from the start");
        ret = attempt(job, order, whole, false);
    }
    return ret < 0 && ret != PART_UNLIKE ? MEDIA_FAILED : ret;
}

MediaResult media_run(const MediaJob *job, MediaScene *whole)
{
    return (MediaResult)pipeline_run(job, NULL, whole);
}
