#include "src/media/encode/av1_headers.h"

enum {
    KEY_FRAME,
    INTER_FRAME,
    INTRA_ONLY_FRAME,
    SWITCH_FRAME,
};

enum {
    CHOOSE = 2,
    REFS_PER_FRAME = 7,
    NO_PRIMARY = 7,
    ALL_REFERENCES = 255,
    MOST_TILES = 64, /* across, and down */
};

typedef struct Reader {
    Bytes bytes;
    int at; /* in bits */
} Reader;

static int take(Reader *reader, int count)
{
    unsigned value = 0;
    for (; count > 0; count--, reader->at++)
        value =
            value << 1 | (bytes_be(reader->bytes, reader->at / 8, 1) >> (7 - reader->at % 8) & 1);
    return (int)(value & INT_MAX);
}

/* A flag, and if it is set so many more bits. */
static int take_if_flagged(Reader *reader, int count)
{
    return take(reader, 1) ? take(reader, count) : 0;
}

static int take_below(Reader *reader, int limit)
{
    const int bits = av_log2(limit), short_codes = (2 << bits) - limit, value = take(reader, bits);
    return value < short_codes ? value : 2 * value - short_codes + take(reader, 1);
}

static int check_end(const Reader *reader)
{
    return (size_t)reader->at <= 8 * reader->bytes.size ? 0 : AVERROR_INVALIDDATA;
}

static int read_operating_points(Reader *reader)
{
    if (take(reader, 1)) { /* timing_info */
        take(reader, 64);
        if (take(reader, 1)) {
            int zeros = 0;
            while (zeros < 32 && !take(reader, 1))
                zeros++;
            take(reader, zeros);
        }
        if (take(reader, 1)) /* decoder_model_info */
            return AVERROR(ENOSYS);
    }
    const bool display_delays = take(reader, 1);
    for (int count = take(reader, 5) + 1; count; count--) {
        take(reader, 12);
        take(reader, take(reader, 5) > 7); /* a level, and its tier */
        if (display_delays)
            take_if_flagged(reader, 4);
    }
    return 0;
}

static void read_inter_tools(Av1Sequence *sequence, Reader *reader)
{
    take(reader, 2);
    sequence->warped_motion = take(reader, 1);
    take(reader, 1);
    const bool order_hints = take(reader, 1);
    sequence->ref_frame_mvs = order_hints && take(reader, 2) & 1;
    if (!take(reader, 1))
        sequence->screen_content_tools = take(reader, 1);
    if (sequence->screen_content_tools && !take(reader, 1))
        sequence->integer_mv = take(reader, 1);
    sequence->order_hint_bits = order_hints ? take(reader, 3) + 1 : 0;
}

static void read_color_config(Av1Sequence *sequence, Reader *reader, int profile)
{
    const int srgb = 1 << 16 | 13 << 8;
    const bool twelve_bits = take(reader, 1) && profile == 2 && take(reader, 1);
    sequence->mono = profile != 1 && take(reader, 1);
    const bool has_range = take_if_flagged(reader, 24) != srgb || sequence->mono;
    take(reader, has_range);
    if (sequence->mono)
        return;
    if (has_range)
        sequence->is_420 = profile == 0 || (twelve_bits && take_if_flagged(reader, 1));
    take(reader, 2 * sequence->is_420);
    sequence->separate_uv_delta_q = take(reader, 1);
}

int av1_read_sequence(Av1Stream *stream, Bytes payload)
{
    Reader *reader = &(Reader){payload, 0};
    Av1Sequence *sequence = &stream->sequence;
    *sequence = (Av1Sequence){.screen_content_tools = CHOOSE, .integer_mv = CHOOSE};
    const int profile = take(reader, 3);
    const bool reduced = sequence->reduced_still_picture_header = take(reader, 2) & 1;
    const int ret = reduced ? take(reader, 5) : read_operating_points(reader);
    if (ret < 0)
        return ret;

    sequence->width_bits = take(reader, 4) + 1;
    sequence->height_bits = take(reader, 4) + 1;
    sequence->width = take(reader, sequence->width_bits) + 1;
    sequence->height = take(reader, sequence->height_bits) + 1;
    if (!reduced && take(reader, 1)) {
        sequence->delta_frame_id_bits = take(reader, 4) + 2;
        sequence->frame_id_bits = sequence->delta_frame_id_bits + take(reader, 3) + 1;
    }
    sequence->superblock_bits = 6 + take(reader, 1);
    take(reader, 2);
    if (!reduced)
        read_inter_tools(sequence, reader);
    sequence->superres = take(reader, 1);
    sequence->cdef = take(reader, 1);
    sequence->restoration = take(reader, 1);
    read_color_config(sequence, reader, profile);
    sequence->grain_bit = reader->at;
    sequence->film_grain = take(reader, 1);
    return check_end(reader);
}

