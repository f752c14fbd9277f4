/*
 * TIFF files: the tags that do not describe the pixels, and the directories that they point to.
 * They travel as a little-endian TIFF of their own, and then join a copy of the new file's
 * directory.
 */
#include "src/media/riders/syntax.h"

enum {
    ENTRY_SIZE = 12,
    INLINE_SIZE = 4,
    MAX_ENTRIES = 512,
    MAX_DEPTH = 2, /* Exif's directory points to one more */
    MAX_PAGES_SEEN = 16,
    TAG_SUBFILE = 254,
    TAG_ORIENTATION = 274,
    TAG_XMP = 700,
    TAG_IPTC = 33723,
    TAG_EXIF = 34665,
    TAG_GPS = 34853,
    TAG_MAKER_NOTE = 37500,
    TAG_INTEROPERABILITY = 40965,
    TAG_SIGNATURE = 52545,
};

typedef struct Entry {
    Bytes tiff, value;
    unsigned tag, type, count;
} Entry;

typedef struct Directory {
    Entry entries[MAX_ENTRIES];
    int count;
} Directory;

/* By type: the bytes of a value, and of each number in it. */
static const uint8_t value_sizes[] = {0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4};
static const uint8_t number_sizes[] = {1, 1, 1, 2, 4, 4, 1, 1, 2, 4, 4, 4, 8, 4};

bool tiff_is_big_endian(Bytes tiff)
{
    return bytes_start_with(tiff, BYTES("MM"));
}

static uint64_t number_at(Bytes tiff, uint64_t offset, int size)
{
    return bytes_number(tiff, offset, size, tiff_is_big_endian(tiff));
}

static uint64_t first_directory(Bytes tiff)
{
    return number_at(tiff, 4, 4);
}

static uint64_t first_number(const Entry *entry)
{
    return bytes_number(entry->value, 0, number_sizes[entry->type],
                        tiff_is_big_endian(entry->tiff));
}

/* False for one whose value is not all there. */
static bool read_entry(Entry *entry, Bytes tiff, uint64_t directory, unsigned index)
{
    const uint64_t at = directory + 2 + (uint64_t)index * ENTRY_SIZE;
    *entry = (Entry){
        tiff, {0}, number_at(tiff, at, 2), number_at(tiff, at + 2, 2), number_at(tiff, at + 4, 4)};
    if (entry->type >= sizeof(value_sizes))
        return false;
    const uint64_t size = (uint64_t)entry->count * value_sizes[entry->type];
    entry->value = bytes_at(tiff, size > INLINE_SIZE ? number_at(tiff, at + 8, 4) : at + 8, size);
    return size && entry->value.size == size;
}

static bool find_entry(Entry *entry, Bytes tiff, uint64_t directory, unsigned tag)
{
    for (unsigned i = 0; i < number_at(tiff, directory, 2); i++)
        if (read_entry(entry, tiff, directory, i) && entry->tag == tag)
            return true;
    return false;
}

bool tiff_find_tag(Bytes tiff, int tag, Bytes *value)
{
    Entry entry = {0};
    const bool found = find_entry(&entry, tiff, first_directory(tiff), tag);
    *value = entry.value;
    return found;
}

int tiff_orientation(Bytes tiff)
{
    Entry entry;
    return find_entry(&entry, tiff, first_directory(tiff), TAG_ORIENTATION)
               ? (int)(first_number(&entry) & 0xff)
               : 0;
}

static bool is_within(unsigned tag, const uint16_t (*ranges)[2], size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (tag >= ranges[i][0] && tag <= ranges[i][1])
            return true;
    return false;
}

/* The others say how the pixels are stored, hold offsets, or are raw data's and layers' own. */
static bool is_label(unsigned tag)
{
    static const uint16_t others[][2] = {
        {254, 266},     {273, 273},     {277, 281},    {284, 284}, {288, 293},
        {317, 317},     {320, 332},     {338, 347},    {512, 532}, {37500, 37500},
        {37724, 37724}, {50706, 50741}, {52545, 52545}};
    return !is_within(tag, others, FF_ARRAY_ELEMS(others));
}

/* Adds the entries, or only the labels, in the order of their tags. The first of a tag stays. */
static void gather(Directory *gathered, Bytes tiff, uint64_t directory, bool only_labels)
{
    Entry entry, *entries = gathered->entries;
    for (unsigned i = 0; i < number_at(tiff, directory, 2) && gathered->count < MAX_ENTRIES; i++) {
        if (!read_entry(&entry, tiff, directory, i) || (only_labels && !is_label(entry.tag)))
            continue;
        int at = 0;
        while (at < gathered->count && entries[at].tag < entry.tag)
            at++;
        if (at < gathered->count && entries[at].tag == entry.tag)
            continue;
        memmove(entries + at + 1, entries + at, (gathered->count++ - at) * sizeof(entry));
        entries[at] = entry;
    }
}

