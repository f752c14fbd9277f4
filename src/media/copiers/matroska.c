/*
 * The outermost elements of Matroska and WebM files. libav leaves room before the first cluster,
 * so the merged header takes the made one's place and nothing else moves.
 */
#include "src/media/copiers/matroska.h"

#include <math.h>

#include <libavutil/intfloat.h>

enum {
    MAX_PLACES = 64, /* of the header's elements */
    MAX_SEEK_HEAD = 1 << 20,
    SLACK = 1024, /* for our wider sizes and numbers */
    SLACK_OF_TRACK = 64,
    SLACK_OF_CHAPTERS = 2, /* times their size */
    VOID_HEAD = 9,
    TYPE_VIDEO = 1,
    TYPE_AUDIO = 2,
    TYPE_SUBTITLE = 0x11,
    TYPE_METADATA = 0x21,
};

static const uint32_t header_ids[] = {MKV_INFO,        MKV_TRACKS, MKV_CHAPTERS,
                                      MKV_ATTACHMENTS, MKV_TAGS,   0};

typedef struct Places {
    int64_t segment; /* from where the seek head counts */
    int64_t offsets[MAX_PLACES];
    int count;
} Places;

static void add_place(Places *places, int64_t offset)
{
    int i = 0;
    while (i < places->count && places->offsets[i] != offset)
        i++;
    if (i == places->count && i < MAX_PLACES)
        places->offsets[places->count++] = offset;
}

static int follow_seek_head(Places *places, const FileView *view, int64_t offset, int64_t size)
{
    Buffer entries;
    buffer_open(&entries);
    const int ret = file_view_read(view, offset, FFMIN(size, MAX_SEEK_HEAD), &entries);
    Bytes rest = buffer_bytes(&entries);
    for (Node seek; element_next(&rest, &seek);) {
        const uint32_t id = element_number(seek.body, MKV_SEEK_ID);
        const uint64_t position = element_number(seek.body, MKV_SEEK_POSITION);
        if ((id == MKV_SEEK_HEAD || element_is_among(id, header_ids)) && position < INT64_MAX / 2)
            add_place(places, places->segment + (int64_t)position);
    }
    buffer_close(&entries);
    return ret;
}

/* Those before the first cluster. Also reads the type of document. */
static int find_places(Places *places, Original *original)
{
    NodeHead head;
    int ret;
    for (int64_t at = 0;
         (ret = tree_read_head(&tree_of_elements, original->view, at, &head)) >= 0 && head.size &&
         head.id != MKV_CLUSTER;) {
        if (head.id == MKV_EBML && !at) {
            ret = file_view_read(original->view, head.size, FFMIN(head.body_size, SLACK),
                                 &original->header);
            original->dialect = bytes_start_with(
                element_body(buffer_bytes(&original->header), MKV_DOC_TYPE), BYTES("webm"));
            av_bprint_clear(&original->header);
        } else if (head.id == MKV_SEGMENT) {
            places->segment = at + head.size;
            head.body_size = 0;
        } else if (head.id == MKV_SEEK_HEAD || element_is_among(head.id, header_ids)) {
            add_place(places, at);
        }
        if (ret < 0)
            break;
        at += head.size + head.body_size;
    }
    return ret;
}

static int read_element(Original *original, Places *places, int64_t offset)
{
    const FileView *view = original->view;
    NodeHead head;
    const int ret = tree_read_head(&tree_of_elements, view, offset, &head);
    const int64_t size = head.size + head.body_size;
    if (ret < 0 || size > (view->seekable ? view->size : view->head.len) - offset)
        return ret;
    if (head.id == MKV_SEEK_HEAD)
        return follow_seek_head(places, view, offset + head.size, head.body_size);
    if (!element_is_among(head.id, header_ids))
        return 0;
    if (size <= TREE_MAX_HEADER - original->header.len)
        return file_view_read(view, offset, size, &original->header);
    original->copier = NULL;
    return 0;
}

bool matroska_is_stream(Bytes track)
{
    const uint64_t type = element_number(track, MKV_TRACK_TYPE);
    const uint64_t letter = bytes_be(element_body(track, MKV_CODEC), 0, 1);
    return type == TYPE_VIDEO   ? letter == 'V'
           : type == TYPE_AUDIO ? letter == 'A'
                                : (type == TYPE_SUBTITLE || type == TYPE_METADATA) &&
                                      (letter == 'S' || letter == 'D');
}

