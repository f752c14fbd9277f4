/* Everything that differs between FFmpeg 5.1 and later versions. */
#ifndef SRC_MEDIA_COMMON_COMPAT_H
#define SRC_MEDIA_COMMON_COMPAT_H

#include <limits.h>
#include <stdbool.h>
#include <string.h>

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/hdr_dynamic_metadata.h>
#include <libavutil/intreadwrite.h>

/* Before, the muxer declared a delay only for Opus, and left the times to its caller. */
#define COMPAT_MATROSKA_ADDS_CODEC_DELAY (LIBAVFORMAT_VERSION_MAJOR >= 60)

#define COMPAT_MATROSKA_HOLDS_HDR10_PLUS (LIBAVFORMAT_VERSION_INT >= AV_VERSION_INT(60, 16, 100))
#define COMPAT_READS_CROPPING            (LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 19, 100)) /* 7.1 */

/* Where FFmpeg does not know a kind of side data yet, its name stands for one that nothing has. */
#define COMPAT_NO_FRAME_DATA ((enum AVFrameSideDataType)INT_MAX)
#define COMPAT_NO_PKT_DATA   AV_PKT_DATA_NB

#if COMPAT_READS_CROPPING
#define COMPAT_PKT_DATA_CROPPING AV_PKT_DATA_FRAME_CROPPING
#else
#define COMPAT_PKT_DATA_CROPPING COMPAT_NO_PKT_DATA
#endif

#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(62, 28, 100) /* FFmpeg 8.1 */
#define COMPAT_FRAME_DATA_EXIF AV_FRAME_DATA_EXIF
#else
#define COMPAT_FRAME_DATA_EXIF COMPAT_NO_FRAME_DATA
#endif

#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(63, 1, 100) /* FFmpeg 9.0 */
#define COMPAT_FRAME_DATA_SMPTE_2094_50 AV_FRAME_DATA_DYNAMIC_HDR_SMPTE_2094_APP5
#define COMPAT_PKT_DATA_DOVI_LAYER_CONF AV_PKT_DATA_HEVC_CONF
#else
#define COMPAT_FRAME_DATA_SMPTE_2094_50 COMPAT_NO_FRAME_DATA
#define COMPAT_PKT_DATA_DOVI_LAYER_CONF COMPAT_NO_PKT_DATA
#endif

#if LIBAVFORMAT_VERSION_MAJOR >= 61
typedef const uint8_t CompatWriteByte;
#else
typedef uint8_t CompatWriteByte;
#endif

/* A number given with a packet comes back with its frame. */
#ifdef AV_CODEC_FLAG_COPY_OPAQUE
#define COMPAT_FLAG_FOR_NUMBERS AV_CODEC_FLAG_COPY_OPAQUE
#else
#define COMPAT_FLAG_FOR_NUMBERS 0
#endif

static inline void compat_number_packet(AVCodecContext *decoder, AVPacket *packet, intptr_t number)
{
#ifdef AV_CODEC_FLAG_COPY_OPAQUE
    (void)decoder;
    packet->opaque = (void *)number;
#else
    (void)packet;
    decoder->reordered_opaque = number;
#endif
}

static inline uintptr_t compat_frame_number(const AVFrame *frame)
{
#ifdef AV_CODEC_FLAG_COPY_OPAQUE
    return (uintptr_t)frame->opaque;
#else
    return frame->reordered_opaque;
#endif
}

/* Matroska keeps HDR10+ beside a block, as a T.35 payload. Later FFmpegs unpack and pack that. */
enum {
    COMPAT_MAX_HDR10_PLUS = 1024,
    COMPAT_HDR10_PLUS_HEAD = 6,
};

/* Returns the payload's size, or 0. */
static inline size_t compat_get_hdr10_plus(const AVPacket *packet,
                                           uint8_t payload[COMPAT_MAX_HDR10_PLUS])
{
    size_t size;
#if COMPAT_MATROSKA_HOLDS_HDR10_PLUS
    static const uint8_t head[COMPAT_HDR10_PLUS_HEAD] = {0xb5, 0, 0x3c, 0, 1, 4};
    const void *data = av_packet_get_side_data(packet, AV_PKT_DATA_DYNAMIC_HDR10_PLUS, NULL);
    uint8_t *rest = mempcpy(payload, head, sizeof(head));
    size = COMPAT_MAX_HDR10_PLUS - sizeof(head);
    return data && av_dynamic_hdr_plus_to_t35(data, &rest, &size) >= 0 ? sizeof(head) + size : 0;
#else
    enum {
        ID_SIZE = 8,
        ID_OF_T35 = 4
    };
    const uint8_t *data =
        av_packet_get_side_data(packet, AV_PKT_DATA_MATROSKA_BLOCKADDITIONAL, &size);
    if (size <= ID_SIZE || size > COMPAT_MAX_HDR10_PLUS || AV_RB64(data) != ID_OF_T35)
        return 0;
    memcpy(payload, data + ID_SIZE, size - ID_SIZE);
    return size - ID_SIZE;
#endif
}

