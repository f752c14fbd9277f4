/* The outermost boxes of MP4 and QuickTime files, which keep their order around the samples. */
#include "src/media/copiers/mp4.h"

enum {
    BOX_HEAD = 8,
    GLIMPSE = 1 << 20, /* what is read of a box to tell whether it is stale */
    MOVED_AT_ONCE = 4 << 20,
    MAX_TYPE_BOX = 256,
};

/* They hold samples, or say where those are. */
static const char structure[] = "ftyp moov mdat free skip wide moof sidx mfra styp ssix prft pdin";

/* An outermost box. Whatever follows the last one counts as one more, without an ID. */
typedef struct Extent {
    uint32_t id;
    int64_t start, body, end;
    bool after_samples;
} Extent;

/* `box` starts zeroed. Returns whether there is another, or an error. */
static int next_extent(const FileView *view, Extent *box)
{
    const int64_t start = box->end, size = view->seekable ? view->size : view->head.len;
    NodeHead head;
    const int ret = start < size ? tree_read_head(&tree_of_boxes, view, start, &head) : 0;
    if (ret < 0 || start >= size)
        return ret;
    const int64_t end = start + head.size + head.body_size;
    const bool whole = head.size && end <= size;
    if (!whole && (!view->seekable || code_is_among(head.id, structure)))
        return false;
    *box = (Extent){whole ? head.id : 0, start, start + head.size, whole ? end : size,
                    box->after_samples || code_is_among(box->id, "mdat moof")};
    return true;
}

static int find_extent(const FileView *view, uint32_t id, Extent *box)
{
    int ret;
    while ((ret = next_extent(view, box)) > 0 && box->id != id)
        continue;
    return ret;
}

static int read_body(const FileView *view, const Extent *box, int64_t most, Buffer *out)
{
    return file_view_read(view, box->body, FFMIN(box->end - box->body, most), out);
}

static int read_original(Original *original)
{
    Extent type = {0}, movie = {0};
    Buffer brand;
    buffer_open(&brand);
    int ret = next_extent(original->view, &type);
    if (ret > 0 && (ret = read_body(original->view, &type, 4, &brand)) >= 0)
        ret = find_extent(original->view, BOX("moov"), &movie);
    original->dialect = type.id != BOX("ftyp") || bytes_equal(buffer_bytes(&brand), BYTES("qt  "));
    buffer_close(&brand);
    if (ret > 0 && movie.end - movie.body <= TREE_MAX_HEADER)
        ret = read_body(original->view, &movie, TREE_MAX_HEADER, &original->header);
    const Bytes header = buffer_bytes(&original->header), layers = mp4_find_layers(header);
    original->fragmented = box_at(header, "mvex").size;
    if (layers.size)
        original->second_view = movie.body + (layers.data - header.data);
    /* One that is compressed shows no track. */
    if (!box_at(buffer_bytes(&original->header), "trak").size)
        original->copier = NULL;
    return FFMIN(ret, 0);
}

/* Whether the box is one to copy, or an error. Names it if it is one that has to go. */
static int is_copied(const Original *original, const Remake *remake, const Extent *box,
                     Buffer *names)
{
    if (code_is_among(box->id, structure))
        return false;
    Buffer start;
    buffer_open(&start);
    const int ret = read_body(original->view, box, GLIMPSE, &start);
    const Node glimpse = {.id = box->id, .body = buffer_bytes(&start)};
    const bool copied = remake && !mp4_is_stale(&glimpse, remake);
    if (names && box->id)
        mp4_list_box(&glimpse, remake, "", names);
    else if (names && !remake && box->end - box->start > BOX_HEAD)
        buffer_list(names, "the data after the last box");
    buffer_close(&start);
    return ret < 0 ? ret : copied;
}

static int list_left(const Original *original, const Remake *remake, Buffer *names)
{
    mp4_list_movie(buffer_bytes(&original->header), remake, names);
    int ret;
    for (Extent box = {0}; (ret = next_extent(original->view, &box)) > 0 &&
                           (ret = is_copied(original, remake, &box, names)) >= 0;)
        continue;
    return ret;
}

