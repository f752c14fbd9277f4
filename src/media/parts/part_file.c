#include "src/media/parts/part_file.h"

#include <fcntl.h>
#include <string.h>

#include <libavutil/intreadwrite.h>
#include <libavutil/murmur3.h>

#include "src/media/common/file_io.h"

enum {
    CHECKSUM_SIZE = 16,
    FRAME_SIZE = 16,
    PACKET_HEAD_SIZE = 9,
    GRAIN_NUMBERS = 406,
};

_Static_assert(sizeof(GrainRun) == GRAIN_NUMBERS * sizeof(int64_t), "stored parts have this form");

static const uint8_t magic[12] = "AVDENOISPART";

/* libav's own numbers for these may change. */
static const struct {
    int tag;
    enum AVPacketSideDataType type;
} side_records[] = {
    {MKTAG('X', 'T', 'R', 'A'), AV_PKT_DATA_NEW_EXTRADATA},
    {MKTAG('P', 'L', 'T', 'E'), AV_PKT_DATA_PALETTE},
    {MKTAG('B', 'A', 'D', 'D'), AV_PKT_DATA_MATROSKA_BLOCKADDITIONAL},
};

static int start_checksum(PartFile *part)
{
    if (!(part->checksum = av_murmur3_alloc()))
        return AVERROR(ENOMEM);
    av_murmur3_init_seeded(part->checksum, 0);
    return 0;
}

void part_file_close(PartFile *part)
{
    av_freep(&part->checksum);
    file_io_free(&part->io);
}

static void put(PartFile *part, const uint8_t *data, size_t size)
{
    if (!size)
        return;
    av_murmur3_update(part->checksum, data, size);
    avio_write(part->io, data, (int)size);
}

static void put_number(PartFile *part, uint32_t value)
{
    uint8_t bytes[4];
    AV_WL32(bytes, value);
    put(part, bytes, sizeof(bytes));
}

int part_file_start_writing(PartFile *part)
{
    const int ret =
        (part->io = file_io_writer(&part->file)) ? start_checksum(part) : AVERROR(ENOMEM);
    if (ret < 0)
        return ret;
    put(part, magic, sizeof(magic));
    put_number(part, PART_VERSION);
    return 0;
}

static void put_head(PartFile *part, int tag, size_t size)
{
    put_number(part, tag);
    put_number(part, size);
}

void part_file_write(PartFile *part, PartRecord tag, const uint8_t *data, size_t size)
{
    put_head(part, tag, size);
    put(part, data, size);
}

void part_file_write_frame(PartFile *part, TimeSpan span)
{
    uint8_t bytes[FRAME_SIZE];
    AV_WL64(bytes, span.start);
    AV_WL64(bytes + 8, span.duration);
    part_file_write(part, PART_FRAME, bytes, sizeof(bytes));
}

TimeSpan part_file_frame(const AVPacket *record)
{
    return (TimeSpan){(int64_t)AV_RL64(record->data), (int64_t)AV_RL64(record->data + 8)};
}

void part_file_write_packet(PartFile *part, const AVPacket *packet)
{
    for (size_t i = 0; i < FF_ARRAY_ELEMS(side_records); i++) {
        size_t size;
        const uint8_t *data = av_packet_get_side_data(packet, side_records[i].type, &size);
        if (data) {
            put_head(part, side_records[i].tag, size);
            put(part, data, size);
        }
    }
    uint8_t head[PACKET_HEAD_SIZE];
    AV_WL64(head, packet->pts);
    head[8] = (packet->flags & AV_PKT_FLAG_KEY) != 0;
    put_head(part, PART_PACKET, sizeof(head) + packet->size);
    put(part, head, sizeof(head));
    put(part, packet->data, packet->size);
}

typedef union GrainNumbers {
    GrainRun run;
    int64_t numbers[GRAIN_NUMBERS];
} GrainNumbers;

void part_file_write_grain(PartFile *part, const GrainRun *run)
{
    const GrainNumbers grain = {*run};
    uint8_t bytes[sizeof(grain)];
    for (size_t i = 0; i < GRAIN_NUMBERS; i++)
        AV_WL64(bytes + 8 * i, grain.numbers[i]);
    part_file_write(part, PART_GRAIN, bytes, sizeof(bytes));
}

GrainRun part_file_grain(const AVPacket *record)
{
    GrainNumbers grain;
    for (size_t i = 0; i < GRAIN_NUMBERS; i++)
        grain.numbers[i] = (int64_t)AV_RL64(record->data + 8 * i);
    return grain.run;
}

