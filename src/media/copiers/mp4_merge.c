/* Merges two moov boxes: the samples' tables are the new file's, and the labels the original's. */
#include "src/media/copiers/mp4.h"

#define VIDEO_ENTRY BOX("vide") /* as the parent of a sample entry's boxes */
#define AUDIO_ENTRY BOX("soun")

typedef struct MovieMerge {
    Merge merge;
    int64_t shift;
    bool wide; /* offsets need 64 bits */
    Bytes made_track, original_track;
} MovieMerge;

static uint64_t count_samples(Bytes track)
{
    return bytes_be(box_at(track, "mdia minf stbl stsz"), 8, 4);
}

static Origin origin_in_video_entry(const MovieMerge *movie, uint32_t id)
{
    const Remake *remake = movie->merge.remake;
    const Bytes boxes = bytes_from(mp4_sample_entry(movie->original_track).body, MP4_VIDEO_FIELDS);
    if (code_is_among(id, MP4_CODING_BOXES " pasp"))
        return FROM_MADE;
    if (code_is_among(id, "dvcC dvvC dvwC"))
        return remake->dolby_vision ? FROM_ORIGINAL : FROM_NEITHER;
    if (code_is_among(id, "colr gama chrm"))
        return remake->same_colours && remake->same_dialect ? FROM_ORIGINAL_OR_MADE
               : id == BOX("colr")                          ? FROM_MADE
                                                            : FROM_MADE_OR_ORIGINAL;
    if (id == BOX("clap"))
        return remake->same_shape ? FROM_ORIGINAL_OR_MADE : FROM_MADE;
    if (code_is_among(id, "vexu hfov") && box_at(boxes, "lhvC").size)
        return FROM_NEITHER; /* they go with the second view */
    return FROM_ORIGINAL_OR_MADE;
}

static Origin origin_in_tables(const MovieMerge *movie, uint32_t id)
{
    if (code_is_among(id, "stsd stco co64"))
        return FROM_BOTH;
    const bool same_samples =
        movie->merge.form == TRACK_STAND_IN &&
        count_samples(movie->made_track) == count_samples(movie->original_track);
    return same_samples && code_is_among(id, "stss sgpd sbgp sdtp") ? FROM_ORIGINAL : FROM_MADE;
}

static Origin origin_of(const Merge *merge, uint32_t parent, const Node *box)
{
    const Remake *remake = merge->remake;
    const uint32_t id = box->id;
    const bool stand_in = merge->form == TRACK_STAND_IN;
    if (code_is_among(id, "free skip wide") && !bytes_be(box->body, 0, 4))
        return FROM_NEITHER;
    if (mp4_is_stale(box, remake))
        return FROM_NEITHER;
    if (parent == VIDEO_ENTRY)
        return origin_in_video_entry((const MovieMerge *)merge, id);
    if (parent == AUDIO_ENTRY)
        return code_is_among(id, "SA3D SAND") ? FROM_ORIGINAL : FROM_MADE;
    if (parent == BOX("stbl"))
        return origin_in_tables((const MovieMerge *)merge, id);
    if (parent == BOX("udta"))
        return id == BOX("chpl") && remake->cut ? FROM_MADE : FROM_ORIGINAL;

    if (code_is_among(id, "mvhd trak udta tkhd tref mdia mdhd minf stbl"))
        return FROM_BOTH;
    if (code_is_among(id, "mvex edts dinf"))
        return FROM_MADE;
    if (id == BOX("hdlr") && parent == BOX("minf"))
        return remake->quicktime ? FROM_MADE : FROM_NEITHER;
    if (id == BOX("hdlr"))
        return stand_in || (remake->same_dialect && merge->form != TRACK_CONVERTED)
                   ? FROM_ORIGINAL_OR_MADE
                   : FROM_MADE;
    if (code_is_among(id, "vmhd smhd gmhd nmhd sthd hmhd"))
        return stand_in                                                 ? FROM_ORIGINAL
               : remake->same_dialect && code_is_among(id, "vmhd smhd") ? FROM_ORIGINAL_OR_MADE
                                                                        : FROM_MADE;
    return id == BOX("tapt") && !remake->same_shape ? FROM_MADE : FROM_ORIGINAL;
}

