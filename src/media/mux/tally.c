#include "src/media/mux/tally.h"

#include <inttypes.h>

#include "src/media/common/container.h"
#include "src/media/demux/demux.h"

#define LENGTH_TOLERANCE 0.25 /* seconds */
#define SOUND_TOLERANCE  0.1  /* MXF and DV end the sound with the last frame */

void tally_add(Tally *tally, const AVPacket *packet, const AVStream *stream)
{
    const AVRational time_base = stream->time_base;
    if (bytes_equal((Bytes){packet->data, packet->size}, BYTES("\0\0\1\xb7")))
        return; /* the parser makes a packet of the end of an MPEG-2 sequence */
    tally->hidden += packet->size && packet->flags & AV_PKT_FLAG_DISCARD;
    if (!packet->size || packet->flags & AV_PKT_FLAG_DISCARD)
        return;
    tally->packets++;
    /* DVD sound has a header in each packet, and comes back in other packets. */
    tally->bytes += packet->size - (stream->codecpar->codec_id == AV_CODEC_ID_PCM_DVD ? 3 : 0);
    tally->longest = FFMAX(tally->longest, (double)packet->duration * av_q2d(time_base));
    const int64_t times[] = {packet->pts, packet->dts};
    for (int i = 0; i < 2; i++) {
        if (times[i] == AV_NOPTS_VALUE)
            continue;
        const double time = (double)times[i] * av_q2d(time_base);
        tally->times[i].first = tally->times[i].any ? FFMIN(tally->times[i].first, time) : time;
        tally->times[i].last = tally->times[i].any ? FFMAX(tally->times[i].last, time) : time;
        tally->times[i].any = true;
    }
}

MediaJob tally_prepare_reading(Input *input, const OutputPlan *plan)
{
    input->wishes = (InputWishes){.is_ours = true, .format = container_demuxer(plan->container)};
    return (MediaJob){.input = plan->job->output, .threads = 1, .settings = AVD_SETTINGS_INIT};
}

/* From the start of the first packet to that of the last. */
static double length_of(const Tally *tally, int kind)
{
    return tally->times[kind].last - tally->times[kind].first;
}

static bool has_length(const Tally *written, const Tally *found)
{
    /* Sound may come back in other packets, and where frames are reordered, at other times. */
    const double slack = written->type == AVMEDIA_TYPE_AUDIO
                             ? written->longest + found->longest
                             : 4 * length_of(written, 0) / (double)FFMAX(written->packets - 1, 4);
    bool timed = false;
    for (int kind = 0; kind < 2; kind++) {
        if (!written->times[kind].any || !found->times[kind].any)
            continue;
        timed = true;
        if (fabs(length_of(written, kind) - length_of(found, kind)) <= LENGTH_TOLERANCE + slack)
            return true;
    }
    return !timed;
}

static bool agrees(const Tally *written, const Tally *found, const OutputPlan *plan)
{
    const bool timed = !(plan->container->flags & AVFMT_NOTIMESTAMPS);
    if (written->is_main)
        return found->packets == written->packets && (!timed || has_length(written, found));
    if (plan->rehearsing) /* a parser may not know where so few packets end */
        return found->packets + found->hidden;
    const bool sound = written->type == AVMEDIA_TYPE_AUDIO;
    const double spared = sound && container_locks_sound(plan->container)
                              ? SOUND_TOLERANCE / (length_of(written, 0) + written->longest)
                              : 0;
    return (found->packets + found->hidden >= written->packets ||
            (double)found->bytes >= (double)written->bytes * (1 - spared)) &&
           (found->type != AVMEDIA_TYPE_AUDIO || has_length(written, found));
}

/* Streams may come back in another order. Takes the likeliest one out of `found`. */
static Tally take_counterpart(const Tally *written, Tally *found, unsigned count)
{
    Tally *best = NULL, none = {0};
    double least = INFINITY;
    for (Tally *tally = found; tally < found + count; tally++) {
        /* A short stream may give a demuxer too little to tell what it is. */
        const bool is_vague =
            !written->is_main && tally->type != AVMEDIA_TYPE_AUDIO &&
            (tally->type != AVMEDIA_TYPE_VIDEO || written->type == AVMEDIA_TYPE_DATA);
        const double distance = fabs(log((double)(tally->bytes + 1) / (double)written->bytes)) +
                                (tally->packets != written->packets) * 1e-3 +
                                (tally->type != written->type) * 1e3;
        if (tally->packets + tally->hidden && (tally->type == written->type || is_vague) &&
            distance < least) {
            least = distance;
            best = tally;
        }
    }
    if (best)
        FFSWAP(Tally, none, *best);
    return none;
}

static int count_found(Input *input, Tally **found, unsigned *count)
{
    AVPacket *packet = av_packet_alloc();
    int ret = packet ? 0 : AVERROR(ENOMEM);
    for (; ret >= 0 && (ret = demux_read(input, packet)) >= 0; av_packet_unref(packet)) {
        while (ret >= 0 && *count <= (unsigned)packet->stream_index)
            if (!av_dynarray2_add((void **)found, (int *)count, sizeof(Tally),
                                  (const uint8_t *)&(Tally){0}))
                ret = AVERROR(ENOMEM);
        const AVStream *stream = input->demuxer->streams[packet->stream_index];
        if (ret >= 0) {
            (*found)[stream->index].type = stream->codecpar->codec_type;
            tally_add(&(*found)[stream->index], packet, stream);
        }
    }
    av_packet_free(&packet);
    return ret == AVERROR_EOF ? 0 : ret;
}

static int compare(const Tally *written, int index, Tally *found, unsigned count,
                   const OutputPlan *plan)
{
    const Tally counterpart = take_counterpart(written, found, count);
    if (agrees(written, &counterpart, plan))
        return 0;
    return report_error(plan->job->output.name,
                        "stream %d reads back as %" PRId64 " packets over %.2f s, and not %" PRId64
                        " over %.2f s; use .mkv",
                        index, counterpart.packets, length_of(&counterpart, 0), written->packets,
                        length_of(written, 0));
}

int tally_verify(const Tally *written, unsigned count, const OutputPlan *plan,
                 const MediaFile *file, int *culprit)
{
    Input input = {.second_look = true};
    MediaJob reading = tally_prepare_reading(&input, plan);
    reading.input = *file;
    Tally *found = NULL;
    unsigned found_count = 0;
    int ret = demux_open(&input, &reading);
    if (ret >= 0)
        ret = count_found(&input, &found, &found_count);
    for (unsigned i = 0; ret >= 0 && i < count; i++)
        if (written[i].packets && !written[i].is_unlisted &&
            (ret = compare(&written[i], (int)i, found, found_count, plan)) < 0)
            *culprit = (int)i;
    av_free(found);
    demux_close(&input);
    return ret < 0 ? report_failure(reading.input.name, "cannot read it back", ret) : 0;
}
