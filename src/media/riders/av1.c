/* In AV1, riders are the units of the type for metadata. */
#include "src/media/riders/obu.h"
#include "src/media/riders/syntax.h"

enum {
    METADATA_T35 = 4,
    METADATA_TIMECODE = 5,
    TRAILING_BITS = 0x80,
};

static void extract(Riders *riders, Bytes packet, Bytes extradata)
{
    (void)extradata;
    for (Obu obu; obu_next(&packet, &obu);) {
        const uint64_t type = obu.type == OBU_METADATA ? bytes_be(obu.payload, 0, 1) : 0;
        Bytes body = bytes_from(obu.payload, 1);
        while (body.size && !body.data[body.size - 1])
            body.size--;
        if (type == METADATA_T35 && body.size > 1)
            records_add_t35(riders, bytes_at(body, 0, body.size - 1));
        else if (type == METADATA_TIMECODE)
            records_add(riders, RIDER_TIMECODE, FORM_OWN, body);
    }
}

static void put_metadata(Buffer *out, const Record *record)
{
    const bool t35 = record->form == FORM_T35;
    buffer_put_be(out, 1, OBU_METADATA << 3 | OBU_HAS_SIZE);
    obu_put_size(out, 1 + record->bytes.size + t35);
    buffer_put_be(out, 1, t35 ? METADATA_T35 : METADATA_TIMECODE);
    buffer_put(out, record->bytes);
    if (t35)
        buffer_put_be(out, 1, TRAILING_BITS);
}

/* A packet may hold hidden frames too. The one that is shown comes last. */
static void insert(Buffer *out, Bytes packet, Records records)
{
    size_t shown = 0;
    Obu obu;
    for (Bytes rest = packet, before = rest; obu_next(&rest, &obu); before = rest)
        if (obu.type == OBU_FRAME || obu.type == OBU_FRAME_HEADER)
            shown = packet.size - before.size;

    buffer_put(out, bytes_take(&packet, shown));
    for (Record record; records_next(&records, &record);)
        if (record.form != FORM_CLOCK)
            put_metadata(out, &record);
    buffer_put(out, packet);
}

const RiderSyntax riders_av1 = {
    AV_CODEC_ID_AV1, false, RIDERS_OF_T35, RIDER_DOLBY_VISION | RIDER_TIMECODE, extract, insert};