static void put_value(Buffer *out, const Entry *entry)
{
    const int size = number_sizes[entry->type];
    if (size == 1 || !tiff_is_big_endian(entry->tiff))
        buffer_put(out, entry->value);
    else
        for (size_t at = 0; at < entry->value.size; at += size)
            buffer_put_le(out, size, bytes_be(entry->value, at, size));
}

/* Returns its offset. Values may overlap in a file, so `limit` bounds what they add up to. */
static size_t put_directory(Buffer *out, const Directory *directory, int depth, size_t limit)
{
    uint32_t offsets[MAX_ENTRIES] = {0};
    int count = 0;
    for (; count < directory->count && out->len < limit; count++) {
        const Entry *entry = &directory->entries[count];
        av_bprint_chars(out, 0, out->len % 2);
        if (entry->tag == TAG_EXIF || entry->tag == TAG_GPS || entry->tag == TAG_INTEROPERABILITY) {
            Directory inner = {.count = 0};
            if (depth < MAX_DEPTH)
                gather(&inner, entry->tiff, first_number(entry), true);
            offsets[count] = put_directory(out, &inner, depth + 1, limit);
        } else if (entry->value.size > INLINE_SIZE) {
            offsets[count] = out->len;
            put_value(out, entry);
        }
    }

    av_bprint_chars(out, 0, out->len % 2);
    const size_t start = out->len;
    buffer_put_le(out, 2, count);
    for (int i = 0; i < count; i++) {
        const Entry *entry = &directory->entries[i];
        buffer_put_le(out, 2, entry->tag);
        buffer_put_le(out, 2, entry->type);
        buffer_put_le(out, 4, entry->count);
        if (offsets[i]) {
            buffer_put_le(out, INLINE_SIZE, offsets[i]);
        } else {
            put_value(out, entry);
            av_bprint_chars(out, 0, INLINE_SIZE - entry->value.size);
        }
    }
    buffer_put_le(out, 4, 0);
    return start;
}

static void append_directory(Buffer *out, const Directory *directory, size_t limit)
{
    buffer_set_number(out, 4, 4, put_directory(out, directory, 0, limit), false);
}

/* A smaller copy of the first page is only a preview. */
static bool has_second_page(Bytes tiff)
{
    uint64_t page = first_directory(tiff);
    Entry entry;
    for (int i = 0; i < MAX_PAGES_SEEN; i++) {
        page = number_at(tiff, page + 2 + ENTRY_SIZE * number_at(tiff, page, 2), 4);
        if (!page || !number_at(tiff, page, 2))
            break;
        if (!find_entry(&entry, tiff, page, TAG_SUBFILE) || !(first_number(&entry) & 1))
            return true;
    }
    return false;
}

static RiderKind kind_of(unsigned tag)
{
    /* The orientation, the resolution, the software and the profile, all of which libav knows. */
    static const uint16_t usual[][2] = {
        {274, 274}, {282, 283}, {296, 297}, {305, 305}, {34675, 34675}};
    if (is_within(tag, usual, FF_ARRAY_ELEMS(usual)))
        return 0;
    return tag == TAG_XMP                      ? RIDER_XMP
           : tag == TAG_IPTC                   ? RIDER_IPTC
           : tag == TAG_EXIF || tag == TAG_GPS ? RIDER_EXIF
                                               : RIDER_IMAGE_LABELS;
}

static void extract(Riders *riders, Bytes file, Bytes extradata)
{
    (void)extradata;
    const uint64_t first = first_directory(file);
    Directory labels = {.count = 0};
    gather(&labels, file, first, true);

    Buffer tiff;
    buffer_open(&tiff);
    buffer_put(&tiff, BYTES("II*\0\0\0\0\0"));
    append_directory(&tiff, &labels, 2 * file.size);
    records_add(riders, RIDER_IMAGE_LABELS, FORM_OWN, buffer_bytes(&tiff));
    buffer_close(&tiff);

    riders->orientation = tiff_orientation(file);
    riders->kinds = has_second_page(file) ? RIDER_SECOND_PAGE : 0;
    for (int i = 0; i < labels.count; i++)
        riders->kinds |= kind_of(labels.entries[i].tag);
    Entry entry;
    if (find_entry(&entry, file, first, TAG_SIGNATURE))
        riders->kinds |= RIDER_SIGNATURE;
    /* It is full of offsets, in a layout that only its maker knows. */
    if (find_entry(&entry, file, first, TAG_EXIF) &&
        find_entry(&entry, file, first_number(&entry), TAG_MAKER_NOTE))
        riders->kinds |= RIDER_MAKER_NOTE;
}

/* The new file is little-endian. It stays as it is, and points to another directory. */
static void insert(Buffer *out, Bytes file, Records records)
{
    Directory all = {.count = 0};
    Record record = {0};
    records_next(&records, &record);
    gather(&all, record.bytes, first_directory(record.bytes), true);
    gather(&all, file, first_directory(file), false);
    buffer_put(out, file);
    append_directory(out, &all, 2 * (file.size + record.bytes.size));
}

const RiderSyntax riders_tiff = {AV_CODEC_ID_TIFF, true, 0, RIDERS_OF_IMAGES, extract, insert};