Bytes matroska_find_track(Bytes header, int key)
{
    Bytes tracks = element_body(header, MKV_TRACKS);
    for (Node track; element_next(&tracks, &track);)
        if (track.id == MKV_TRACK && matroska_is_stream(track.body) && !key--)
            return track.body;
    return (Bytes){0};
}

static int read_original(Original *original)
{
    Places places = {0};
    int ret = find_places(&places, original);
    for (int i = 0; ret >= 0 && i < places.count; i++)
        ret = read_element(original, &places, places.offsets[i]);

    Bytes tracks = element_body(buffer_bytes(&original->header), MKV_TRACKS);
    if (!tracks.size)
        original->copier = NULL;
    for (Node track; element_next(&tracks, &track);)
        original->hidden_tracks += track.id == MKV_TRACK && !matroska_is_stream(track.body);
    return ret;
}

static double element_angle(Bytes elements, uint32_t id)
{
    const uint64_t bits = element_number(elements, id);
    const double angle =
        element_body(elements, id).size == 4 ? av_int2float(bits) : av_int2double(bits);
    return fabs(angle) <= 180 ? angle : 0;
}

static void crop_side(Bytes video, uint32_t first, uint32_t second, int size, int *before,
                      int *after)
{
    const uint64_t one = element_number(video, first), other = element_number(video, second);
    if (one < (uint64_t)size && other < size - one) {
        *before = (int)one;
        *after = (int)other;
    }
}

static TrackFacts describe(const Original *original, int key, int width, int height)
{
    const Bytes track = matroska_find_track(buffer_bytes(&original->header), key);
    const Bytes video = element_body(track, MKV_VIDEO), pose = element_body(video, MKV_PROJECTION);
    const uint64_t type = element_number(track, MKV_TRACK_TYPE);
    const bool flat = !element_number(pose, MKV_PROJECTION_TYPE);
    TrackFacts facts = {
        .type = type == TYPE_VIDEO      ? AVMEDIA_TYPE_VIDEO
                : type == TYPE_AUDIO    ? AVMEDIA_TYPE_AUDIO
                : type == TYPE_SUBTITLE ? AVMEDIA_TYPE_SUBTITLE
                                        : AVMEDIA_TYPE_DATA,
        .can_stand_in = track.size,
        .second_view = bytes_contain(element_body(track, MKV_ADDITION_MAPPING), BYTES("mvcC")),
        .is_webvtt = bytes_start_with(element_body(track, MKV_CODEC), BYTES("S_TEXT/WEBVTT")),
        .sized_for_display = element_number(video, MKV_DISPLAY_WIDTH),
        .yaw = flat ? element_angle(pose, MKV_YAW) : 0,
        .roll = flat ? element_angle(pose, MKV_ROLL) : 0,
    };
    crop_side(video, MKV_CROP_LEFT, MKV_CROP_RIGHT, width, &facts.crop.left, &facts.crop.right);
    crop_side(video, MKV_CROP_TOP, MKV_CROP_BOTTOM, height, &facts.crop.top, &facts.crop.bottom);
    return facts;
}

static int list_left(const Original *original, const Remake *remake, Buffer *names)
{
    Bytes editions = element_body(buffer_bytes(&original->header), MKV_CHAPTERS);
    int count = 0;
    for (Node edition; !remake && element_next(&editions, &edition);) {
        if (edition.id == MKV_EDITION && count++)
            buffer_list(names, "editions");
        for (Node chapter; edition.id == MKV_EDITION && element_next(&edition.body, &chapter);)
            if (chapter.id == MKV_CHAPTER && element_body(chapter.body, MKV_CHAPTER).size)
                buffer_list(names, "nested chapters");
    }
    return 0;
}

static bool needs_chapters(const Original *original, const Remake *remake)
{
    (void)original, (void)remake;
    return false;
}

static int64_t room(const Original *original)
{
    const Bytes header = buffer_bytes(&original->header);
    int64_t size = SLACK + (int64_t)header.size +
                   SLACK_OF_CHAPTERS * (int64_t)element_body(header, MKV_CHAPTERS).size;
    Node outer;
    for (Bytes rest = header; element_next(&rest, &outer);)
        for (Node inner;
             IS_ONE_OF(outer.id, MKV_TRACKS, MKV_TAGS) && element_next(&outer.body, &inner);)
            size += SLACK_OF_TRACK;
    return size;
}

