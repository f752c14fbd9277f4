#include "src/media/sink.h"

#include <float.h>

#include "src/media/analysis/show.h"
#include "src/media/common/compat.h"
#include "src/media/decode/decode.h"
#include "src/media/decode/decoder_grain.h"
#include "src/media/demux/labels.h"
#include "src/media/rehearsal/planner.h"

#define EVEN_SHARE 0.75f /* of sigma, which the map of a picture that is noisy all over reaches */

int sink_open(Sink *sink, const MediaJob *job, const PartOrder *order, const Range *range,
              const Filter *filter)
{
    Input *input = range->input;
    const bool gray = filter->workspace.format.color == AVD_COLOR_GRAY;
    sink->job = job;
    sink->range = range;
    sink->muxes = job->container && !job->parts;
    sink->scenes = (Scenes){.job = job, .input = input, .planes = gray ? 1 : AVD_MAX_PLANES};
    const bool resumes = job->parts && !job->parts->count;
    sink->frames_before = resumes ? filter->sent : 0;
    sink->frames_expected =
        resumes ? input_estimate_frames(input) : range_estimate_frames(range, filter->sent);

    if (!job->container)
        return job->grain.table ? grain_open(&sink->grain, &job->grain, input, &(Pacing){0}) : 0;
    /* All parts describe the video alike, whatever frames they start with. */
    sink->plan = (OutputPlan){job, input, filter->picture,
                              shape_of(job->parts ? input->first_frame : input->early_frame),
                              .for_parts = job->parts != NULL};
    int ret = plan_make(&sink->plan);
    if (ret >= 0)
        ret = job->parts ? part_writer_open(&sink->parts, &sink->plan, order)
                         : output_open(&sink->output, &sink->plan);
    if (ret < 0 || !job->grain.table)
        return ret;
    return grain_open(&sink->grain, &job->grain, input, &sink->output.pacing);
}

void sink_close(Sink *sink)
{
    grain_close(&sink->grain);
    grain_meter_close(&sink->meter);
    part_writer_close(&sink->parts);
    output_close(&sink->output);
    plan_close(&sink->plan);
}

int sink_expect_frame(Sink *sink)
{
    if (sink->job->parts)
        part_writer_note_damage(&sink->parts);
    return sink->muxes ? output_expect_frame(&sink->output) : 0;
}

int sink_copy_packet(void *opaque, AVPacket *packet)
{
    Sink *sink = opaque;
    return sink->muxes ? output_copy_packet(&sink->output, packet) : 0;
}

static void teach_encoder(Sink *sink, GrainRun run, const Filtered *filtered)
{
    /* A sigma leaves out the parts of the picture that have no noise, and grain covers them too. */
    const avd_frame_info *info = &filtered->info;
    float power = 0, sigmas[GRAIN_PLANES];
    for (int y = 0; y < AVD_MAP_SIDE; y++)
        for (int x = 0; x < AVD_MAP_SIDE; x++)
            power += info->luma_map[y][x] * info->luma_map[y][x];
    const float share =
        fminf(sqrtf(power) / AVD_MAP_SIDE / fmaxf(EVEN_SHARE * info->noise->sigma, FLT_MIN), 1);
    for (int p = 0; p < GRAIN_PLANES; p++)
        sigmas[p] = share * info->noise[p].sigma;
    /* RGB is filtered at full range, and in other colour differences than those of the grain. */
    if (pixels_model(filtered->frame->format) == PIXELS_RGB) {
        sigmas[0] *= 219.f / 255;
        sigmas[1] = sigmas[2] = 0;
    }
    grain_sums_top_up(&run.sums, sigmas);
    av1_grain_learn(sink->muxes ? &sink->output.encoder.grain : &sink->parts.encoder.grain, &run);
}

static int measure_grain(Sink *sink, const Filtered *filtered, GrainRun *run)
{
    AVFrame *frame = filtered->frame;
    *run = (GrainRun){
        .starts_scene = filtered->info.flags & AVD_FRAME_SCENE_START || filtered->changes_zones,
        .frames = 1,
        .start = frame->pts,
        .end = av_sat_add64(frame->pts, *compat_frame_duration(frame)),
    };
    int ret = 0;
    if (frame->width != sink->metered.width || frame->height != sink->metered.height) {
        const PictureFormat picture = pixels_picture_of(frame);
        grain_meter_close(&sink->meter);
        sink->metered = shape_of(frame);
        ret = grain_meter_open(&sink->meter, &picture);
    }
    if (ret >= 0)
        ret = grain_meter_add(&sink->meter, &run->sums, filtered->source, frame);
    if (ret >= 0 && sink->job->grain.table)
        grain_add(&sink->grain, run);
    if (ret >= 0 && sink->job->codec.keep_grain)
        teach_encoder(sink, *run, filtered);
    return ret;
}

static int take_frame(Sink *sink, Filtered *filtered)
{
    const MediaJob *job = sink->job;
    GrainRun grain;
    int ret;
    if ((filtered->source &&
         (ret = decoder_grain_imitate(filtered->source, filtered->frame)) < 0) ||
        (filter_feeds_grain(job) && (ret = measure_grain(sink, filtered, &grain)) < 0) ||
        (ret = show_apply(job->show, filtered->frame, filtered->source, &filtered->info,
                          labels_turn(sink->range->input))) < 0)
        return ret;
    if (!job->container)
        return job->watcher ? job->watcher->see(job->watcher->opaque, sink->range->input, filtered)
                            : 0;
    if (job->parts)
        return part_writer_add(&sink->parts, filtered->frame, &grain);
    if (sink->range->origin != AV_NOPTS_VALUE)
        filtered->frame->pts -= sink->range->origin;
    return output_write_frame(&sink->output, filtered->frame);
}

int64_t sink_frames(const Sink *sink)
{
    return sink->muxes ? sink->output.frames : sink->scenes.whole.frames;
}

void sink_add_costs(const Sink *sink, MediaCosts *costs)
{
    costs->bytes_in = input_bytes(sink->range->input);
    if (sink->muxes)
        output_add_costs(&sink->output, costs);
    costs->bytes_out += sink->parts.bytes;
    encoder_add_costs(&sink->parts.encoder, costs);
}

static void show_progress(const Sink *sink)
{
    const MediaJob *job = sink->job;
    if (job->progress)
        job->progress(job->progress_opaque, sink->frames_before + sink_frames(sink),
                      sink->frames_expected);
}

int sink_write(Sink *sink, Filtered *filtered)
{
    scenes_add(&sink->scenes, filtered);
    const int ret = filtered ? take_frame(sink, filtered) : 0;
    if (ret >= 0 && filtered)
        show_progress(sink);
    return ret;
}

int sink_finish(Sink *sink)
{
    if (sink->job->parts)
        return part_writer_finish(&sink->parts);
    const int64_t frames = sink_frames(sink);
    const int ret = sink->muxes ? output_finish(&sink->output) : 0;
    if (ret >= 0 && sink_frames(sink) != frames)
        show_progress(sink);
    return ret < 0 || !sink->job->grain.table ? ret : grain_finish(&sink->grain);
}
