/* H.264 and HEVC, whose packets are runs of NAL units. Most riders are messages in an SEI unit. */
#include <libavutil/crc.h>

#include "src/media/riders/syntax.h"

enum {
    SEI_PICTURE_TIMING = 1,
    SEI_UNREGISTERED = 5,
    SEI_FRAME_PACKING = 45,
    SEI_TIME_CODE = 136,
    SEI_ALTERNATIVE_TRANSFER = 147,
    SEI_AMBIENT_LIGHT = 148,
    UUID_SIZE = 16,
};

typedef enum UnitRole {
    UNIT_OTHER,
    UNIT_SLICE,
    UNIT_SEI,
    UNIT_PARAMETERS, /* of the sequence */
    UNIT_RPU,        /* Dolby Vision's data for the frame */
    UNIT_ENHANCEMENT,
    UNIT_SECOND_VIEW,
} UnitRole;

typedef struct Units {
    Bytes rest;
    int length_size; /* 0 where start codes part them */
} Units;

#define START_CODE BYTES("\0\0\1")

static Units units_of(Bytes packet, Bytes extradata, bool hevc)
{
    const size_t at = hevc ? 21 : 4;
    const bool has_lengths = extradata.size > at && bytes_be(extradata, 0, 3) > 1;
    return (Units){packet, has_lengths ? (int)(bytes_be(extradata, at, 1) & 3) + 1 : 0};
}

static bool next_unit(Units *units, Bytes *unit)
{
    Bytes *rest = &units->rest;
    if (units->length_size) {
        const Bytes length = bytes_take(rest, units->length_size);
        *unit = bytes_take(rest, bytes_be(length, 0, units->length_size));
        return length.size;
    }
    bytes_take(rest, bytes_find(*rest, START_CODE) + START_CODE.size);
    const bool found = rest->size;
    *unit = bytes_take(rest, bytes_find(*rest, START_CODE));
    while (unit->size && !unit->data[unit->size - 1])
        unit->size--;
    return found;
}

static UnitRole role_of(Bytes unit, bool hevc)
{
    const unsigned header = bytes_be(unit, 0, 2);
    const unsigned type = hevc ? header >> 9 & 63 : header >> 8 & 31;
    if (unit.size < 2)
        return UNIT_OTHER;
    /* Dolby's units start with the same bytes in both codecs. */
    if (header >> 9 == 62 || header >> 9 == 63)
        return header >> 9 == 62 ? UNIT_RPU : UNIT_ENHANCEMENT;
    if (hevc && header >> 3 & 63)
        return type < 32 ? UNIT_SECOND_VIEW : UNIT_OTHER;
    if (hevc)
        return type < 32 ? UNIT_SLICE : type == 33 ? UNIT_PARAMETERS : type == 39 ? UNIT_SEI : 0;
    if (type == 20 && !(header & 0x80)) /* with that bit it is a scalable layer */
        return UNIT_SECOND_VIEW;
    return type == 1 || type == 5 ? UNIT_SLICE
           : type == 7            ? UNIT_PARAMETERS
           : type == 6            ? UNIT_SEI
                                  : UNIT_OTHER;
}

static void unescape(Buffer *out, Bytes escaped)
{
    while (escaped.size) {
        buffer_put(out, bytes_take(&escaped, bytes_find(escaped, BYTES("\0\0\3")) + 2));
        bytes_take(&escaped, 1);
    }
}

static size_t take_sei_number(Bytes *rest)
{
    size_t number = 0, byte;
    do
        number += byte = bytes_be(bytes_take(rest, 1), 0, 1);
    while (byte == UINT8_MAX);
    return number;
}

/* Encoders sign their work, and list their settings. The last is Apple's. */
static bool describes_encoding(Bytes message)
{
    const Bytes text = bytes_from(message, UUID_SIZE);
    return bytes_start_with(text, BYTES("x264")) || bytes_start_with(text, BYTES("x265")) ||
           bytes_start_with(text, BYTES("Lavc")) || bytes_start_with(message, BYTES("GVJ\xdc"));
}