/* Of the EBML element and the segment's head. */
static size_t preface_size(Bytes file)
{
    const size_t size = tree_find(&tree_of_elements, file, MKV_EBML).whole.size;
    return size + tree_of_elements.read_head(bytes_from(file, size)).size;
}

static size_t header_size(Bytes written)
{
    Bytes rest = bytes_from(written, preface_size(written));
    for (Node element; tree_of_elements.read_head(rest).id != MKV_CLUSTER;)
        if (!element_next(&rest, &element))
            return 0;
    return written.size - rest.size;
}

static void put_seek(Buffer *out, uint32_t id, uint64_t position)
{
    const size_t seek = tree_of_elements.begin(out, MKV_SEEK);
    const size_t target = tree_of_elements.begin(out, MKV_SEEK_ID);
    buffer_put_be(out, 4, id);
    tree_of_elements.end(out, target);
    element_put_number(out, MKV_SEEK_POSITION, position);
    tree_of_elements.end(out, seek);
}

/* For `elements` that start at this position, and for libav's cues. Its size is always the same. */
static void put_seek_head(Buffer *out, Bytes made, Bytes elements, size_t position)
{
    const size_t begun = tree_of_elements.begin(out, MKV_SEEK_HEAD);
    for (Node element; element_next(&elements, &element); position += element.whole.size)
        put_seek(out, element.id, position);
    Bytes entries = element_body(made, MKV_SEEK_HEAD);
    for (Node seek; element_next(&entries, &seek);)
        if (seek.id == MKV_SEEK && element_number(seek.body, MKV_SEEK_ID) == MKV_CUES)
            put_seek(out, MKV_CUES, element_number(seek.body, MKV_SEEK_POSITION));
    tree_of_elements.end(out, begun);
}

static int merge_header(const Original *original, const Remake *remake, Bytes made, Buffer *out)
{
    const size_t size = made.size, preface = preface_size(made);
    buffer_put(out, bytes_take(&made, preface));
    Buffer elements, trial;
    buffer_open(&elements);
    buffer_open(&trial);
    for (const uint32_t *id = header_ids; *id; id++)
        matroska_merge(&elements, *id, made, buffer_bytes(&original->header), remake);
    put_seek_head(&trial, made, buffer_bytes(&elements), 0);
    put_seek_head(out, made, buffer_bytes(&elements), trial.len);
    buffer_put(out, buffer_bytes(&elements));
    const bool failed = buffer_error(&elements) || buffer_error(&trial);
    buffer_close(&elements);
    buffer_close(&trial);

    if (out->len + VOID_HEAD > size)
        return AVERROR_BUFFER_TOO_SMALL;
    const size_t begun = tree_of_elements.begin(out, MKV_VOID);
    av_bprint_chars(out, 0, size - begun);
    tree_of_elements.end(out, begun);
    return failed ? AVERROR(ENOMEM) : buffer_error(out);
}

static int append(const Original *original, const Remake *remake, AVIOContext *out)
{
    (void)original, (void)remake, (void)out;
    return 0;
}

static int64_t rewrite_file(const Original *original, const Remake *remake, const FileView *made,
                            AVIOContext *out)
{
    Buffer start, merged;
    buffer_open(&start);
    buffer_open(&merged);
    int64_t ret = 0;
    size_t size = 0;
    while (ret >= 0 && !(size = header_size(buffer_bytes(&start))))
        ret = start.len < made->size ? file_view_read(made, start.len, start.len + SLACK, &start)
                                     : AVERROR_INVALIDDATA;
    if (ret >= 0)
        ret = merge_header(original, remake, bytes_at(buffer_bytes(&start), 0, size), &merged);
    if (ret >= 0 && (ret = avio_seek(out, 0, SEEK_SET)) >= 0)
        avio_write(out, (const uint8_t *)merged.str, (int)merged.len);
    buffer_close(&start);
    buffer_close(&merged);
    return ret < 0 ? ret : made->size;
}

const Copier copier_matroska = {"matroska", read_original, describe,     list_left, needs_chapters,
                                room,       header_size,   merge_header, append,    rewrite_file};