static bool needs_chapters(const Original *original, const Remake *remake)
{
    const Bytes user_data = box_at(buffer_bytes(&original->header), "udta");
    return remake->cut && (box_at(user_data, "chpl").size || box_at(user_data, "HMMT").size);
}

static int64_t room(const Original *original)
{
    int64_t size = BOX_HEAD;
    for (Extent box = {0}; next_extent(original->view, &box) > 0 && !box.after_samples;)
        if (box.id == BOX("ftyp") || !code_is_among(box.id, structure))
            size += box.end - box.start;
    return size;
}

static int copy_range(const FileView *view, int64_t start, int64_t end, AVIOContext *out)
{
    Buffer chunk;
    buffer_open(&chunk);
    int ret = 0;
    for (; ret >= 0 && !out->error && start < end; start += MOVED_AT_ONCE) {
        av_bprint_clear(&chunk);
        if ((ret = file_view_read(view, start, FFMIN(end - start, MOVED_AT_ONCE), &chunk)) >= 0)
            avio_write(out, (const uint8_t *)chunk.str, (int)chunk.len);
    }
    buffer_close(&chunk);
    return ret;
}

/* Writes the original's boxes from one side of its samples, and `movie` where its own stood. */
static int put_boxes(const Original *original, const Remake *remake, bool after_samples,
                     Bytes movie, AVIOContext *out)
{
    int ret;
    for (Extent box = {0}; (ret = next_extent(original->view, &box)) > 0;) {
        if (box.after_samples != after_samples)
            continue;
        if (box.id == BOX("moov") && movie.size) {
            avio_write(out, movie.data, (int)movie.size);
            movie.size = 0;
        }
        if ((ret = is_copied(original, remake, &box, NULL)) < 0 ||
            (ret && (ret = copy_range(original->view, box.start, box.end, out)) < 0))
            break;
    }
    return ret;
}

static size_t header_size(Bytes written)
{
    const Node movie = tree_find(&tree_of_boxes, written, BOX("moov"));
    return movie.id ? movie.whole.data + movie.whole.size - written.data : 0;
}

/* QuickTime's muxer may have written an MP4, for the sake of its sound. */
static void put_type(Buffer *out, Bytes made, const Remake *remake)
{
    const bool borrowed = !remake->quicktime && bytes_start_with(made, BYTES("qt  "));
    tree_put(&tree_of_boxes, out, BOX("ftyp"), borrowed ? BYTES("mp42\0\0\0\0isom") : made);
}

static int merge_header(const Original *original, const Remake *remake, Bytes made, Buffer *out)
{
    for (Node box; box_next(&made, &box);) {
        if (box.id == BOX("moov"))
            mp4_merge_movie(out, box.body, buffer_bytes(&original->header), remake, 0, 0);
        else if (box.id == BOX("ftyp"))
            put_type(out, box.body, remake);
        else
            buffer_put(out, box.whole);
    }
    return buffer_error(out);
}

static int append(const Original *original, const Remake *remake, AVIOContext *out)
{
    const int ret = put_boxes(original, remake, false, (Bytes){0}, out);
    return ret < 0 ? ret : put_boxes(original, remake, true, (Bytes){0}, out);
}

/* libav has written the room, and then the boxes ftyp, mdat and moov. */
typedef struct Rewrite {
    Extent samples;
    Buffer type, made_movie, movie;
    int64_t shift;
} Rewrite;

/* The original's brands stay true as long as the codec and the kind of file do. */
static int read_type(Rewrite *rewrite, const Original *original, const Remake *remake,
                     const FileView *made, const Extent *made_type)
{
    Extent type = {0};
    const int ret = next_extent(original->view, &type);
    if (ret < 0)
        return ret;
    if (remake->same_kind && remake->same_dialect && remake->same_codec && type.id == BOX("ftyp") &&
        type.end <= MAX_TYPE_BOX && !original->fragmented)
        return file_view_read(original->view, 0, type.end, &rewrite->type);
    const int read = read_body(made, made_type, MAX_TYPE_BOX, &rewrite->made_movie);
    put_type(&rewrite->type, buffer_bytes(&rewrite->made_movie), remake);
    av_bprint_clear(&rewrite->made_movie);
    return read;
}

