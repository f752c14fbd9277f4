/* PNG files: the chunks that a decoder can do without. */
#include "src/media/riders/syntax.h"

enum {
    SIGNATURE_SIZE = 8,
    CHUNK_FRAME = 12, /* a length, a type and a checksum */
    DEPTH_AND_TYPE = 24,
    ANCILLARY = 0x20 << 24,
};

/* These depend on how the pixels are stored. */
static const char of_the_encoding[] = "tRNS sBIT hIST sPLT acTL fcTL fdAT iDOT";
static const char worth_no_word[] = "bKGD pHYs iCCP sRGB cICP cHRM mDCV cLLI sTER";

static bool next_chunk(Bytes *rest, Bytes *chunk, uint32_t *type)
{
    const uint64_t size = CHUNK_FRAME + bytes_be(*rest, 0, 4);
    *chunk = bytes_take(rest, size);
    *type = bytes_be(*chunk, 4, 4);
    return chunk->size == size;
}

static bool is_label(uint32_t type)
{
    return type & ANCILLARY && !code_is_among(type, of_the_encoding);
}

/* A background's colour is stored like the pixels, so its record has their layout for a form. */
static int form_of_background(Bytes file)
{
    return 1 << 15 | (int)bytes_be(file, DEPTH_AND_TYPE, 2);
}

static void extract(Riders *riders, Bytes file, Bytes extradata)
{
    (void)extradata;
    Bytes rest = bytes_from(file, SIGNATURE_SIZE), chunk;
    for (uint32_t type; next_chunk(&rest, &chunk, &type) && !code_is_among(type, "IEND");) {
        const Bytes body = bytes_from(chunk, 8);
        const unsigned before = riders->kinds;
        if (code_is_among(type, "caBX")) {
            riders->kinds |= RIDER_SIGNATURE;
        } else if (code_is_among(type, "eXIf")) {
            records_add(riders, RIDER_EXIF, FORM_OWN, chunk);
            riders->orientation = tiff_orientation(body);
        } else if (code_is_among(type, "bKGD")) {
            records_add(riders, RIDER_IMAGE_LABELS, form_of_background(file), chunk);
        } else if (is_label(type)) {
            const bool xmp = bytes_start_with(body, BYTES("XML:com.adobe.xmp"));
            records_add(riders, xmp ? RIDER_XMP : RIDER_IMAGE_LABELS, FORM_OWN, chunk);
        }
        if (code_is_among(type, worth_no_word))
            riders->kinds = before;
    }
}

/* Every label may stand straight after the header. The source's replace the encoder's. */
static void insert(Buffer *out, Bytes file, Records records)
{
    const int layout = form_of_background(file);
    buffer_put(out, bytes_take(&file, SIGNATURE_SIZE));
    Bytes chunk;
    for (uint32_t type; next_chunk(&file, &chunk, &type);) {
        if (!is_label(type))
            buffer_put(out, chunk);
        for (Record record; records_next(&records, &record);)
            if (record.form == FORM_OWN || record.form == layout)
                buffer_put(out, record.bytes);
    }
}

const RiderSyntax riders_png = {AV_CODEC_ID_PNG, true, 0, RIDERS_OF_IMAGES, extract, insert};
