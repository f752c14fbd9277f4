#include "src/media/analysis/grain.h"

#include "src/media/analysis/grain_table.h"
#include "src/media/common/file_io.h"

static const AVRational table_base = {1, 10000000};

void grain_run_extend(GrainRun *run, const GrainRun *next)
{
    if (!run->frames) {
        *run = *next;
        return;
    }
    run->frames += next->frames;
    run->end = next->end;
    grain_sums_add(&run->sums, &next->sums);
}

int grain_open(Grain *grain, const MediaGrain *wanted, const Input *input, const Pacing *pacing)
{
    *grain = (Grain){
        .wanted = wanted,
        .io = file_io_writer(wanted->table),
        .time_base = input->video->time_base,
        .period = av_inv_q(input->frame_rate),
        .steady = pacing->counts_frames && !pacing->leaves_gaps,
        .lead = pacing->lead,
    };
    if (!grain->io)
        return AVERROR(ENOMEM);
    grain_table_begin(grain->io);
    return 0;
}

void grain_close(Grain *grain)
{
    file_io_free(&grain->io);
}

/* A time that is late by any amount puts the change a frame late. So one that is off the beat, and
 * may once have been rounded to milliseconds, is taken that much earlier. */
static int64_t table_time(const Grain *grain, int64_t pts, int64_t number)
{
    const int64_t ticks = av_sat_sub64(pts, grain->first_pts);
    const int64_t beat = av_rescale_q(ticks, grain->time_base, grain->period);
    if (grain->steady) /* frames are repeated to keep time, but never left out */
        return av_rescale_q_rnd(FFMAX(number, beat), grain->period, table_base, AV_ROUND_DOWN);
    const int64_t time = av_rescale_q_rnd(ticks, grain->time_base, table_base, AV_ROUND_DOWN);
    if (!av_compare_ts(ticks, grain->time_base, beat, grain->period))
        return time;
    return FFMAX(time - table_base.den / 1000, grain->written_until + 1);
}

static void write_segment(Grain *grain, int64_t end)
{
    grain->frames_before += grain->current.frames;
    const GrainSegment segment = {
        grain->written_until, table_time(grain, end, grain->frames_before), grain->current.sums};
    grain_table_add(grain->io, &segment);
    grain->written_until = segment.end;
    grain->current.frames = 0;
}

void grain_add(Grain *grain, const GrainRun *run)
{
    if (!grain->current.frames)
        grain->first_pts = run->start - grain->lead;
    else if (run->starts_scene && grain->wanted->segments == MEDIA_SEGMENT_PER_SCENE)
        write_segment(grain, run->start);
    grain_run_extend(&grain->current, run);
}

int grain_finish(Grain *grain)
{
    write_segment(grain, grain->current.end);
    avio_flush(grain->io);
    return file_io_check_write(grain->io, grain->wanted->table->name, 0);
}