/* Copies a field that lies this far before the end of both boxes. */
static void copy_from_end(Buffer *out, Bytes original, size_t distance, size_t size)
{
    if (original.size >= distance)
        buffer_set(out, out->len - distance, bytes_at(original, original.size - distance, size));
}

/* The headers of the movie, a track and its media start alike: a version, flags and two dates. */
static void put_header(const Merge *merge, const Node *made, Bytes original)
{
    Buffer *out = merge->out;
    buffer_put(out, made->whole);
    if (!original.size || !made->body.size)
        return;
    const size_t start = out->len - made->body.size;
    const int from = bytes_be(original, 0, 1) ? 8 : 4, to = made->body.data[0] ? 8 : 4;
    buffer_set(out, start + 1, bytes_at(original, 1, 3));
    for (int date = 0; date < 2; date++)
        buffer_set_number(out, start + 4 + date * to, to, bytes_be(original, 4 + date * from, from),
                          true);
    if (made->id == BOX("mdhd") && merge->remake->same_dialect)
        copy_from_end(out, original, 4, 2); /* the language */
    if (made->id != BOX("tkhd"))
        return;
    copy_from_end(out, original, 52, 6); /* the layer, the group of alternatives, the volume */
    if (merge->form != TRACK_DENOISED || merge->remake->same_shape)
        copy_from_end(out, original, 8, 8); /* the size */
    if (merge->form == TRACK_STAND_IN || !bytes_be(original, original.size - 8, 8))
        copy_from_end(out, original, 44, 36); /* the matrix, which libav writes only for video */
}

/* The original's references to tracks that are still there, and those of kinds that it lacks. */
static void put_references(const Merge *merge, Bytes made, Bytes original)
{
    Buffer *out = merge->out;
    const size_t begun = tree_of_boxes.begin(out, BOX("tref")), empty = out->len;
    buffer_put(out, made);
    for (Node kind; box_next(&original, &kind);) {
        if (tree_find(&tree_of_boxes, made, kind.id).id)
            continue;
        const size_t inner = tree_of_boxes.begin(out, kind.id), none = out->len;
        for (size_t at = 0; at + 4 <= kind.body.size; at += 4)
            if (remake_find_track(merge->remake, (int32_t)bytes_be(kind.body, at, 4)))
                buffer_put(out, bytes_at(kind.body, at, 4));
        tree_of_boxes.end(out, inner);
        if (out->len == none && !buffer_error(out))
            out->len = inner;
    }
    tree_of_boxes.end(out, begun);
    if (out->len == empty && !buffer_error(out))
        out->len = begun;
}

static size_t audio_fields(Bytes entry)
{
    const uint64_t version = bytes_be(entry, 8, 2);
    return MP4_AUDIO_FIELDS + (version == 2 ? 36 : version == 1 ? 16 : 0);
}

static void put_sample_entry(MovieMerge *movie, const Node *made)
{
    Merge *merge = &movie->merge;
    const Node entry = mp4_sample_entry(movie->made_track);
    const Node original = mp4_sample_entry(movie->original_track);
    const bool video = merge->form == TRACK_DENOISED;
    const size_t fields = video ? MP4_VIDEO_FIELDS : audio_fields(entry.body);
    /* Dolby Vision without a compatible base has names of its own for the codecs. */
    const bool dolby = video && merge->remake->dolby_vision &&
                       code_is_among(original.id, "dvh1 dvhe dva1 dvav dav1");
    const uint32_t name = !dolby                       ? entry.id
                          : original.id == BOX("dvhe") ? BOX("dvh1")
                                                       : original.id;

    const size_t outer = tree_of_boxes.begin(merge->out, made->id);
    buffer_put(merge->out, bytes_at(made->body, 0, 8));
    const size_t inner = tree_of_boxes.begin(merge->out, name);
    buffer_put(merge->out, bytes_at(entry.body, 0, fields));
    tree_merge(merge, video ? VIDEO_ENTRY : AUDIO_ENTRY, bytes_from(entry.body, fields),
               bytes_from(original.body, video ? fields : audio_fields(original.body)));
    tree_of_boxes.end(merge->out, inner);
    buffer_put(merge->out, bytes_from(made->body, 8 + entry.whole.size));
    tree_of_boxes.end(merge->out, outer);
}

