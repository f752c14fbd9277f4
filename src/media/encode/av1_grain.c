#include "src/media/encode/av1_grain.h"

#include "src/media/common/packets.h"
#include "src/media/common/report.h"
#include "src/media/riders/obu.h"

enum {
    REMEMBERED_FRAMES = 48, /* so that the grain follows a slow change within a scene */
    MOST_GRAIN_BYTES = 160,
    CONFIGURATION_MARKER = 0x80, /* starts four bytes that some encoders put before their headers */
};

void av1_grain_close(Av1Grain *grain)
{
    av_fifo_freep2(&grain->models);
}

void av1_grain_learn(Av1Grain *grain, const GrainRun *frame)
{
    if (frame->starts_scene)
        grain->recent.frames = 0;
    if (grain->recent.frames == REMEMBERED_FRAMES) {
        grain->recent.frames /= 2;
        grain_sums_halve(&grain->recent.sums);
    }
    grain_run_extend(&grain->recent, frame);
    grain->model = grain_fit(&grain->recent.sums);
}

static int explain(const Av1Grain *grain, const char *file, int error)
{
    if (error >= 0 || error == AVERROR(ENOMEM))
        return error;
    if (grain->stream.sequence.film_grain)
        return report_error(
            file, "the encoder adds film grain of its own; leave out that --codec-option");
    return report_error(file, "cannot add grain to this encoder's AV1; try --codec libsvtav1 or "
                              "libaom-av1, without --codec-option");
}

/* Reads the sequence headers among these units, and turns their grain on. */
static int announce_grain(Av1Grain *grain, uint8_t *data, size_t size)
{
    Bytes rest = {data, size};
    if (size && data[0] & CONFIGURATION_MARKER)
        bytes_take(&rest, 4);
    for (Obu obu; obu_next(&rest, &obu);) {
        if (obu.type != OBU_SEQUENCE_HEADER)
            continue;
        const int ret = av1_read_sequence(&grain->stream, obu.payload);
        if (ret < 0 || grain->stream.sequence.film_grain)
            return ret < 0 ? ret : AVERROR(EEXIST);
        bits_put(&(Bits){data + (obu.payload.data - data), grain->stream.sequence.grain_bit}, 1, 1);
    }
    return 0;
}

int av1_grain_start(Av1Grain *grain, AVCodecContext *encoder, const char *file)
{
    av1_grain_close(grain);
    grain->stream = (Av1Stream){0};
    if (!(grain->models = av_fifo_alloc2(256, sizeof(GrainModel), AV_FIFO_FLAG_AUTO_GROW)))
        return AVERROR(ENOMEM);
    return explain(grain, file, announce_grain(grain, encoder->extradata, encoder->extradata_size));
}

int av1_grain_add_frame(Av1Grain *grain, int64_t number)
{
    if (!av_fifo_can_read(grain->models))
        grain->oldest = number;
    return av_fifo_write(grain->models, &grain->model, 1);
}

static void put_points(Bits *bits, const GrainPlane *plane)
{
    bits_put(bits, 4, plane->point_count);
    for (int i = 0; i < plane->point_count; i++)
        bits_put(bits, 16, plane->points[i].level << 8 | plane->points[i].scaling);
}

/* The same parameters as in a table. Every plane has points, unless there are none at all. */
static void put_grain(Bits *bits, const GrainModel *model, const Av1Sequence *sequence,
                      const Av1Frame *frame, int64_t number)
{
    const int planes = sequence->mono                                                 ? 1
                       : model->planes[1].point_count && model->planes[2].point_count ? 3
                                                                                      : 1;
    bits_put(bits, 1, model->planes->point_count > 0);
    if (!model->planes->point_count)
        return;
    bits_put(bits, 16, (unsigned)((uint64_t)number * 40503 % UINT16_MAX) + 1); /* any seed but 0 */
    bits_put(bits, frame->inter, 1);                                           /* update_grain */
    put_points(bits, model->planes);
    bits_put(bits, !sequence->mono, 0); /* chroma_scaling_from_luma */
    for (int p = 1; !sequence->mono && p < GRAIN_PLANES; p++)
        put_points(bits, p < planes ? &model->planes[p] : &(GrainPlane){0});
    bits_put(bits, 2, model->scaling_shift - 8);
    bits_put(bits, 2, GRAIN_LAG);
    for (int p = 0; p < planes; p++)
        for (int i = 0; i < GRAIN_TAPS + (p > 0); i++)
            bits_put(bits, 8, 128 + (i < GRAIN_TAPS ? model->planes[p].taps[i] : 0));
    bits_put(bits, 2, model->ar_shift - 6);
    bits_put(bits, 2, model->grain_scale_shift);
    for (int p = 1; p < planes; p++)
        bits_put(bits, 25, 128 << 17 | 192 << 9 | 256); /* its strength goes by luma alone */
    bits_put(bits, 2, 2);                               /* blocks overlap, and nothing is clipped */
}

