#include "src/media/riders/syntax.h"

#include <libavutil/mem.h>
#include <libavutil/pixdesc.h>
#include <libavutil/timecode.h>

#include "src/media/common/compat.h"
#include "src/media/common/packets.h"

enum {
    MAX_TRIPLETS = 31, /* a message counts its captions in five bits */
    TRIPLET = 3,
};

#define CAPTIONS_START "\xb5\0\x31GA94\3"

static const RiderSyntax *const syntaxes[] = {
    &riders_h264, &riders_hevc, &riders_av1,  &riders_mpeg2, &riders_jpeg,
    &riders_png,  &riders_tiff, &riders_webp, &riders_dpx,   &riders_exr,
};

static const RiderSyntax *syntax_of(enum AVCodecID codec)
{
    for (size_t i = 0; i < FF_ARRAY_ELEMS(syntaxes); i++)
        if (syntaxes[i]->codec == codec)
            return syntaxes[i];
    return NULL;
}

const char *riders_name(RiderKind kind)
{
    static const char *const names[] = {
        "the closed captions",
        "the frames' timecodes",
        "the Dolby Vision data",
        "the HDR10+ data",
        "the HDR Vivid data",
        "the SMPTE 2094-50 data",
        "the active format description",
        "the frames' registered user data",
        "the frames' SEI messages",
        "the Exif data",
        "the XMP data",
        "the IPTC data",
        "the image's text and other labels",
        "the gain map, preview or video after the photo",
        "the content credentials",
        "the camera maker's note",
        "Dolby Vision's enhancement layer",
        "the video's second view or layer",
        "the image's second page",
    };
    _Static_assert(1 << FF_ARRAY_ELEMS(names) == RIDER_END, "every kind has a name");
    return names[av_log2(kind)];
}

unsigned riders_held(enum AVCodecID from, enum AVCodecID to, bool between_images)
{
    /* VP9 has no place of its own, but Matroska has one beside it. */
    if (to == AV_CODEC_ID_VP9)
        return COMPAT_MATROSKA_HOLDS_HDR10_PLUS ? RIDER_HDR10_PLUS : 0;
    const RiderSyntax *syntax = syntax_of(to);
    if (!syntax || (syntax->image && !between_images))
        return 0;
    return syntax->from_any | (from == to ? syntax->from_same : 0);
}

void records_add(Riders *riders, RiderKind kind, int form, Bytes bytes)
{
    riders->kinds |= kind;
    buffer_put_be(&riders->records, 4, kind);
    buffer_put_be(&riders->records, 2, form);
    buffer_put_be(&riders->records, 4, bytes.size);
    buffer_put(&riders->records, bytes);
}

bool records_next(Records *records, Record *record)
{
    while (records->rest.size) {
        const Bytes head = bytes_take(&records->rest, 10);
        *record = (Record){(RiderKind)bytes_be(head, 0, 4), (int)bytes_be(head, 4, 2),
                           bytes_take(&records->rest, bytes_be(head, 6, 4))};
        if (record->kind & records->kinds)
            return true;
    }
    return false;
}

void records_add_t35(Riders *riders, Bytes payload)
{
    const struct {
        Bytes start;
        RiderKind kind;
    } providers[] = {
        {BYTES("\xb5\0\x3c\0\1\4"), RIDER_HDR10_PLUS},
        {BYTES("\xb5\0\x3b\0\0\x08\0"), RIDER_DOLBY_VISION},
        {BYTES("\x26\0\4"), RIDER_HDR_VIVID},
        {BYTES("\xb5\0\x90\0\1"), RIDER_SMPTE_2094_50},
        {BYTES("\xb5\0\x31"
               "DTG1"),
         RIDER_ACTIVE_FORMAT},
        {BYTES("\xb5\0\x31GA94\6"), RIDER_ACTIVE_FORMAT},
        {BYTES(""), RIDER_REGISTERED},
    };
    /* The decoder gathers captions from both fields. The others describe the old picture: film
     * grain, and LCEVC's enhancement. */
    if (bytes_start_with(payload, BYTES(CAPTIONS_START)) ||
        bytes_start_with(payload, BYTES("\xb5\x58\x90\1")) ||
        bytes_start_with(payload, BYTES("\xb4\0\x50\0")))
        return;
    size_t i = 0;
    while (!bytes_start_with(payload, providers[i].start))
        i++;
    records_add(riders, providers[i].kind, FORM_T35, payload);
}

static void free_riders(void *opaque, uint8_t *data)
{
    (void)opaque;
    buffer_close(&((Riders *)data)->records);
    av_free(data);
}

