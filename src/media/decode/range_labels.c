/* Cuts the chapters and moves the timecode, in the input, before they are copied. */
#include "src/media/decode/range.h"

#include <libavutil/timecode.h>

static void cut_chapters(const Range *range, int64_t start, int64_t end)
{
    AVFormatContext *demuxer = range->input->demuxer;
    unsigned kept = 0;
    for (unsigned i = 0; i < demuxer->nb_chapters; i++) {
        AVChapter *chapter = demuxer->chapters[i];
        const int64_t zero = range_time_in(range, start, chapter->time_base);
        chapter->start = FFMAX(av_sat_sub64(chapter->start, zero), 0);
        chapter->end =
            av_sat_sub64(FFMIN(chapter->end, range_time_in(range, end, chapter->time_base)), zero);
        if (chapter->end > chapter->start) {
            demuxer->chapters[kept++] = chapter;
        } else {
            av_dict_free(&chapter->metadata);
            av_free(chapter);
        }
    }
    demuxer->nb_chapters = kept;
}

static int advance_timecode(AVDictionary **tags, AVRational rate, int64_t frames)
{
    const AVDictionaryEntry *tag = av_dict_get(*tags, "timecode", NULL, 0);
    AVTimecode timecode;
    char text[AV_TIMECODE_STR_SIZE];
    if (!tag || av_timecode_init_from_string(&timecode, rate, tag->value, NULL) < 0)
        return 0;
    timecode.flags |= AV_TIMECODE_FLAG_24HOURSMAX;
    return av_dict_set(tags, "timecode", av_timecode_make_string(&timecode, text, (int)frames), 0);
}

int range_begin(Range *range, int64_t pts, int64_t number)
{
    Input *input = range->input;
    const bool moves = range_has_start(range);
    if (!moves && !range_has_end(range))
        return 0;

    const int64_t length =
        range_rescale(range->frames_left, av_inv_q(input->frame_rate), input->video->time_base);
    const int64_t end = length < INT64_MAX ? av_sat_add64(pts, length) : INT64_MAX;
    const AVRational nanosecond = {1, 1000000000};
    cut_chapters(range, moves ? pts : 0, FFMIN(end, range->end));
    input->range.cut = true;
    input->range.start = range_time_in(range, moves ? pts : 0, nanosecond);
    input->range.end = range_time_in(range, FFMIN(end, range->end), nanosecond);
    if (!moves)
        return 0;

    range->origin = pts;
    AVFormatContext *demuxer = input->demuxer;
    int ret = advance_timecode(&demuxer->metadata, input->frame_rate, number);
    for (unsigned i = 0; ret >= 0 && i < demuxer->nb_streams; i++)
        ret = advance_timecode(&demuxer->streams[i]->metadata, input->frame_rate, number);
    report_take_complaint();
    return ret;
}