/* A hidden frame gets the grain of the time at which it will be shown. */
static int64_t number_of(Av1Grain *grain, const Av1Frame *frame, int64_t packets_own)
{
    if (frame->shown) {
        grain->shown_hint = frame->order_hint;
        return grain->shown_number = packets_own;
    }
    const int period = 1 << grain->stream.sequence.order_hint_bits;
    return FFMAX(grain->shown_number + ((frame->order_hint - grain->shown_hint) & (period - 1)),
                 packets_own);
}

/* The header ends in a one if it stands alone, and then in zeros up to a whole byte. */
static int put_frame(Buffer *out, const Av1Grain *grain, const Obu *obu, const Av1Frame *frame,
                     int64_t number)
{
    const bool alone = obu->type == OBU_FRAME_HEADER;
    const int whole = frame->bits / 8, spare = frame->bits % 8;
    const unsigned last = (unsigned)bytes_be(obu->payload, whole, 1);
    if ((spare || alone) && (last << spare & 0xff) != (alone ? 0x80 : 0))
        return AVERROR_INVALIDDATA;
    GrainModel model;
    const int64_t newest = (int64_t)av_fifo_can_read(grain->models) - 1;
    const int ret = av_fifo_peek(grain->models, &model, 1,
                                 av_clip64(number - grain->oldest, 0, FFMAX(newest, 0)));
    if (ret < 0)
        return ret;

    uint8_t ending[MOST_GRAIN_BYTES] = {0};
    Bits bits = {ending, 0};
    bits_put(&bits, spare, last >> (8 - spare));
    put_grain(&bits, &model, &grain->stream.sequence, frame, number);
    bits_put(&bits, alone, 1);
    const Bytes added = {ending, (bits.count + 7) / 8};
    const Bytes tiles = alone ? (Bytes){0} : bytes_from(obu->payload, whole + (spare > 0));
    buffer_put_be(out, 1, obu->header.data[0] | OBU_HAS_SIZE);
    buffer_put(out, bytes_from(obu->header, 1));
    obu_put_size(out, whole + added.size + tiles.size);
    buffer_put(out, bytes_at(obu->payload, 0, whole));
    buffer_put(out, added);
    buffer_put(out, tiles);
    return 0;
}

static int put_units(Buffer *out, Av1Grain *grain, const AVPacket *packet)
{
    int ret = 0;
    Obu obu;
    for (Bytes rest = {packet->data, packet->size}, before = rest;
         ret >= 0 && obu_next(&rest, &obu); before = rest) {
        Av1Frame frame = {0};
        if ((obu.type == OBU_FRAME || obu.type == OBU_FRAME_HEADER) &&
            (ret = av1_read_frame(&grain->stream, &frame, obu.payload)) < 0)
            break;
        const int64_t number = number_of(grain, &frame, packet->pts);
        if (frame.takes_grain)
            ret = put_frame(out, grain, &obu, &frame, number);
        else if (obu.type != OBU_REDUNDANT_FRAME_HEADER)
            buffer_put(out, bytes_at(before, 0, before.size - rest.size));
    }
    return ret;
}

int av1_grain_insert(Av1Grain *grain, AVPacket *packet, const char *file)
{
    size_t size = 0;
    uint8_t *headers = av_packet_get_side_data(packet, AV_PKT_DATA_NEW_EXTRADATA, &size);
    Buffer out;
    buffer_open(&out);
    int ret;
    if ((ret = av_packet_make_writable(packet)) >= 0 &&
        (ret = announce_grain(grain, headers, size)) >= 0 &&
        (ret = announce_grain(grain, packet->data, packet->size)) >= 0 &&
        (ret = put_units(&out, grain, packet)) >= 0)
        ret = packet_replace_data(packet, &out);
    buffer_close(&out);
    for (; grain->oldest < packet->pts && av_fifo_can_read(grain->models) > 1; grain->oldest++)
        av_fifo_drain2(grain->models, 1);
    return explain(grain, file, ret);
}