AVBufferRef *riders_extract(const AVCodecParameters *video, const AVPacket *packet, bool image)
{
    Riders *riders = av_mallocz(sizeof(*riders));
    AVBufferRef *holder =
        riders ? av_buffer_create((uint8_t *)riders, sizeof(*riders), free_riders, NULL, 0) : NULL;
    if (!holder) {
        av_free(riders);
        return NULL;
    }
    riders->codec = video->codec_id;
    buffer_open(&riders->records);

    const RiderSyntax *syntax = syntax_of(video->codec_id);
    if (syntax && (image || !syntax->image))
        syntax->extract(riders, (Bytes){packet->data, packet->size},
                        (Bytes){video->extradata, video->extradata_size});
    uint8_t payload[COMPAT_MAX_HDR10_PLUS];
    const size_t size = compat_get_hdr10_plus(packet, payload);
    if (size && !(riders->kinds & RIDER_HDR10_PLUS))
        records_add_t35(riders, (Bytes){payload, size});
    return holder;
}

/* In equal shares, which is how a source with more than one message has them. */
static void add_captions(Riders *riders, Bytes triplets)
{
    for (size_t left; (left = triplets.size / TRIPLET);) {
        const size_t count = left / ((left + MAX_TRIPLETS - 1) / MAX_TRIPLETS);
        uint8_t message[sizeof(CAPTIONS_START) + 2 + MAX_TRIPLETS * TRIPLET] = CAPTIONS_START;
        uint8_t *end = message + sizeof(CAPTIONS_START) - 1;
        *end++ = 0x40 | count;
        *end++ = 0xff;
        end = mempcpy(end, bytes_take(&triplets, count * TRIPLET).data, count * TRIPLET);
        *end++ = 0xff;
        records_add(riders, RIDER_CAPTIONS, FORM_T35, (Bytes){message, end - message});
    }
}

/* H.264 packs it among fields whose lengths only the old stream's headers know. */
static void add_clock(Riders *riders, const uint32_t *timecodes, AVRational rate)
{
    char text[AV_TIMECODE_STR_SIZE];
    av_timecode_make_smpte_tc_string2(text, rate, timecodes[1], 0, 0);
    uint8_t clock[] = {0, 0, 0, 0, text[8] == ';'};
    for (int i = 0; i < 4; i++)
        clock[i] = 10 * (text[3 * i] - '0') + text[3 * i + 1] - '0';
    records_add(riders, RIDER_TIMECODE, FORM_CLOCK, (Bytes){clock, sizeof(clock)});
}

static int add_orientation(AVFrame *frame, int orientation)
{
    /* The matrix's a, b, c and d for Exif's numbers 2 to 8. */
    static const int signs[][4] = {{-1, 0, 0, 1}, {-1, 0, 0, -1}, {1, 0, 0, -1}, {0, 1, 1, 0},
                                   {0, 1, -1, 0}, {0, -1, -1, 0}, {0, -1, 1, 0}};
    if (orientation < 2 || orientation > 8 ||
        av_frame_get_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX))
        return 0;
    const int *s = signs[orientation - 2], one = 1 << 16;
    const int32_t matrix[] = {s[0] * one, s[1] * one, 0, s[2] * one, s[3] * one, 0, 0, 0, 1 << 30};
    AVFrameSideData *data =
        av_frame_new_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX, sizeof(matrix));
    if (!data)
        return AVERROR(ENOMEM);
    memcpy(data->data, matrix, sizeof(matrix));
    return 0;
}

int riders_attach(AVFrame *frame, AVBufferRef **holder, AVRational rate)
{
    av_buffer_unref(&frame->opaque_ref);
    FFSWAP(AVBufferRef *, frame->opaque_ref, *holder);
    if (!frame->opaque_ref)
        return 0;

    Riders *riders = (Riders *)frame->opaque_ref->data;
    if (riders->codec == AV_CODEC_ID_HEVC &&
        av_pix_fmt_desc_get(frame->format)->flags & AV_PIX_FMT_FLAG_ALPHA)
        riders->kinds &= ~RIDER_SECOND_VIEW; /* the second layer has been decoded, as alpha */
    const AVFrameSideData *data = av_frame_get_side_data(frame, AV_FRAME_DATA_A53_CC);
    if (data)
        add_captions(riders, (Bytes){data->data, data->size});
    data = av_frame_get_side_data(frame, AV_FRAME_DATA_S12M_TIMECODE);
    if (data && data->size >= sizeof(uint32_t[2]) && *(const uint32_t *)data->data)
        add_clock(riders, (const uint32_t *)data->data, rate);
    const int ret = add_orientation(frame, riders->orientation);
    return ret < 0 ? ret : buffer_error(&riders->records);
}

const Riders *riders_in(const AVBufferRef *holder)
{
    static const Riders none;
    return holder ? (const Riders *)holder->data : &none;
}

int riders_insert(AVPacket *packet, enum AVCodecID codec, const Riders *riders, unsigned kinds)
{
    const Records records = {buffer_bytes(&riders->records), kinds, riders->codec};
    Record first;
    if (!records_next(&(Records){records.rest, kinds, riders->codec}, &first))
        return 0;
    if (codec == AV_CODEC_ID_VP9)
        return compat_set_hdr10_plus(packet, first.bytes.data, first.bytes.size);

    Buffer out;
    buffer_open(&out);
    syntax_of(codec)->insert(&out, (Bytes){packet->data, packet->size}, records);
    const int ret = packet_replace_data(packet, &out);
    buffer_close(&out);
    return ret;
}
