/* WebP files: the chunks for a colour profile, Exif and XMP, which an extended header announces. */
#include "src/media/riders/syntax.h"

enum {
    RIFF_HEAD = 12,
    CHUNK_HEAD = 8,
    EXTENDED_SIZE = 10,
    HAS_PROFILE = 0x20,
    HAS_ALPHA = 0x10,
    HAS_EXIF = 0x08,
    HAS_XMP = 0x04,
};

static bool next_chunk(Bytes *rest, Bytes *chunk)
{
    const uint64_t size = CHUNK_HEAD + bytes_le(*rest, 4, 4);
    *chunk = bytes_take(rest, size);
    bytes_take(rest, size % 2);
    return chunk->size == size;
}

static unsigned flag_of(Bytes chunk)
{
    return bytes_start_with(chunk, BYTES("ICCP"))   ? HAS_PROFILE
           : bytes_start_with(chunk, BYTES("EXIF")) ? HAS_EXIF
           : bytes_start_with(chunk, BYTES("XMP ")) ? HAS_XMP
                                                    : 0;
}

static void extract(Riders *riders, Bytes file, Bytes extradata)
{
    (void)extradata;
    for (Bytes rest = bytes_from(file, RIFF_HEAD), chunk; next_chunk(&rest, &chunk);) {
        const unsigned flag = flag_of(chunk);
        if (flag)
            records_add(riders,
                        flag == HAS_EXIF  ? RIDER_EXIF
                        : flag == HAS_XMP ? RIDER_XMP
                                          : RIDER_IMAGE_LABELS,
                        FORM_OWN, chunk);
        if (flag == HAS_EXIF)
            riders->orientation = tiff_orientation(bytes_from(chunk, CHUNK_HEAD));
    }
}

/* From the first chunk, whichever of the three kinds that is. */
static void put_extended_header(Buffer *out, Bytes first, unsigned flags)
{
    const Bytes body = bytes_from(first, CHUNK_HEAD);
    uint64_t width = (bytes_le(body, 6, 2) & 0x3fff) - 1;
    uint64_t height = (bytes_le(body, 8, 2) & 0x3fff) - 1;
    if (bytes_start_with(first, BYTES("VP8L"))) {
        const uint64_t fields = bytes_le(body, 1, 4);
        width = fields & 0x3fff;
        height = fields >> 14 & 0x3fff;
        flags |= fields >> 28 & 1 ? HAS_ALPHA : 0;
    } else if (bytes_start_with(first, BYTES("VP8X"))) {
        width = bytes_le(body, 4, 3);
        height = bytes_le(body, 7, 3);
        flags |= bytes_le(body, 0, 1) & HAS_ALPHA;
    }
    buffer_put(out, BYTES("VP8X"));
    buffer_put_le(out, 4, EXTENDED_SIZE);
    buffer_put_le(out, 4, flags);
    buffer_put_le(out, 3, width);
    buffer_put_le(out, 3, height);
}

static void put_chunk(Buffer *out, Bytes chunk)
{
    buffer_put(out, chunk);
    av_bprint_chars(out, 0, chunk.size % 2);
}

static void put_labels(Buffer *out, Records records, unsigned flags)
{
    for (Record record; records_next(&records, &record);)
        if (flag_of(record.bytes) & flags)
            put_chunk(out, record.bytes);
}

static void insert(Buffer *out, Bytes file, Records records)
{
    unsigned flags = 0;
    Records all = records;
    for (Record record; records_next(&all, &record);)
        flags |= flag_of(record.bytes);

    buffer_put(out, bytes_take(&file, RIFF_HEAD));
    put_extended_header(out, file, flags);
    put_labels(out, records, HAS_PROFILE);
    for (Bytes chunk; next_chunk(&file, &chunk);)
        if (!flag_of(chunk) && !bytes_start_with(chunk, BYTES("VP8X")))
            put_chunk(out, chunk);
    put_labels(out, records, HAS_EXIF | HAS_XMP);
    buffer_set_number(out, 4, 4, out->len - CHUNK_HEAD, false);
}

const RiderSyntax riders_webp = {AV_CODEC_ID_WEBP, true, 0, RIDERS_OF_IMAGES, extract, insert};