/* A frame's header, as far as it has been read. */
typedef struct Header {
    Reader *reader;
    Av1Stream *stream;
    const Av1Sequence *sequence;
    Av1Reference own;
    const Av1Reference *primary; /* may be NULL */
    const Av1Reference *references[REFS_PER_FRAME];
    int width;
    bool intra, error_resilient, size_override, intrabc, high_precision_mv, lossless;
} Header;

static void read_superres(Header *header)
{
    const bool scaled = header->sequence->superres && take(header->reader, 1);
    const int denominator = scaled ? take(header->reader, 3) + 9 : 8;
    header->width = (header->own.upscaled_width * 8 + denominator / 2) / denominator;
}

static void read_size(Header *header)
{
    const Av1Sequence *sequence = header->sequence;
    Reader *reader = header->reader;
    const bool may_borrow = !header->intra && header->size_override && !header->error_resilient;
    for (int i = 0; may_borrow && i < REFS_PER_FRAME; i++) {
        if (take(reader, 1)) {
            header->own.upscaled_width = header->references[i]->upscaled_width;
            header->own.height = header->references[i]->height;
            read_superres(header);
            return;
        }
    }
    const bool own = header->size_override;
    header->own.upscaled_width = own ? take(reader, sequence->width_bits) + 1 : sequence->width;
    header->own.height = own ? take(reader, sequence->height_bits) + 1 : sequence->height;
    read_superres(header);
    take_if_flagged(reader, 32); /* render_size */
}

static int read_inter_setup(Header *header, bool integer_mv)
{
    const Av1Sequence *sequence = header->sequence;
    Reader *reader = header->reader;
    if (sequence->order_hint_bits && take(reader, 1)) /* frame_refs_short_signaling */
        return AVERROR(ENOSYS);
    for (int i = 0; i < REFS_PER_FRAME; i++) {
        header->references[i] = &header->stream->references[take(reader, 3)];
        take(reader, sequence->delta_frame_id_bits);
    }
    read_size(header);
    header->high_precision_mv = !integer_mv && take(reader, 1);
    take(reader, take(reader, 1) ? 0 : 2); /* interpolation_filter */
    take(reader, 1 + (sequence->ref_frame_mvs && !header->error_resilient));
    return 0;
}

static int tile_log2(int size, int target)
{
    int bits = 0;
    while (size << bits < target)
        bits++;
    return bits;
}

static int read_even_tiles(Reader *reader, int least_bits, int superblocks)
{
    int bits = least_bits;
    while (bits < tile_log2(1, FFMIN(superblocks, MOST_TILES)) && take(reader, 1))
        bits++;
    return bits;
}

static int read_uneven_tiles(Reader *reader, int superblocks, int limit, int *largest)
{
    int count = 0;
    for (int size; superblocks > 0; superblocks -= size, count++) {
        size = take_below(reader, FFMIN(superblocks, limit)) + 1;
        *largest = FFMAX(*largest, size);
    }
    return tile_log2(1, count);
}

static void read_tile_info(const Header *header)
{
    Reader *reader = header->reader;
    const int shift = header->sequence->superblock_bits, widest_allowed = 4096 >> shift;
    const int columns = AV_CEIL_RSHIFT(header->width, shift);
    const int rows = AV_CEIL_RSHIFT(header->own.height, shift);
    const int least_across = tile_log2(widest_allowed, columns);
    const int least = FFMAX(least_across, tile_log2(4096 * 2304 >> 2 * shift, columns * rows));
    int bits;
    if (take(reader, 1)) {
        bits = read_even_tiles(reader, least_across, columns);
        bits += read_even_tiles(reader, FFMAX(least - bits, 0), rows);
    } else {
        int widest = 1;
        bits = read_uneven_tiles(reader, columns, widest_allowed, &widest);
        const int area = columns * rows >> (least ? least + 1 : 0);
        bits += read_uneven_tiles(reader, rows, FFMAX(area / widest, 1), &(int){0});
    }
    take(reader, bits ? bits + 2 : 0);
}

