#include "src/media/parts/part_writer.h"

#include "base/clock.h"
#include "src/media/common/compat.h"
#include "src/media/common/container.h"
#include "src/media/common/file_io.h"
#include "src/media/decode/decode.h"

/* Parts double in length from the shortest to the longest, so that a short job has several and a
 * long one few key frames to pay for. A slow job has them cut by the clock too. */
enum {
    SHORTEST_PART = 32,
    LONGEST_PART = 512,
    MOST_SECONDS = 120,
};

static int begin_part(PartWriter *writer)
{
    const MediaParts *parts = writer->job->parts;
    writer->facts.frames = writer->facts.repeats = writer->facts.delay = writer->packets = 0;
    writer->start_time = clock_seconds();
    if (!parts->create(parts->opaque, (int)writer->facts.place.index, &writer->file.file))
        return REPORTED;
    return part_file_start_writing(&writer->file);
}

/* Joining can repeat a frame that stands alone, or that it decodes. */
static void open_pacing(PartWriter *writer, const OutputPlan *plan)
{
    const AVCodecDescriptor *codec = avcodec_descriptor_get(writer->encoder.context->codec_id);
    pacing_open(&writer->pacing, plan, codec->id);
    writer->pacing.counts_frames &= !writer->pacing.leaves_gaps &&
                                    !(codec->props & AV_CODEC_PROP_INTRA_ONLY) &&
                                    !container_is_y4m(plan->container);
}

/* The first format numbered the frames after a jump of the clock otherwise. */
static bool follows(const PartFacts *before, const PartFacts *facts)
{
    return part_facts_same_video(before, facts) &&
           (before->version == PART_VERSION || before->damage.text[0] ||
            part_facts_next_frame(before) == facts->first_frame);
}

int part_writer_open(PartWriter *writer, const OutputPlan *plan, const PartOrder *order)
{
    writer->job = plan->job;
    writer->input = plan->input;
    writer->facts = (PartFacts){
        .identity = order->identity,
        .place = order->place,
        .first_frame = input_next_number(plan->input),
        .revision = avd_filter_revision(),
    };
    int ret;
    if ((ret = encoder_open(&writer->encoder, plan)) < 0 ||
        (ret = encoder_describe(&writer->encoder, &writer->facts.video)) < 0)
        return ret;
    open_pacing(writer, plan);
    return order->before && !follows(order->before, &writer->facts) ? PART_UNLIKE
                                                                    : begin_part(writer);
}

void part_writer_close(PartWriter *writer)
{
    part_file_close(&writer->file);
    avcodec_parameters_free(&writer->facts.video.parameters);
    encoder_close(&writer->encoder);
}

void part_writer_note_damage(PartWriter *writer)
{
    if (writer->damaged || !writer->input->damage.text[0])
        return;
    writer->damage = writer->input->damage;
    writer->damaged = true;
}

static int write_packet(void *opaque, AVPacket *packet)
{
    PartWriter *writer = opaque;
    writer->facts.delay = FFMAX(writer->facts.delay, writer->packets - packet->pts);
    writer->packets++;
    part_file_write_packet(&writer->file, packet);
    return file_io_check_write(writer->file.io, writer->file.file.name, 0);
}

/* Packets get the numbers of their frames. */
static int encode(PartWriter *writer, AVFrame *frame, bool repeat)
{
    const TimeSpan number = {frame ? writer->facts.frames++ : 0, 1};
    writer->facts.repeats += repeat;
    return encoder_encode(&writer->encoder, frame, number, repeat,
                          &(PacketSink){write_packet, writer});
}

static void write_grain(PartWriter *writer)
{
    if (writer->grain.frames)
        part_file_write_grain(&writer->file, &writer->grain);
    writer->grain.frames = 0;
}

static int end_part(PartWriter *writer)
{
    const MediaParts *parts = writer->job->parts;
    if (writer->damaged)
        writer->facts.damage = writer->damage;
    write_grain(writer);
    int ret;
    if ((writer->facts.frames && (ret = encode(writer, NULL, false)) < 0) ||
        (ret = part_facts_write(&writer->file, &writer->facts, writer->input->wishes.prints)) < 0 ||
        (ret = part_file_finish(&writer->file)) < 0)
        return ret;
    writer->bytes += FFMAX(file_io_size(writer->file.file.fd), 0);
    part_file_close(&writer->file);
    return parts->publish(parts->opaque) ? 0 : REPORTED;
}

static bool is_time_to_cut(const PartWriter *writer)
{
    const PartFacts *facts = &writer->facts;
    const int64_t number = part_facts_next_frame(facts);
    if (facts->place.count || facts->place.until < INT64_MAX || !facts->frames)
        return false;
    return number % LONGEST_PART == 0 || (number >= SHORTEST_PART && LONGEST_PART % number == 0) ||
           clock_seconds() - writer->start_time > MOST_SECONDS;
}

static int cut_before(PartWriter *writer, int64_t pts)
{
    PartFacts *facts = &writer->facts;
    facts->place.until = pts;
    int ret;
    if ((ret = end_part(writer)) < 0 || (ret = encoder_restart(&writer->encoder)) < 0)
        return ret;
    facts->place = (PartPlace){facts->place.index + 1, 0, pts, INT64_MAX};
    facts->first_frame = part_facts_next_frame(facts);
    return begin_part(writer);
}

int part_writer_add(PartWriter *writer, AVFrame *frame, const GrainRun *grain)
{
    int ret = is_time_to_cut(writer) ? cut_before(writer, frame->pts) : 0;
    if (ret < 0)
        return ret;
    if (grain->starts_scene)
        write_grain(writer);
    grain_run_extend(&writer->grain, grain);

    /* Only joining knows the container for sure, so the times stay the input's. */
    Pacing *pacing = &writer->pacing;
    TimeSpan span = {frame->pts, *compat_frame_duration(frame)};
    if ((ret = encoder_prepare(&writer->encoder, frame, &(PacketSink){write_packet, writer})) >= 0)
        ret = pacing_add(pacing, span);
    const bool repeats = pacing->end - pacing->next > 1;
    for (TimeSpan slot; ret >= 0 && pacing_next(pacing, &slot);) {
        if (repeats) {
            span.start = pacing_input_time(pacing, slot.start);
            span.duration = pacing_input_time(pacing, slot.start + 1) - span.start;
        }
        part_file_write_frame(&writer->file, span);
        ret = encode(writer, frame, pacing->copies > 1);
    }
    return ret;
}

int part_writer_finish(PartWriter *writer)
{
    part_writer_note_damage(writer);
    return end_part(writer);
}