int part_file_finish(PartFile *part)
{
    uint8_t checksum[CHECKSUM_SIZE];
    put_head(part, PART_END, sizeof(checksum));
    av_murmur3_final(part->checksum, checksum);
    avio_write(part->io, checksum, sizeof(checksum));
    avio_flush(part->io);
    return file_io_check_write(part->io, part->file.name, 0);
}

static int get(PartFile *part, uint8_t *data, int size)
{
    if (size && avio_read(part->io, data, size) != size)
        return part->io->error ? part->io->error : PART_DAMAGED;
    if (size && part->checksum)
        av_murmur3_update(part->checksum, data, size);
    return 0;
}

int part_file_start_reading(PartFile *part, bool verify)
{
    if (!(part->io = file_io_reader(&part->file)))
        return AVERROR(ENOMEM);
    part->io->direct = !verify;
    if (!verify) /* only a hint */
        (void)posix_fadvise(part->file.fd, 0, 0, POSIX_FADV_RANDOM);
    uint8_t head[sizeof(magic) + 4];
    int ret;
    if ((verify && (ret = start_checksum(part)) < 0) || (ret = get(part, head, sizeof(head))) < 0)
        return ret;
    part->version = AV_RL32(head + sizeof(magic));
    if (memcmp(head, magic, sizeof(magic)) != 0 || !part->version)
        return PART_DAMAGED;
    return part->version > PART_VERSION ? PART_TOO_NEW : 0;
}

static int read_end(PartFile *part)
{
    uint8_t expected[CHECKSUM_SIZE], found[CHECKSUM_SIZE];
    if (!part->checksum)
        return AVERROR_EOF;
    av_murmur3_final(part->checksum, expected);
    const int ret = get(part, found, sizeof(found));
    if (ret < 0)
        return ret;
    return memcmp(expected, found, sizeof(found)) || avio_tell(part->io) != avio_size(part->io)
               ? PART_DAMAGED
               : AVERROR_EOF;
}

static int read_data(PartFile *part, AVPacket *record, int size)
{
    const int ret = av_grow_packet(record, size);
    return ret < 0 ? ret : get(part, record->data, size);
}

static int read_packet(PartFile *part, AVPacket *packet, int size)
{
    uint8_t head[PACKET_HEAD_SIZE];
    const int ret = size < PACKET_HEAD_SIZE ? PART_DAMAGED : get(part, head, sizeof(head));
    if (ret < 0)
        return ret;
    packet->pts = (int64_t)AV_RL64(head);
    packet->flags = head[8] ? AV_PKT_FLAG_KEY : 0;
    size -= PACKET_HEAD_SIZE;
    if (!part->checksum && part->has_read_packet)
        return (int)FFMIN(avio_skip(part->io, size), 0);
    part->has_read_packet = size > 0;
    return read_data(part, packet, size);
}

/* Returns whether the record was side data, or an error. */
static int read_side_data(PartFile *part, AVPacket *packet, uint32_t tag, int size)
{
    for (size_t i = 0; i < FF_ARRAY_ELEMS(side_records); i++) {
        if (tag != (uint32_t)side_records[i].tag)
            continue;
        uint8_t *data = av_packet_new_side_data(packet, side_records[i].type, size);
        const int ret = data ? get(part, data, size) : AVERROR(ENOMEM);
        return ret < 0 ? ret : true;
    }
    return false;
}

static bool is_well_formed(uint32_t tag, size_t size)
{
    return tag == PART_FRAME   ? size == FRAME_SIZE
           : tag == PART_GRAIN ? size == sizeof(GrainRun)
                               : tag == PART_EXTRADATA || tag == PART_PRINTS || tag == PART_FACTS;
}

int part_file_read(PartFile *part, AVPacket *record)
{
    av_packet_unref(record);
    uint32_t tag;
    int ret, size;
    do {
        uint8_t head[8];
        if ((ret = get(part, head, sizeof(head))) < 0)
            return ret;
        const int64_t left = avio_size(part->io) - avio_tell(part->io);
        if (AV_RL32(head + 4) > FFMIN(left, INT_MAX - AV_INPUT_BUFFER_PADDING_SIZE))
            return PART_DAMAGED;
        tag = AV_RL32(head);
        size = (int)AV_RL32(head + 4);
    } while ((ret = read_side_data(part, record, tag, size)) > 0);

    if (ret < 0)
        return ret;
    if (tag == PART_END)
        return read_end(part);
    ret = tag == PART_PACKET          ? read_packet(part, record, size)
          : is_well_formed(tag, size) ? read_data(part, record, size)
                                      : PART_DAMAGED;
    return ret < 0 ? ret : (int)tag;
}
