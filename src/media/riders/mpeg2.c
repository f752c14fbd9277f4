/* MPEG-2 video, whose user data is what later codecs have after ATSC's T.35 code. */
#include "src/media/riders/syntax.h"

#define USER_DATA BYTES("\0\0\1\xb2")
#define ATSC      BYTES("\xb5\0\x31")

static void extract(Riders *riders, Bytes packet, Bytes extradata)
{
    (void)extradata;
    Buffer payload;
    buffer_open(&payload);
    while (bytes_take(&packet, bytes_find(packet, USER_DATA) + USER_DATA.size), packet.size) {
        const Bytes data = bytes_take(&packet, bytes_find(packet, BYTES("\0\0\1")));
        if (!bytes_start_with(data, BYTES("DTG1")) && !bytes_start_with(data, BYTES("GA94\6")))
            continue;
        av_bprint_clear(&payload);
        buffer_put(&payload, ATSC);
        buffer_put(&payload, data);
        records_add_t35(riders, buffer_bytes(&payload));
    }
    buffer_close(&payload);
}

static void insert(Buffer *out, Bytes packet, Records records)
{
    const size_t first_slice = bytes_find(packet, BYTES("\0\0\1\1"));
    buffer_put(out, bytes_take(&packet, first_slice));
    for (Record record; records_next(&records, &record);) {
        /* Nothing escapes a start code here, so data that holds one would break the picture. */
        if (bytes_contain(record.bytes, BYTES("\0\0\1")))
            continue;
        buffer_put(out, USER_DATA);
        buffer_put(out, bytes_from(record.bytes, ATSC.size));
    }
    buffer_put(out, packet);
}

const RiderSyntax riders_mpeg2 = {
    AV_CODEC_ID_MPEG2VIDEO, false, RIDER_CAPTIONS | RIDER_ACTIVE_FORMAT, 0, extract, insert};
