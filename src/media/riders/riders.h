/*
 * Riders are the data that a frame's packet holds beside the picture: captions, dynamic HDR, a
 * timecode, or a still's Exif. Encoders lose or mangle most of them. So they are cut out of the
 * source's packet as bytes, travel with the frame, and are put into the encoder's packet for it.
 */
#ifndef SRC_MEDIA_RIDERS_RIDERS_H
#define SRC_MEDIA_RIDERS_RIDERS_H

#include <libavcodec/codec_par.h>
#include <libavcodec/packet.h>
#include <libavutil/frame.h>

#include "src/media/common/bytes.h"

/* One bit each, so that they make sets. */
typedef enum RiderKind {
    RIDER_CAPTIONS = 1 << 0,
    RIDER_TIMECODE = 1 << 1,
    RIDER_DOLBY_VISION = 1 << 2,
    RIDER_HDR10_PLUS = 1 << 3,
    RIDER_HDR_VIVID = 1 << 4,
    RIDER_SMPTE_2094_50 = 1 << 5,
    RIDER_ACTIVE_FORMAT = 1 << 6,
    RIDER_REGISTERED = 1 << 7, /* other data under ITU-T T.35 */
    RIDER_MESSAGES = 1 << 8,   /* other SEI */
    RIDER_EXIF = 1 << 9,
    RIDER_XMP = 1 << 10,
    RIDER_IPTC = 1 << 11,
    RIDER_IMAGE_LABELS = 1 << 12, /* whatever else an image file says */
    RIDER_TRAILER = 1 << 13,      /* what follows a JPEG's picture */
    /* These are only noticed. They cannot follow a picture that is coded anew. */
    RIDER_SIGNATURE = 1 << 14,
    RIDER_MAKER_NOTE = 1 << 15,
    RIDER_ENHANCEMENT = 1 << 16,
    RIDER_SECOND_VIEW = 1 << 17,
    RIDER_SECOND_PAGE = 1 << 18,
    RIDER_END = 1 << 19,
} RiderKind;

typedef struct Riders {
    enum AVCodecID codec; /* of the packet that they were cut from */
    unsigned kinds;       /* those that would be missed; what every file has is not counted */
    int orientation;      /* as Exif numbers them; 0 if there is none */
    Buffer records;
} Riders;

/* For messages. */
const char *riders_name(RiderKind kind);

/* The kinds that can go from one codec's packets into another's. */
unsigned riders_held(enum AVCodecID from, enum AVCodecID to, bool between_images);

/* Cuts them out. The result holds a Riders, with or without any. NULL when memory runs out. */
AVBufferRef *riders_extract(const AVCodecParameters *video, const AVPacket *packet, bool image);

/* Adds those that only the decoder can piece together, and gives them all to the frame. */
int riders_attach(AVFrame *frame, AVBufferRef **holder, AVRational rate);

/* Never NULL. `holder` is a frame's `opaque_ref`. */
const Riders *riders_in(const AVBufferRef *holder);

/* Puts those of these kinds into an encoder's packet. */
int riders_insert(AVPacket *packet, enum AVCodecID codec, const Riders *riders, unsigned kinds);

/* Whether an H.264 or HEVC packet may describe the picture anew, unlike the `last` that did. */
bool riders_find_new_parameters(const AVCodecParameters *video, const AVPacket *packet,
                                uint32_t *last);

#endif