static void read_segmentation(Header *header)
{
    static const int feature_bits[] = {9, 7, 7, 7, 7, 3, 0, 0};
    Reader *reader = header->reader;
    if (!take(reader, 1))
        return;
    if (header->primary) {
        take_if_flagged(reader, 1);
        if (!take(reader, 1)) {
            memcpy(header->own.quantizer_offsets, header->primary->quantizer_offsets,
                   sizeof(header->own.quantizer_offsets));
            return;
        }
    }
    for (int segment = 0; segment < AV1_SEGMENTS; segment++) {
        const int offset = take_if_flagged(reader, feature_bits[0]);
        header->own.quantizer_offsets[segment] = offset < 256 ? offset : offset - 512;
        for (size_t feature = 1; feature < FF_ARRAY_ELEMS(feature_bits); feature++)
            take_if_flagged(reader, feature_bits[feature]);
    }
}

static void read_quantizers(Header *header)
{
    const Av1Sequence *sequence = header->sequence;
    Reader *reader = header->reader;
    const int base = take(reader, 8);
    int deltas = take_if_flagged(reader, 7);
    const int planes = sequence->mono ? 0 : 1 + take(reader, sequence->separate_uv_delta_q);
    for (int i = 0; i < 2 * planes; i++)
        deltas |= take_if_flagged(reader, 7);
    take_if_flagged(reader, sequence->separate_uv_delta_q ? 12 : 8); /* matrices */
    read_segmentation(header);
    if (base && take(reader, 1)) { /* delta_q, and delta_lf */
        take(reader, 2);
        if (!header->intrabc)
            take_if_flagged(reader, 3);
    }
    header->lossless = !deltas;
    for (int segment = 0; segment < AV1_SEGMENTS; segment++)
        header->lossless &= base + header->own.quantizer_offsets[segment] <= 0;
}

static void read_filters(const Header *header)
{
    const Av1Sequence *sequence = header->sequence;
    Reader *reader = header->reader;
    if (header->intrabc)
        return;
    if (!header->lossless) {
        take(reader, take(reader, 12) && !sequence->mono ? 15 : 3); /* levels, and sharpness */
        for (int deltas = take_if_flagged(reader, 1) ? 10 : 0; deltas; deltas--)
            take_if_flagged(reader, 7);
    }
    if (!header->lossless && sequence->cdef)
        take(reader, (sequence->mono ? 6 : 12) << (take(reader, 4) & 3));
    if (!sequence->restoration || (header->lossless && header->width == header->own.upscaled_width))
        return;
    const bool luma = take(reader, 2), chroma = take(reader, sequence->mono ? 0 : 4);
    if (luma || chroma)
        take_if_flagged(reader, sequence->superblock_bits == 6);
    take(reader, chroma && sequence->is_420);
}

/* It takes a reference before the frame, and one after it or another before. */
static bool may_skip(const Header *header)
{
    const int half = 1 << header->sequence->order_hint_bits >> 1;
    int earlier = 0;
    bool has_other = false;
    for (int i = 0; half && i < REFS_PER_FRAME; i++) {
        const int difference = header->references[i]->order_hint - header->own.order_hint;
        const int distance = (difference & (half - 1)) - (difference & half);
        has_other |= distance > 0 || (distance < 0 && earlier && distance != earlier);
        earlier = distance < 0 ? distance : earlier;
    }
    return earlier && has_other;
}

static void skip_warp_parameter(Reader *reader, int bits)
{
    int left = (2 << bits) + 1, step = 3;
    for (bool first = true; left > 3 << step; first = false) {
        if (!take(reader, 1)) {
            take(reader, step);
            return;
        }
        left -= 1 << step;
        step += !first;
    }
    take_below(reader, left);
}