static void extract_messages(Riders *riders, Bytes rest, bool hevc)
{
    while (rest.size > 1) {
        const size_t type = take_sei_number(&rest), size = take_sei_number(&rest);
        const Bytes message = bytes_take(&rest, size);
        if (message.size < size || !size)
            continue;
        if (type == FORM_T35)
            records_add_t35(riders, message);
        else if (hevc && type == SEI_TIME_CODE)
            records_add(riders, RIDER_TIMECODE, SEI_TIME_CODE, message);
        else if (type == SEI_ALTERNATIVE_TRANSFER || type == SEI_AMBIENT_LIGHT ||
                 (type == SEI_UNREGISTERED && !describes_encoding(message)) ||
                 (type == SEI_FRAME_PACKING && hevc)) /* libav gives it to x264 by itself */
            records_add(riders, RIDER_MESSAGES, (int)type, message);
    }
}

static void extract(Riders *riders, Bytes packet, Bytes extradata)
{
    const bool hevc = riders->codec == AV_CODEC_ID_HEVC;
    Units units = units_of(packet, extradata, hevc);
    Buffer plain;
    buffer_open(&plain);
    for (Bytes unit; next_unit(&units, &unit);) {
        const UnitRole role = role_of(unit, hevc);
        if (role == UNIT_SEI) {
            av_bprint_clear(&plain);
            unescape(&plain, bytes_from(unit, 1 + hevc));
            extract_messages(riders, buffer_bytes(&plain), hevc);
        } else if (role == UNIT_RPU) {
            records_add(riders, RIDER_DOLBY_VISION, FORM_OWN, unit);
        } else if (role == UNIT_ENHANCEMENT || role == UNIT_SECOND_VIEW) {
            riders->kinds |= role == UNIT_ENHANCEMENT ? RIDER_ENHANCEMENT : RIDER_SECOND_VIEW;
        }
    }
    buffer_close(&plain);
}

bool riders_find_new_parameters(const AVCodecParameters *video, const AVPacket *packet,
                                uint32_t *last)
{
    const bool hevc = video->codec_id == AV_CODEC_ID_HEVC;
    Units units = units_of((Bytes){packet->data, packet->size},
                           (Bytes){video->extradata, video->extradata_size}, hevc);
    const uint32_t before = *last;
    for (Bytes unit; next_unit(&units, &unit) && role_of(unit, hevc) != UNIT_SLICE;)
        if (role_of(unit, hevc) == UNIT_PARAMETERS)
            *last = av_crc(av_crc_get_table(AV_CRC_32_IEEE), 1, unit.data, unit.size);
    return *last != before;
}

static void put_escaped(Buffer *out, int *zeros, unsigned byte)
{
    if (*zeros >= 2 && byte <= 3) {
        buffer_put_be(out, 1, 3);
        *zeros = 0;
    }
    buffer_put_be(out, 1, byte);
    *zeros = byte ? 0 : *zeros + 1;
}

static void put_message(Buffer *out, Bytes header, int type, Bytes message)
{
    int zeros = 0;
    buffer_put_be(out, 4, 1);
    buffer_put(out, header);
    put_escaped(out, &zeros, type);
    for (size_t i = 0; i < message.size / UINT8_MAX; i++)
        put_escaped(out, &zeros, UINT8_MAX);
    put_escaped(out, &zeros, message.size % UINT8_MAX);
    for (size_t i = 0; i < message.size; i++)
        put_escaped(out, &zeros, message.data[i]);
    put_escaped(out, &zeros, 0x80);
}