static void put_descriptions(MovieMerge *movie, const Node *made, Bytes original)
{
    const Merge *merge = &movie->merge;
    const Bytes track = movie->made_track;
    const bool audio = bytes_be(box_at(track, "mdia hdlr"), 8, 4) == BOX("soun");
    /* Old QuickTime sound has its sizes in the description, and libav's tables count otherwise. */
    const bool raw = bytes_be(box_at(movie->original_track, "mdia minf stbl stsz"), 4, 4) == 1;
    /* A palette may stand between a picture's fields and its boxes. */
    const uint64_t depth = bytes_be(mp4_sample_entry(track).body, MP4_VIDEO_FIELDS - 4, 2);
    if (merge->form == TRACK_STAND_IN ||
        (merge->form == TRACK_COPIED && merge->remake->same_dialect && !raw &&
         count_samples(track) && bytes_be(original, 4, 4) == 1))
        tree_put(&tree_of_boxes, merge->out, made->id, original);
    else if (audio || (merge->form == TRACK_DENOISED && (depth > 8 && depth <= 32)))
        put_sample_entry(movie, made);
    else
        buffer_put(merge->out, made->whole);
}

static void put_offsets(const MovieMerge *movie, const Node *made)
{
    Buffer *out = movie->merge.out;
    const int from = made->id == BOX("co64") ? 8 : 4, to = movie->wide ? 8 : from;
    const size_t begun = tree_of_boxes.begin(out, to == 8 ? BOX("co64") : BOX("stco"));
    Bytes rest = made->body;
    buffer_put(out, bytes_take(&rest, 8));
    while (rest.size)
        buffer_put_be(out, to, bytes_be(bytes_take(&rest, from), 0, from) + movie->shift);
    tree_of_boxes.end(out, begun);
}

/* Tracks that libav adds, such as for chapters, have no original. */
static void put_track(MovieMerge *movie, const Node *made, Bytes originals)
{
    const int64_t id = mp4_track_id(made->body);
    const MadeTrack *track = remake_find_track(movie->merge.remake, id);
    movie->made_track = made->body;
    movie->original_track = track ? mp4_find_track(originals, id) : (Bytes){0};
    movie->merge.form = movie->original_track.size ? track->form : TRACK_CONVERTED;
    tree_merge_node(&movie->merge, made, movie->original_track);
}

/* Some cameras fill this box with bytes that are no boxes. */
static void put_user_data(Merge *merge, const Node *made, Bytes original)
{
    const size_t begun = tree_of_boxes.begin(merge->out, made->id), empty = merge->out->len;
    tree_merge(merge, made->id, made->body, original);
    for (Node box; box_next(&original, &box);)
        continue;
    buffer_put(merge->out, original);
    tree_of_boxes.end(merge->out, begun);
    if (merge->out->len == empty && !buffer_error(merge->out))
        merge->out->len = begun;
}

static void combine(Merge *merge, const Node *made, Bytes siblings)
{
    MovieMerge *movie = (MovieMerge *)merge;
    const uint32_t id = made->id;
    const Bytes original = tree_find(&tree_of_boxes, siblings, id).body;
    if (id == BOX("udta"))
        put_user_data(merge, made, original);
    else if (id == BOX("tref"))
        put_references(merge, made->body, original);
    else if (!made->whole.size)
        return;
    else if (id == BOX("trak"))
        put_track(movie, made, siblings);
    else if (code_is_among(id, "mvhd tkhd mdhd"))
        put_header(merge, made, original);
    else if (id == BOX("stsd"))
        put_descriptions(movie, made, original);
    else if (code_is_among(id, "stco co64"))
        put_offsets(movie, made);
    else
        tree_merge_node(merge, made, original);
}

void mp4_merge_movie(Buffer *out, Bytes made, Bytes original, const Remake *remake, int64_t shift,
                     int64_t end)
{
    MovieMerge movie = {{&tree_of_boxes, origin_of, combine, remake, out, TRACK_CONVERTED},
                        .shift = shift,
                        .wide = end > UINT32_MAX};
    tree_merge_node(&movie.merge, &(Node){.id = BOX("moov"), .body = made}, original);
}
