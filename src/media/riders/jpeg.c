/* JPEG files: the application segments before the picture, and whatever follows its end. */
#include "src/media/riders/syntax.h"

enum {
    START_OF_IMAGE = 0xd8,
    END_OF_IMAGE = 0xd9,
    START_OF_SCAN = 0xda,
    FIRST_APPLICATION = 0xe0,
    LAST_APPLICATION = 0xef,
    SIGNATURE = 0xeb,
    ADOBE_COLOURS = 0xee,
    COMMENT = 0xfe,
    SEGMENT_HEAD = 4,
    /* The index of a file with several pictures, in the Multi-Picture Format. */
    INDEX_START = SEGMENT_HEAD + 4,
    INDEX_TAG = 0xb002,
    INDEX_ENTRY = 16,
};

typedef struct Segment {
    int marker;
    Bytes whole, body;
} Segment;

/* Passes over coded data too, in which 0xff is followed by a zero or a restart. */
static bool next_segment(Bytes *rest, Segment *segment)
{
    unsigned marker;
    for (;; bytes_take(rest, 1)) {
        bytes_take(rest, bytes_find(*rest, BYTES("\xff")));
        if (rest->size < 2)
            return false;
        if ((marker = rest->data[1]) && marker != 0xff && (marker & ~7U) != 0xd0)
            break;
    }
    const bool bare = marker == START_OF_IMAGE || marker == END_OF_IMAGE;
    segment->marker = (int)marker;
    segment->whole = bytes_take(rest, 2 + (bare ? 0 : bytes_be(*rest, 2, 2)));
    segment->body = bytes_from(segment->whole, SEGMENT_HEAD);
    return true;
}

static bool is_label(const Segment *segment)
{
    return segment->marker == COMMENT ||
           (segment->marker >= FIRST_APPLICATION && segment->marker <= LAST_APPLICATION);
}

static bool is_index(Bytes segment)
{
    return bytes_start_with(bytes_from(segment, SEGMENT_HEAD), BYTES("MPF\0"));
}

static bool lists_views(Bytes segment)
{
    enum {
        MULTI_FRAME = 2
    };
    const Bytes index = bytes_from(segment, INDEX_START);
    Bytes entries;
    return tiff_find_tag(index, INDEX_TAG, &entries) &&
           (bytes_number(entries, INDEX_ENTRY, 4, tiff_is_big_endian(index)) >> 16 & 0xff) ==
               MULTI_FRAME;
}

static void extract_segment(Riders *riders, const Segment *segment)
{
    const Bytes body = segment->body;
    RiderKind kind = RIDER_IMAGE_LABELS;
    if (segment->marker == ADOBE_COLOURS || bytes_start_with(body, BYTES("Lavc")) ||
        bytes_start_with(body, BYTES("CS=ITU601")))
        return; /* they describe the old encoding */
    if (segment->marker == SIGNATURE && bytes_start_with(body, BYTES("JP"))) {
        riders->kinds |= RIDER_SIGNATURE;
        return;
    }
    if (bytes_start_with(body, BYTES("Exif\0"))) {
        kind = RIDER_EXIF;
        riders->orientation = tiff_orientation(bytes_from(body, 6));
    } else if (bytes_start_with(body, BYTES("http://ns.adobe.com/"))) {
        kind = RIDER_XMP;
    } else if (bytes_start_with(body, BYTES("Photoshop"))) {
        kind = RIDER_IPTC;
    } else if (is_index(segment->whole)) {
        kind = RIDER_TRAILER;
        riders->kinds |= lists_views(segment->whole) ? RIDER_SECOND_VIEW : 0;
    }
    const unsigned before = riders->kinds;
    records_add(riders, kind, FORM_OWN, segment->whole);
    /* These are not worth a word where the file is of another kind. libav knows them. */
    if (bytes_start_with(body, BYTES("JFIF\0")) || bytes_start_with(body, BYTES("ICC_PROFILE\0")))
        riders->kinds = before;
}

/* The trailer's record has the form of the marker that it follows, and starts with its offset. */
static void extract(Riders *riders, Bytes file, Bytes extradata)
{
    (void)extradata;
    Bytes rest = file;
    size_t index_at = 0;
    Segment segment = {0};
    while (segment.marker != END_OF_IMAGE && next_segment(&rest, &segment)) {
        if (is_label(&segment))
            extract_segment(riders, &segment);
        if (is_label(&segment) && is_index(segment.whole))
            index_at = segment.whole.data - file.data;
    }
    size_t padding = 0;
    while (padding < rest.size && (!rest.data[padding] || rest.data[padding] == 0xff))
        padding++;
    if (segment.marker != END_OF_IMAGE || padding == rest.size)
        return;

    Buffer trailer;
    buffer_open(&trailer);
    buffer_put_be(&trailer, 4, file.size - rest.size - index_at);
    buffer_put(&trailer, rest);
    records_add(riders, RIDER_TRAILER, END_OF_IMAGE, buffer_bytes(&trailer));
    buffer_close(&trailer);
}

/* The index has the first picture's size, and the others' distances from itself. */
static void correct_index(Buffer *out, size_t index_at, uint64_t old_distance)
{
    const Bytes file = buffer_bytes(out), index = bytes_from(file, index_at + INDEX_START);
    const bool big = tiff_is_big_endian(index);
    Bytes entries;
    if (!tiff_find_tag(index, INDEX_TAG, &entries) || !entries.size)
        return;
    const size_t start = entries.data - file.data;
    buffer_set_number(out, start + 4, 4, file.size, big);
    for (size_t at = INDEX_ENTRY; at + INDEX_ENTRY <= entries.size; at += INDEX_ENTRY) {
        const uint64_t distance = bytes_number(entries, at + 8, 4, big);
        buffer_set_number(out, start + at + 8, 4, distance + file.size - index_at - old_distance,
                          big);
    }
}

static void insert(Buffer *out, Bytes file, Records records)
{
    Bytes trailer = {0};
    size_t index_at = 0;
    buffer_put(out, bytes_take(&file, 2));
    for (Record record; records_next(&records, &record);) {
        if (record.form == END_OF_IMAGE) {
            trailer = record.bytes;
            continue;
        }
        if (is_index(record.bytes))
            index_at = out->len;
        buffer_put(out, record.bytes);
    }
    /* The source's labels replace the encoder's, but for its word on the range. */
    Segment segment = {0};
    while (segment.marker != START_OF_SCAN && next_segment(&file, &segment))
        if (!is_label(&segment) || bytes_start_with(segment.body, BYTES("CS=")))
            buffer_put(out, segment.whole);
    buffer_put(out, file);
    if (index_at && trailer.size)
        correct_index(out, index_at, bytes_be(trailer, 0, 4));
    buffer_put(out, bytes_from(trailer, 4));
}

const RiderSyntax riders_jpeg = {AV_CODEC_ID_MJPEG, true, 0, RIDERS_OF_IMAGES, extract, insert};