/* `structure` is H.264's pic_struct, which says how many clocks there are. We fill in the first. */
static void put_clock(Buffer *out, Bytes header, Bytes clock, unsigned structure)
{
    static const int clocks[16] = {1, 1, 1, 2, 2, 3, 3, 2, 3, 1, 1, 1, 1, 1, 1, 1};
    const bool hevc = header.size == 2, drops = bytes_be(clock, 4, 1);
    uint8_t room[12] = {0};
    Bits bits = {room, 0};
    bits_put(&bits, hevc ? 2 : 4, hevc ? 1 : structure);
    bits_put(&bits, 1, 1);
    bits_put(&bits, hevc ? 1 : 3, hevc ? 0 : 2 << 1 | 1); /* scanning unknown; whole frames */
    bits_put(&bits, 5, drops ? 4 : 0);
    bits_put(&bits, 3, 1 << 2 | drops); /* all of the time follows */
    bits_put(&bits, 8 + hevc, bytes_be(clock, 3, 1));
    bits_put(&bits, 6, bytes_be(clock, 2, 1));
    bits_put(&bits, 6, bytes_be(clock, 1, 1));
    bits_put(&bits, 5, bytes_be(clock, 0, 1));
    bits_put(&bits, hevc ? 5 : 24 + clocks[structure] - 1, 0); /* no offset, and no more clocks */
    if (bits.count % 8)
        bits_put(&bits, 1, 1);
    put_message(out, header, hevc ? SEI_TIME_CODE : SEI_PICTURE_TIMING,
                (Bytes){bits.data, (bits.count + 7) / 8});
}

/* x264 has written a picture timing without a clock, in a unit of its own. */
static bool replace_timing(Buffer *out, Bytes unit, Records records)
{
    if (unit.size != 5 || !bytes_start_with(unit, BYTES("\6\1\1")))
        return false;
    for (Record record; records_next(&records, &record);) {
        if (record.form == FORM_CLOCK) {
            put_clock(out, BYTES("\6"), record.bytes, unit.data[3] >> 4);
            return true;
        }
    }
    return false;
}

static void put_messages(Buffer *out, Bytes slice, Records records, bool hevc)
{
    const uint8_t hevc_header[] = {39 << 1, slice.data[1] & 7}; /* in the slice's temporal layer */
    const Bytes header = hevc ? (Bytes){hevc_header, 2} : BYTES("\6");
    for (Record record; records_next(&records, &record);) {
        if (record.form == FORM_CLOCK && hevc && records.source != AV_CODEC_ID_HEVC)
            put_clock(out, header, record.bytes, 0);
        else if (record.form < FORM_CLOCK &&
                 (hevc || (record.form != SEI_TIME_CODE && record.form != SEI_FRAME_PACKING)))
            put_message(out, header, record.form, record.bytes);
    }
}

/* Encoders give start codes. Messages come before the first slice, and Dolby's unit comes last. */
static void insert(Buffer *out, Bytes packet, Records records, bool hevc)
{
    Units units = {packet, 0};
    bool before_slices = true;
    for (Bytes unit; next_unit(&units, &unit);) {
        if (before_slices && role_of(unit, hevc) == UNIT_SLICE) {
            put_messages(out, unit, records, hevc);
            before_slices = false;
        }
        if (hevc || !replace_timing(out, unit, records)) {
            buffer_put_be(out, 4, 1);
            buffer_put(out, unit);
        }
    }
    records.kinds &= RIDER_DOLBY_VISION;
    for (Record record; records_next(&records, &record);) {
        if (record.form == FORM_OWN) {
            buffer_put_be(out, 4, 1);
            buffer_put(out, record.bytes);
        }
    }
}

static void insert_h264(Buffer *out, Bytes packet, Records records)
{
    insert(out, packet, records, false);
}

static void insert_hevc(Buffer *out, Bytes packet, Records records)
{
    insert(out, packet, records, true);
}

#define FROM_ANY (RIDERS_OF_T35 | RIDER_TIMECODE | RIDER_MESSAGES)

const RiderSyntax riders_h264 = {AV_CODEC_ID_H264,   false,   FROM_ANY,
                                 RIDER_DOLBY_VISION, extract, insert_h264};
const RiderSyntax riders_hevc = {AV_CODEC_ID_HEVC,   false,   FROM_ANY,
                                 RIDER_DOLBY_VISION, extract, insert_hevc};
