/*
 * Three stages, each on its own thread:
 *
 *     read --decoded--> denoise --denoised--> write
 *       '------- packets of other streams ------^
 *
 * A stage that stops closes both of its queues, so its neighbours stop too. AVERROR_EOF travels
 * forwards after the last frame, and REPORTED both ways after a failure.
 */
#include <inttypes.h>
#include <pthread.h>

#include <libavutil/threadmessage.h>

#include "src/media/filter.h"
#include "src/media/input.h"
#include "src/media/media.h"
#include "src/media/output.h"

enum {
    QUEUE_LENGTH = 2,
};

typedef struct Pipeline {
    const MediaJob *job;
    Input input;
    Filter filter;
    Output output;
    AVThreadMessageQueue *decoded, *denoised; /* of AVFrame pointers */
    int64_t frames_expected, frames_written;
    bool written; /* every frame has reached the muxer */
} Pipeline;

static void free_queued_frame(void *message)
{
    av_frame_free(message);
}

static int create_queue(AVThreadMessageQueue **queue)
{
    const int ret = av_thread_message_queue_alloc(queue, QUEUE_LENGTH, sizeof(AVFrame *));
    if (ret >= 0)
        av_thread_message_queue_set_free_func(*queue, free_queued_frame);
    return ret;
}

/* Takes the frame even if it fails. */
static int pass_on(AVThreadMessageQueue *queue, AVFrame *frame)
{
    const int ret = av_thread_message_queue_send(queue, &frame, 0);
    if (ret < 0)
        av_frame_free(&frame);
    return ret;
}

static void end_stage(const Pipeline *pipeline, AVThreadMessageQueue *source,
                      AVThreadMessageQueue *sink, int ret)
{
    if (ret != AVERROR_EOF)
        ret = report_failure(pipeline->input.name, "cannot continue", ret);
    if (source)
        av_thread_message_queue_set_err_send(source, REPORTED);
    if (sink)
        av_thread_message_queue_set_err_recv(sink, ret);
}

static int read_one(Pipeline *pipeline, AVPacket *packet)
{
    AVFrame *frame = av_frame_alloc();
    int ret = frame ? input_read(&pipeline->input, frame, packet) : AVERROR(ENOMEM);
    if (ret == INPUT_FRAME) {
        if ((ret = output_expect_frame(&pipeline->output, frame)) >= 0)
            return pass_on(pipeline->decoded, frame);
    } else if (ret == INPUT_PACKET) {
        ret = output_copy_packet(&pipeline->output, packet);
    }
    av_packet_unref(packet);
    av_frame_free(&frame);
    return ret;
}

static void *read_stage(void *opaque)
{
    Pipeline *pipeline = opaque;
    AVPacket *packet = av_packet_alloc();
    int ret = packet ? 0 : AVERROR(ENOMEM);
    while (ret >= 0)
        ret = read_one(pipeline, packet);
    av_packet_free(&packet);
    end_stage(pipeline, NULL, pipeline->decoded, ret);
    return NULL;
}

/* Frees the frame as soon as it is copied, then passes on every result that is ready. */
static int denoise_one(Pipeline *pipeline, AVFrame *frame)
{
    int ret = filter_send(&pipeline->filter, frame);
    av_frame_free(&frame);
    while (ret >= 0 && (ret = filter_receive(&pipeline->filter, &frame)) >= 0)
        ret = pass_on(pipeline->denoised, frame);
    return ret == AVERROR(EAGAIN) ? 0 : ret;
}

static void denoise_stage(Pipeline *pipeline)
{
    AVFrame *frame;
    int ret;
    while ((ret = av_thread_message_queue_recv(pipeline->decoded, &frame, 0)) >= 0)
        if ((ret = denoise_one(pipeline, frame)) < 0)
            break;
    if (ret == AVERROR_EOF && (ret = denoise_one(pipeline, NULL)) >= 0)
        ret = AVERROR_EOF;
    end_stage(pipeline, pipeline->decoded, pipeline->denoised, ret);
}

static void *write_stage(void *opaque)
{
    Pipeline *pipeline = opaque;
    const MediaJob *job = pipeline->job;
    AVFrame *frame;
    int ret;
    while ((ret = av_thread_message_queue_recv(pipeline->denoised, &frame, 0)) >= 0) {
        ret = output_write_frame(&pipeline->output, frame);
        av_frame_free(&frame);
        if (ret < 0)
            break;
        pipeline->frames_written++;
        if (job->progress)
            job->progress(job->progress_opaque, pipeline->frames_written,
                          pipeline->frames_expected);
    }
    if (ret == AVERROR_EOF && (ret = output_write_frame(&pipeline->output, NULL)) >= 0)
        ret = AVERROR_EOF;
    pipeline->written = ret == AVERROR_EOF;
    end_stage(pipeline, pipeline->denoised, NULL, ret);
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
    return pipeline->written ? output_finish(&pipeline->output) : REPORTED;
}

static int open_and_run(Pipeline *pipeline)
{
    const MediaJob *job = pipeline->job;
    Input *input = &pipeline->input;
    int ret;
    if ((ret = input_open(input, job)) < 0 ||
        (ret = filter_open(&pipeline->filter, job, input->first_frame)) < 0 ||
        (ret = output_open(&pipeline->output, job, input, &pipeline->filter.picture)) < 0 ||
        (ret = create_queue(&pipeline->decoded)) < 0 ||
        (ret = create_queue(&pipeline->denoised)) < 0)
        return ret;
    pipeline->frames_expected = input_estimate_frames(input);
    return run_stages(pipeline);
}

MediaResult media_run(const MediaJob *job)
{
    Pipeline pipeline = {.job = job, .output = OUTPUT_INIT};
    MediaResult result = MEDIA_COMPLETE;

    const int ret = open_and_run(&pipeline);
    if (ret < 0) {
        report_failure(job->input.name, "cannot start", ret);
        result = MEDIA_FAILED;
    } else if (pipeline.input.damage.text[0]) {
        report(MEDIA_WARNING, job->input.name, "the input is damaged (%s); saved %" PRId64 " %s",
               pipeline.input.damage.text, pipeline.frames_written,
               pipeline.frames_written == 1 ? "frame" : "frames");
        result = MEDIA_SALVAGED;
    }

    av_thread_message_queue_free(&pipeline.denoised);
    av_thread_message_queue_free(&pipeline.decoded);
    output_close(&pipeline.output);
    filter_close(&pipeline.filter);
    input_close(&pipeline.input);
    return result;
}
