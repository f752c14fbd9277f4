#include "src/media/plan/pacing.h"

#include "src/media/common/container.h"
#include "src/media/plan/fate.h"

enum {
    MAX_EMPTY_SLOTS = 60000, /* the AVI muxer refuses a longer gap */
    MAX_HELD_SECONDS = 2 * 3600,
    UNSEEN_OFFSET = AV_TIME_BASE / 20, /* between sound and picture */
};

int64_t pacing_offset(const Input *input, const AVStream *stream)
{
    if (stream->start_time == AV_NOPTS_VALUE || stream->codecpar->codec_type != AVMEDIA_TYPE_AUDIO)
        return 0;
    const int64_t first = input_lacks_times(input) ? 0 : input->first_frame->pts;
    const int64_t video = input->range.start
                              ? input->range.start / 1000
                              : av_rescale_q(first, input->video->time_base, AV_TIME_BASE_Q);
    const int64_t offset =
        av_sat_sub64(av_rescale_q(stream->start_time, stream->time_base, AV_TIME_BASE_Q), video);
    return offset > UNSEEN_OFFSET || (offset < -UNSEEN_OFFSET && !input->range.start) ? offset : 0;
}

void pacing_open(Pacing *pacing, const OutputPlan *plan, enum AVCodecID codec)
{
    const Input *input = plan->input;
    const AVOutputFormat *container = plan->container;
    *pacing = (Pacing){
        .plan = plan,
        .counts_frames = container_counts_frames(container),
        .leaves_gaps = container_leaves_gaps(container, codec),
    };
    pacing->time_base =
        pacing->counts_frames ? av_inv_q(input->frame_rate) : input->video->time_base;
    if (!container_has_fixed_rate(container) || container_holds_one_stream(container) ||
        plan->rehearsing)
        return;
    for (unsigned i = 0; i < input->demuxer->nb_streams; i++)
        pacing->lead =
            FFMAX(pacing->lead, av_rescale_q(-pacing_offset(input, input->demuxer->streams[i]),
                                             AV_TIME_BASE_Q, input->video->time_base));
}

static int64_t slot_at(const Pacing *pacing, int64_t time)
{
    return av_rescale_q(av_sat_sub64(time, pacing->origin), pacing->plan->input->video->time_base,
                        pacing->time_base);
}

int64_t pacing_input_time(const Pacing *pacing, int64_t time)
{
    return pacing->origin + av_rescale_q(time - pacing->first, pacing->time_base,
                                         pacing->plan->input->video->time_base);
}

/* A part goes on where the one before it is sure to have ended. */
static void start(Pacing *pacing, int64_t time)
{
    const int64_t first = pacing->plan->input->first_frame->pts;
    const bool continues = pacing->plan->for_parts && time > first;
    pacing->origin = av_sat_sub64(continues || pacing->lead ? first : time, pacing->lead);
    pacing->first =
        av_rescale_q(pacing->origin, pacing->plan->input->video->time_base, pacing->time_base);
    pacing->next = pacing->end = continues ? slot_at(pacing, time) : 0;
    pacing->started = true;
}

/* Returns 0 with `end` set, or an error. `empty` slots need no frame. */
static int hold_until(Pacing *pacing, int64_t end, int64_t least, bool empty)
{
    const OutputPlan *plan = pacing->plan;
    const double seconds = (double)av_sat_sub64(end, least) * av_q2d(pacing->time_base);
    pacing->end = FFMAX(end, least);
    if (end <= least)
        return 0;
    if (seconds <= MAX_HELD_SECONDS && (empty || !pacing->cannot_repeat)) {
        if (!empty && !pacing->told_of_repeats)
            report(MEDIA_NOTICE, plan->job->output.name,
                   "repeating frames to keep time at a steady %.5g a second",
                   1 / av_q2d(pacing->time_base));
        pacing->told_of_repeats |= !empty;
        return 0;
    }

    pacing->end = least;
    pacing->origin += av_rescale_q(end - least, pacing->time_base, plan->input->video->time_base);
    if (pacing->told_of_loss)
        return 0;
    pacing->told_of_loss = true;
    return fate_tell(plan, FATE_OF_CONTENT, (Remedy){".mkv keeps it"},
                     "the %.2f s for which a frame is held, since %s", seconds,
                     pacing->cannot_repeat ? "the parts' frames cannot be repeated"
                                           : "repeats fill at most two hours");
}

int pacing_add(Pacing *pacing, TimeSpan span)
{
    pacing->span = span;
    pacing->copies = 0;
    if (!pacing->counts_frames)
        return 0;
    if (!pacing->started)
        start(pacing, span.start);
    pacing->next = pacing->end;
    if (pacing->next > slot_at(pacing, span.start) + 1 && !pacing->told_of_moves) {
        report(MEDIA_WARNING, pacing->plan->job->output.name,
               "uneven frame times become a steady %.5g frames a second; .mkv and .mp4 keep them",
               1 / av_q2d(pacing->time_base));
        pacing->told_of_moves = true;
    }
    return hold_until(pacing, slot_at(pacing, av_sat_add64(span.start, span.duration)),
                      pacing->next + 1, pacing->leaves_gaps);
}

bool pacing_next(Pacing *pacing, TimeSpan *placed)
{
    *placed = pacing->span;
    if (!pacing->counts_frames)
        return !pacing->copies++;
    const int64_t slot =
        pacing->next + (pacing->leaves_gaps && pacing->copies ? MAX_EMPTY_SLOTS - 1 : 0);
    if (slot >= pacing->end)
        return false;
    *placed = (TimeSpan){av_sat_add64(pacing->first, slot), 1};
    pacing->next = slot + 1;
    pacing->copies++;
    return true;
}

int pacing_finish(Pacing *pacing, int64_t time)
{
    if (!pacing->counts_frames || !pacing->started)
        return 0;
    if (!pacing->leaves_gaps)
        return hold_until(pacing, av_sat_sub64(time, pacing->first), pacing->end, false);
    /* A gap needs a frame at its end. */
    if (pacing->next < pacing->end && !pacing->cannot_repeat) {
        pacing->next = pacing->end - 1;
        pacing->leaves_gaps = false;
    }
    return 0;
}