static int read_made(Rewrite *rewrite, const Original *original, const Remake *remake,
                     const FileView *made)
{
    Extent box = {.end = room(original)};
    int ret;
    if ((ret = next_extent(made, &box)) <= 0 ||
        (ret = read_type(rewrite, original, remake, made, &box)) < 0 ||
        (ret = find_extent(made, BOX("mdat"), &box)) <= 0)
        return ret ? ret : AVERROR_INVALIDDATA;
    rewrite->samples = box;
    if ((ret = find_extent(made, BOX("moov"), &box)) <= 0)
        return ret ? ret : AVERROR_INVALIDDATA;
    return read_body(made, &box, INT64_MAX, &rewrite->made_movie);
}

/* An index that comes first pushes the samples back, and may grow with their offsets. */
static int build_movie(Rewrite *rewrite, const Original *original, const Remake *remake)
{
    Extent movie = {0};
    const int ret = find_extent(original->view, BOX("moov"), &movie);
    for (int64_t shift = 0; ret >= 0; rewrite->shift = shift) {
        av_bprint_clear(&rewrite->movie);
        mp4_merge_movie(&rewrite->movie, buffer_bytes(&rewrite->made_movie),
                        buffer_bytes(&original->header), remake, shift,
                        rewrite->samples.end + shift);
        shift = movie.after_samples ? 0 : rewrite->movie.len;
        if (shift == rewrite->shift)
            return buffer_error(&rewrite->movie);
    }
    return ret;
}

static int move_samples(const Rewrite *rewrite, const FileView *made, AVIOContext *out)
{
    int64_t ret = 0;
    for (int64_t end = rewrite->samples.end; rewrite->shift && end > rewrite->samples.start;) {
        const int64_t start = FFMAX(end - MOVED_AT_ONCE, rewrite->samples.start);
        if ((ret = avio_seek(out, start + rewrite->shift, SEEK_SET)) < 0 ||
            (ret = copy_range(made, start, end, out)) < 0)
            break;
        end = start;
    }
    return (int)FFMIN(ret, 0);
}

static int64_t write_around_samples(const Rewrite *rewrite, const Original *original,
                                    const Remake *remake, AVIOContext *out)
{
    const Bytes type = buffer_bytes(&rewrite->type), movie = buffer_bytes(&rewrite->movie);
    int64_t ret = avio_seek(out, 0, SEEK_SET);
    if (ret < 0)
        return ret;
    avio_write(out, type.data, (int)type.size);
    if ((ret = put_boxes(original, remake, false, movie, out)) < 0)
        return ret;

    int64_t spare = rewrite->samples.start + rewrite->shift - avio_tell(out);
    avio_wb32(out, spare);
    avio_wb32(out, BOX("free"));
    for (; spare > BOX_HEAD; spare--)
        avio_w8(out, 0);
    if ((ret = avio_seek(out, rewrite->samples.end + rewrite->shift, SEEK_SET)) < 0 ||
        (ret = put_boxes(original, remake, true, rewrite->shift ? (Bytes){0} : movie, out)) < 0)
        return ret;
    return avio_tell(out);
}

static int64_t rewrite_file(const Original *original, const Remake *remake, const FileView *made,
                            AVIOContext *out)
{
    Rewrite rewrite = {.shift = 0};
    Buffer *const buffers[] = {&rewrite.type, &rewrite.made_movie, &rewrite.movie};
    for (size_t i = 0; i < FF_ARRAY_ELEMS(buffers); i++)
        buffer_open(buffers[i]);
    int64_t ret;
    if ((ret = read_made(&rewrite, original, remake, made)) >= 0 &&
        (ret = build_movie(&rewrite, original, remake)) >= 0 &&
        (ret = move_samples(&rewrite, made, out)) >= 0)
        ret = write_around_samples(&rewrite, original, remake, out);
    for (size_t i = 0; i < FF_ARRAY_ELEMS(buffers); i++)
        buffer_close(buffers[i]);
    return ret;
}

const Copier copier_mp4 = {"mp4", read_original, mp4_describe, list_left, needs_chapters,
                           room,  header_size,   merge_header, append,    rewrite_file};