static inline int compat_set_hdr10_plus(AVPacket *packet, const uint8_t *payload, size_t size)
{
#if COMPAT_MATROSKA_HOLDS_HDR10_PLUS
    AVDynamicHDRPlus data = {0};
    if (size < COMPAT_HDR10_PLUS_HEAD ||
        av_dynamic_hdr_plus_from_t35(&data, payload + COMPAT_HDR10_PLUS_HEAD,
                                     size - COMPAT_HDR10_PLUS_HEAD) < 0)
        return 0; /* no player could read it either */
    uint8_t *side = av_packet_new_side_data(packet, AV_PKT_DATA_DYNAMIC_HDR10_PLUS, sizeof(data));
    if (!side)
        return AVERROR(ENOMEM);
    memcpy(side, &data, sizeof(data));
    return 0;
#else
    (void)packet, (void)payload, (void)size;
    return AVERROR(ENOSYS);
#endif
}

/* Whether the picture is a grid of tiles, each of which libav gives as a stream, as in HEIC. */
static inline bool compat_has_tiles(const AVFormatContext *demuxer)
{
#if LIBAVFORMAT_VERSION_MAJOR >= 61
    for (unsigned i = 0; i < demuxer->nb_stream_groups; i++)
        if (demuxer->stream_groups[i]->type == AV_STREAM_GROUP_PARAMS_TILE_GRID)
            return true;
#endif
    (void)demuxer;
    return false;
}

static inline int64_t *compat_frame_duration(AVFrame *frame)
{
#if LIBAVUTIL_VERSION_MAJOR >= 58
    return &frame->duration;
#else
    return &frame->pkt_duration;
#endif
}

static inline enum AVFieldOrder compat_field_order(const AVFrame *frame)
{
#ifdef AV_FRAME_FLAG_INTERLACED
    const bool interlaced = frame->flags & AV_FRAME_FLAG_INTERLACED;
    const bool top_first = frame->flags & AV_FRAME_FLAG_TOP_FIELD_FIRST;
#else
    const bool interlaced = frame->interlaced_frame;
    const bool top_first = frame->top_field_first;
#endif
    if (!interlaced)
        return AV_FIELD_PROGRESSIVE;
    return top_first ? AV_FIELD_TT : AV_FIELD_BB;
}

static inline void compat_set_field_order(AVFrame *frame, enum AVFieldOrder order)
{
    if (order == compat_field_order(frame))
        return;
#ifdef AV_FRAME_FLAG_INTERLACED
    frame->flags &= ~(AV_FRAME_FLAG_INTERLACED | AV_FRAME_FLAG_TOP_FIELD_FIRST);
    frame->flags |= (order != AV_FIELD_PROGRESSIVE ? AV_FRAME_FLAG_INTERLACED : 0) |
                    (order == AV_FIELD_TT ? AV_FRAME_FLAG_TOP_FIELD_FIRST : 0);
#else
    frame->interlaced_frame = order != AV_FIELD_PROGRESSIVE;
    frame->top_field_first = order == AV_FIELD_TT;
#endif
}

/* The list ends with AV_PIX_FMT_NONE. NULL means any format. */
static inline const enum AVPixelFormat *compat_pixel_formats(const AVCodec *codec)
{
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 13, 100)
    const void *formats;
    if (avcodec_get_supported_config(NULL, codec, AV_CODEC_CONFIG_PIX_FORMAT, 0, &formats, NULL))
        return NULL;
    return formats;
#else
    return codec->pix_fmts;
#endif
}

/* The list ends with 0/0. NULL means any rate. */
static inline const AVRational *compat_frame_rates(const AVCodec *codec)
{
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 13, 100)
    const void *rates;
    if (avcodec_get_supported_config(NULL, codec, AV_CODEC_CONFIG_FRAME_RATE, 0, &rates, NULL))
        return NULL;
    return rates;
#else
    return codec->supported_framerates;
#endif
}

/* Whether the decoder has said that a codec with both modes was used losslessly. */
static inline bool compat_decoded_losslessly(const AVCodecContext *decoder, const AVFrame *frame)
{
#ifdef AV_FRAME_FLAG_LOSSLESS
    (void)decoder;
    return frame->flags & AV_FRAME_FLAG_LOSSLESS;
#else
    (void)frame;
    return decoder->properties & FF_CODEC_PROPERTY_LOSSLESS;
#endif
}

/* A stream's side data by position; NULL past the end. */
static inline const AVPacketSideData *compat_side_data(const AVStream *stream, int index)
{
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)
    const AVCodecParameters *parameters = stream->codecpar;
    return index < parameters->nb_coded_side_data ? &parameters->coded_side_data[index] : NULL;
#else
    return index < stream->nb_side_data ? &stream->side_data[index] : NULL;
#endif
}

static inline const AVPacketSideData *compat_find_side_data(const AVStream *stream,
                                                            enum AVPacketSideDataType type)
{
    const AVPacketSideData *data;
    for (int i = 0; (data = compat_side_data(stream, i)); i++)
        if (data->type == type)
            break;
    return data;
}

/* Replaces any side data of the same type. */
static inline int compat_set_side_data(AVStream *stream, enum AVPacketSideDataType type,
                                       const uint8_t *data, size_t size)
{
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)
    AVCodecParameters *parameters = stream->codecpar;
    const AVPacketSideData *added = av_packet_side_data_new(
        &parameters->coded_side_data, &parameters->nb_coded_side_data, type, size, 0);
    uint8_t *copy = added ? added->data : NULL;
#else
    uint8_t *copy = av_stream_new_side_data(stream, type, size);
#endif
    if (!copy)
        return AVERROR(ENOMEM);
    memcpy(copy, data, size);
    return 0;
}

#endif