static void read_global_motion(const Header *header)
{
    Reader *reader = header->reader;
    for (int i = 0; i < REFS_PER_FRAME; i++) {
        if (!take(reader, 1))
            continue;
        const int count = take(reader, 1) ? 4 : take(reader, 1) ? 2 : 6;
        for (int parameter = 0; parameter < count; parameter++)
            skip_warp_parameter(reader, count == 2 ? 8 + header->high_precision_mv : 12);
    }
}

static void read_coding_tools(Header *header)
{
    Reader *reader = header->reader;
    read_tile_info(header);
    read_quantizers(header);
    read_filters(header);
    take(reader, !header->lossless); /* tx_mode */
    if (!header->intra && take(reader, 1))
        take(reader, may_skip(header));
    take(reader,
         1 + (!header->intra && !header->error_resilient && header->sequence->warped_motion));
    if (!header->intra)
        read_global_motion(header);
}

static void refresh(Av1Stream *stream, int slots, Av1Reference reference)
{
    for (int i = 0; i < AV1_REFERENCES; i++)
        if (slots >> i & 1)
            stream->references[i] = reference;
}

static int chosen(Reader *reader, int setting)
{
    return setting == CHOOSE ? take(reader, 1) : setting;
}

static int read_new_frame(Header *header, Av1Frame *frame)
{
    const Av1Sequence *sequence = header->sequence;
    Reader *reader = header->reader;
    const bool reduced = sequence->reduced_still_picture_header;
    const int type = reduced ? KEY_FRAME : take(reader, 2);
    header->own.is_key = type == KEY_FRAME;
    header->intra = type == KEY_FRAME || type == INTRA_ONLY_FRAME;
    frame->inter = type == INTER_FRAME;
    frame->shown = reduced || take(reader, 1);
    frame->takes_grain = frame->shown || take(reader, 1);
    const bool resets = type == SWITCH_FRAME || (type == KEY_FRAME && frame->shown);
    header->error_resilient = resets || take(reader, 1);

    const bool disable_cdf_update = take(reader, 1);
    const bool screen_content = chosen(reader, sequence->screen_content_tools);
    const bool integer_mv = screen_content && chosen(reader, sequence->integer_mv);
    take(reader, sequence->frame_id_bits);
    header->size_override = type == SWITCH_FRAME || (!reduced && take(reader, 1));
    frame->order_hint = header->own.order_hint = take(reader, sequence->order_hint_bits);
    const int primary = header->intra || header->error_resilient ? NO_PRIMARY : take(reader, 3);
    const int refreshed = resets ? ALL_REFERENCES : take(reader, 8);
    if (header->error_resilient && (!header->intra || refreshed != ALL_REFERENCES))
        for (int i = 0; i < AV1_REFERENCES; i++)
            header->stream->references[i].order_hint = take(reader, sequence->order_hint_bits);

    if (header->intra) {
        read_size(header);
        header->intrabc =
            screen_content && header->width == header->own.upscaled_width && take(reader, 1);
    } else if (read_inter_setup(header, integer_mv) < 0) {
        return AVERROR(ENOSYS);
    }
    header->primary = primary == NO_PRIMARY ? NULL : header->references[primary];
    take(reader, !reduced && !disable_cdf_update);
    read_coding_tools(header);
    refresh(header->stream, refreshed, header->own);
    return 0;
}

int av1_read_frame(Av1Stream *stream, Av1Frame *frame, Bytes payload)
{
    Reader reader = {payload, 0};
    *frame = (Av1Frame){0};
    if (!stream->sequence.width)
        return AVERROR_INVALIDDATA;
    if (!stream->sequence.reduced_still_picture_header && take(&reader, 1)) {
        const Av1Reference existing = stream->references[take(&reader, 3)];
        refresh(stream, existing.is_key ? ALL_REFERENCES : 0, existing);
        *frame = (Av1Frame){existing.order_hint, .shown = true};
        return 0;
    }
    const int ret =
        read_new_frame(&(Header){&reader, stream, .sequence = &stream->sequence}, frame);
    frame->bits = reader.at;
    return ret < 0 ? ret : check_end(&reader);
}
