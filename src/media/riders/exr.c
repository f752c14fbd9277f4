/* OpenEXR files: the header's attributes. A table of offsets follows them, and has to move. */
#include "src/media/riders/syntax.h"

enum {
    PREFACE = 8,
    FLAGS = 5,
    LONG_NAMES = 0x04,
    SEVERAL_PARTS = 0x10,
    LONGEST_SHORT_NAME = 31,
};

typedef struct Attribute {
    Bytes whole, name, value;
} Attribute;

static Bytes take_text(Bytes *rest)
{
    const Bytes text = bytes_take(rest, bytes_find(*rest, BYTES("\0")));
    bytes_take(rest, 1);
    return text;
}

static bool next_attribute(Bytes *rest, Attribute *attribute)
{
    const Bytes start = *rest;
    if (!(attribute->name = take_text(rest)).size)
        return false;
    take_text(rest);
    const uint64_t size = bytes_le(bytes_take(rest, 4), 0, 4);
    attribute->value = bytes_take(rest, size);
    attribute->whole = bytes_at(start, 0, start.size - rest->size);
    return attribute->value.size == size;
}

static bool is_named(const Attribute *attribute, const char *names)
{
    for (Bytes rest = {(const uint8_t *)names, strlen(names)}; rest.size; bytes_take(&rest, 1))
        if (bytes_equal(attribute->name, bytes_take(&rest, bytes_find(rest, BYTES(" ")))))
            return true;
    return false;
}

static bool is_label(const Attribute *attribute)
{
    return !is_named(attribute, "channels compression dataWindow displayWindow lineOrder tiles "
                                "type version chunkCount dwaCompressionLevel multiView");
}

/* libav decodes R, G, B, Y and A, and passes over a render's depth and other layers. */
static bool has_other_channels(Bytes list)
{
    enum {
        DESCRIPTION = 16
    };
    for (Attribute channel; (channel.name = take_text(&list)).size; bytes_take(&list, DESCRIPTION))
        if (!is_named(&channel, "R G B Y A r g b y a"))
            return true;
    return false;
}

static void extract(Riders *riders, Bytes file, Bytes extradata)
{
    (void)extradata;
    Bytes rest = bytes_from(file, PREFACE);
    if (bytes_le(file, FLAGS, 1) & SEVERAL_PARTS)
        riders->kinds |= RIDER_SECOND_PAGE;
    for (Attribute attribute; next_attribute(&rest, &attribute);) {
        const unsigned before = riders->kinds;
        if (is_label(&attribute))
            records_add(riders, RIDER_IMAGE_LABELS, FORM_OWN, attribute.whole);
        if (is_named(&attribute, "pixelAspectRatio screenWindowCenter screenWindowWidth gamma "
                                 "framesPerSecond writer"))
            riders->kinds = before; /* libav writes these too */
        if (is_named(&attribute, "channels") && has_other_channels(attribute.value))
            riders->kinds |= RIDER_SECOND_VIEW;
    }
}

static void insert(Buffer *out, Bytes file, Records records)
{
    Bytes rest = file;
    buffer_put(out, bytes_take(&rest, PREFACE));
    for (Attribute attribute; next_attribute(&rest, &attribute);)
        if (!is_label(&attribute))
            buffer_put(out, attribute.whole);
    for (Record record; records_next(&records, &record);) {
        buffer_put(out, record.bytes);
        if (take_text(&record.bytes).size > LONGEST_SHORT_NAME)
            buffer_set_number(out, FLAGS, 1, LONG_NAMES, false);
    }
    buffer_put_le(out, 1, 0);

    /* The table ends where its first offset points. */
    const uint64_t shift = out->len - (file.size - rest.size), end = bytes_le(rest, 0, 8);
    while (rest.size && file.size - rest.size < end)
        buffer_put_le(out, 8, bytes_le(bytes_take(&rest, 8), 0, 8) + shift);
    buffer_put(out, rest);
}

const RiderSyntax riders_exr = {AV_CODEC_ID_EXR, true, 0, RIDERS_OF_IMAGES, extract, insert};
