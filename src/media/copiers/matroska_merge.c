/* Merges two Matroska headers: the new file says how its tracks are coded, the original the rest.
 */
#include "src/media/copiers/matroska.h"

enum {
    MAX_CHAPTER_DEPTH = 32,
};

static Origin origin_in_video(const Remake *remake, uint32_t id)
{
    if (IS_ONE_OF(id, MKV_WIDTH, MKV_HEIGHT, MKV_INTERLACED, MKV_FIELD_ORDER, MKV_ALPHA,
                  MKV_RAW_FORMAT))
        return FROM_MADE;
    if (IS_ONE_OF(id, MKV_CROP_BOTTOM, MKV_CROP_TOP, MKV_CROP_LEFT, MKV_CROP_RIGHT,
                  MKV_DISPLAY_WIDTH, MKV_DISPLAY_HEIGHT, MKV_DISPLAY_UNIT, MKV_PROJECTION))
        return remake->same_shape ? FROM_ORIGINAL : FROM_MADE;
    if (id == MKV_COLOUR) /* the original may have had its HDR data only in the bitstream */
        return remake->same_colours ? FROM_BOTH : FROM_MADE;
    return FROM_ORIGINAL_OR_MADE;
}

static Origin origin_in_track(TrackForm form, uint32_t id)
{
    if (IS_ONE_OF(id, MKV_TRACK_NUMBER, MKV_TRACK_TIME_SCALE, MKV_LACING, MKV_MIN_CACHE,
                  MKV_MAX_CACHE, MKV_OVERLAY, MKV_ENCODINGS, MKV_FIELD_DURATION))
        return FROM_MADE;
    if (IS_ONE_OF(id, MKV_CODEC_DELAY, MKV_PRE_ROLL))
        return form == TRACK_COPIED ? FROM_MADE_OR_ORIGINAL : FROM_MADE;
    if (id == MKV_VIDEO && form == TRACK_DENOISED)
        return FROM_BOTH;
    if (IS_ONE_OF(id, MKV_TRACK_TYPE, MKV_CODEC, MKV_CODEC_PRIVATE, MKV_AUDIO))
        return form == TRACK_STAND_IN ? FROM_ORIGINAL : FROM_MADE;
    if (IS_ONE_OF(id, MKV_CODEC_NAME, MKV_FRAME_DURATION, MKV_MAX_ADDITION, MKV_ADDITION_MAPPING))
        return form == TRACK_COPIED || form == TRACK_STAND_IN ? FROM_ORIGINAL : FROM_MADE;
    return id == MKV_TRACK_UID ? FROM_ORIGINAL_OR_MADE : FROM_ORIGINAL;
}

static Origin origin_of(const Merge *merge, uint32_t parent, const Node *element)
{
    const uint32_t id = element->id;
    if (id == MKV_VOID || id == MKV_CRC)
        return FROM_NEITHER;
    if (parent == MKV_VIDEO)
        return origin_in_video(merge->remake, id);
    if (parent == MKV_COLOUR)
        return FROM_ORIGINAL_OR_MADE;
    if (parent == MKV_TRACK)
        return origin_in_track(merge->form, id);
    if (id == MKV_SEGMENT_UID) /* by which other files link to this one */
        return merge->remake->cut ? FROM_MADE : FROM_ORIGINAL_OR_MADE;
    return IS_ONE_OF(id, MKV_TIME_SCALE, MKV_DURATION, MKV_MUXING_APP, MKV_WRITING_APP)
               ? FROM_MADE
               : FROM_ORIGINAL;
}

static void combine(Merge *merge, const Node *made, Bytes siblings)
{
    tree_merge_node(merge, made, element_body(siblings, made->id));
}

static void put_tracks(Merge *merge, Bytes made, Bytes header)
{
    const Remake *remake = merge->remake;
    int place = 0;
    for (Node track; element_next(&made, &track) && place < remake->track_count;) {
        if (track.id != MKV_TRACK)
            continue;
        merge->form = remake->tracks[place].form;
        tree_merge_node(merge, &track, matroska_find_track(header, remake->tracks[place++].key));
    }
}

/* Takes back an element that has been begun. */
static void forget(Buffer *out, size_t length)
{
    if (!buffer_error(out))
        out->len = length;
}

/* A chapter without an end lasts until the next one. */
static uint64_t end_of_chapter(Bytes chapter, Bytes later)
{
    const Bytes next = element_body(later, MKV_CHAPTER);
    return element_body(chapter, MKV_CHAPTER_END).size ? element_number(chapter, MKV_CHAPTER_END)
           : next.size                                 ? element_number(next, MKV_CHAPTER_START)
                                                       : INT64_MAX;
}

