/* DPX files: the source's whole header goes before the new pixels, and is told how they lie. */
#include "src/media/riders/syntax.h"

/* Places in the header. */
enum {
    PIXELS_OFFSET = 4,
    FILE_SIZE = 16,
    PROJECT = 260,
    ELEMENTS = 770, /* their count, and then the width and the height */
    REFERENCE_LEVELS = 784,
    DESCRIPTOR = 800,
    TRANSFER = 801,
    DEPTH = 803,
    PACKING = 804,
    ELEMENT_OFFSET = 808,
    PADDING = 812,
    GENERIC_SIZE = 1664,
};

static bool is_big_endian(Bytes file)
{
    return bytes_start_with(file, BYTES("SDPX"));
}

static uint64_t field(Bytes file, int offset, int size)
{
    return bytes_number(file, offset, size, is_big_endian(file));
}

static void extract(Riders *riders, Bytes file, Bytes extradata)
{
    enum {
        LINEAR = 2
    };
    (void)extradata;
    const Bytes header = bytes_at(file, 0, field(file, PIXELS_OFFSET, 4));
    if (header.size < GENERIC_SIZE)
        return;
    records_add(riders, RIDER_IMAGE_LABELS, FORM_OWN, header);
    /* A header as bare as libav's is not worth a word where the file is of another kind. */
    if (header.size == GENERIC_SIZE && !header.data[PROJECT] && header.data[TRANSFER] == LINEAR)
        riders->kinds = 0;
    if (field(header, ELEMENTS, 2) > 1)
        riders->kinds |= RIDER_SECOND_VIEW;
}

/* Ten-bit samples share a word of 32 bits, and deeper ones have 16 each. */
static void put_pixels(Buffer *out, Bytes file, bool big_endian)
{
    const Bytes pixels = bytes_from(file, field(file, PIXELS_OFFSET, 4));
    const uint64_t depth = field(file, DEPTH, 1);
    const size_t start = out->len, word = depth == 10 ? 4 : 2;
    buffer_put(out, pixels);
    if (big_endian == is_big_endian(file) || depth == 8 || buffer_error(out))
        return;
    for (size_t i = 0; i < pixels.size / word * word; i++)
        out->str[start + i] = (char)pixels.data[i ^ (word - 1)];
}

static void insert(Buffer *out, Bytes file, Records records)
{
    static const int of_the_encoding[][2] = {{ELEMENTS, 2},    {ELEMENTS + 2, 4}, {ELEMENTS + 6, 4},
                                             {DESCRIPTOR, 1},  {DEPTH, 1},        {PACKING, 2},
                                             {PACKING + 2, 2}, {PADDING, 4},      {PADDING + 4, 4}};
    Record record = {0};
    records_next(&records, &record);
    const Bytes header = record.bytes;
    const bool big = is_big_endian(header);
    buffer_put(out, header);
    put_pixels(out, file, big);

    for (size_t i = 0; i < FF_ARRAY_ELEMS(of_the_encoding); i++) {
        const int offset = of_the_encoding[i][0], size = of_the_encoding[i][1];
        buffer_set_number(out, offset, size, field(file, offset, size), big);
    }
    buffer_set_number(out, ELEMENT_OFFSET, 4, header.size, big);
    buffer_set_number(out, FILE_SIZE, 4, out->len, big);
    /* The codes for black and white count in steps of the depth. All ones stands for none. */
    const int gained = (int)field(file, DEPTH, 1) - (int)field(header, DEPTH, 1);
    for (int at = REFERENCE_LEVELS; at < DESCRIPTOR && FFABS(gained) <= 16; at += 8)
        if (field(header, at, 4) != UINT32_MAX)
            buffer_set_number(out, at, 4, field(header, at, 4) << 16 >> (16 - gained), big);
}

const RiderSyntax riders_dpx = {AV_CODEC_ID_DPX, true,  0, RIDERS_OF_IMAGES | RIDER_TIMECODE,
                                extract,         insert};