/* Returns whether any chapter is left among these elements. */
static bool put_chapters(Buffer *out, Bytes elements, const Remake *remake, int depth)
{
    bool any = false;
    for (Node element; depth < MAX_CHAPTER_DEPTH && element_next(&elements, &element);) {
        const Bytes body = element.body;
        if (IS_ONE_OF(element.id, MKV_CHAPTER_START, MKV_CHAPTER_END)) {
            const int64_t time = (int64_t)(element_number(element.whole, element.id) & INT64_MAX);
            element_put_number(out, element.id,
                               FFMAX(av_sat_sub64(FFMIN(time, remake->end), remake->start), 0));
        } else if (IS_ONE_OF(element.id, MKV_EDITION, MKV_CHAPTER)) {
            const size_t before = out->len, begun = tree_of_elements.begin(out, element.id);
            const bool inner = put_chapters(out, body, remake, depth + 1);
            const bool within =
                element.id == MKV_CHAPTER &&
                element_number(body, MKV_CHAPTER_START) < (uint64_t)remake->end &&
                (remake->start <= 0 || end_of_chapter(body, elements) > (uint64_t)remake->start);
            tree_of_elements.end(out, begun);
            any |= inner || within;
            if (!inner && !within)
                forget(out, before);
        } else if (element.id != MKV_CRC) {
            buffer_put(out, element.whole);
        }
    }
    return any;
}

/* NULL for a track that the remake lacks. */
static const MadeTrack *track_with_uid(Bytes header, const Remake *remake, uint64_t uid)
{
    for (int i = 0; i < remake->track_count; i++)
        if (element_number(matroska_find_track(header, remake->tracks[i].key), MKV_TRACK_UID) ==
            uid)
            return &remake->tracks[i];
    return NULL;
}

static bool is_stale(Bytes name, const MadeTrack *track, const Remake *remake)
{
    const bool recoded = !track || track->form == TRACK_DENOISED || track->form == TRACK_CONVERTED;
    if (bytes_equal(name, BYTES("ENCODER")))
        return recoded;
    if (bytes_equal(name, BYTES("DURATION")))
        return remake->cut;
    return track && (recoded || remake->cut) &&
           (bytes_equal(name, BYTES("BPS")) || bytes_start_with(name, BYTES("NUMBER_OF_")) ||
            bytes_start_with(name, BYTES("_STATISTICS_")));
}

static void put_timecode(Buffer *out, const char *timecode)
{
    const size_t begun = tree_of_elements.begin(out, MKV_SIMPLE_TAG);
    tree_put(&tree_of_elements, out, MKV_TAG_NAME, BYTES("TIMECODE"));
    tree_put(&tree_of_elements, out, MKV_TAG_STRING,
             (Bytes){(const uint8_t *)timecode, strlen(timecode)});
    tree_of_elements.end(out, begun);
}

static void put_tag(Buffer *out, Bytes tag, Bytes header, const Remake *remake)
{
    const uint64_t uid = element_number(element_body(tag, MKV_TARGETS), MKV_TARGET_TRACK);
    const MadeTrack *track = uid ? track_with_uid(header, remake, uid) : NULL;
    const size_t before = out->len, begun = tree_of_elements.begin(out, MKV_TAG);
    bool any = false;
    for (Node element; element_next(&tag, &element);) {
        const bool simple = element.id == MKV_SIMPLE_TAG;
        const Bytes name = simple ? element_body(element.body, MKV_TAG_NAME) : (Bytes){0};
        if (element.id == MKV_CRC || is_stale(name, track, remake))
            continue;
        if (remake->cut && remake->timecode && bytes_equal(name, BYTES("TIMECODE")))
            put_timecode(out, remake->timecode);
        else
            buffer_put(out, element.whole);
        any |= simple;
    }
    tree_of_elements.end(out, begun);
    if (!any || (uid && !track))
        forget(out, before);
}

/* A file may have several elements of tags. */
static void put_tags(Buffer *out, Bytes header, const Remake *remake)
{
    Node tags;
    for (Bytes rest = header; element_next(&rest, &tags);)
        for (Node tag; tags.id == MKV_TAGS && element_next(&tags.body, &tag);)
            if (tag.id == MKV_TAG)
                put_tag(out, tag.body, header, remake);
}

void matroska_merge(Buffer *out, uint32_t id, Bytes made, Bytes original, const Remake *remake)
{
    Merge merge = {&tree_of_elements, origin_of, combine, remake, out, TRACK_COPIED};
    const size_t before = out->len, begun = tree_of_elements.begin(out, id);
    if (id == MKV_INFO)
        tree_merge(&merge, id, element_body(made, id), element_body(original, id));
    else if (id == MKV_TRACKS)
        put_tracks(&merge, element_body(made, id), original);
    else if (id == MKV_TAGS)
        put_tags(out, original, remake);
    else if (id != MKV_CHAPTERS || !remake->cut)
        buffer_put(out, element_body(original, id));
    else if (!put_chapters(out, element_body(original, id), remake, 0))
        forget(out, begun);
    tree_of_elements.end(out, begun);
    if (out->len == begun)
        forget(out, before);
}
