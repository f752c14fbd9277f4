/* How each codec stores its riders. Only the files of this folder need it. */
#ifndef SRC_MEDIA_RIDERS_SYNTAX_H
#define SRC_MEDIA_RIDERS_SYNTAX_H

#include "src/media/riders/riders.h"

/* Forms below 256 are the types of SEI messages, which other codecs share where they can. */
enum {
    FORM_T35 = 4,
    FORM_CLOCK = 256, /* a byte each for hours, minutes, seconds, frames, and dropping of frames */
    FORM_OWN,         /* in the syntax of the source's codec */
};

typedef struct Record {
    RiderKind kind;
    int form;
    Bytes bytes;
} Record;

/* The records of some kinds that are yet to be read. */
typedef struct Records {
    Bytes rest;
    unsigned kinds;
    enum AVCodecID source;
} Records;

void records_add(Riders *riders, RiderKind kind, int form, Bytes bytes);
bool records_next(Records *records, Record *record);

/* Finds the kind from the payload, which starts with its country code. */
void records_add_t35(Riders *riders, Bytes payload);

typedef struct RiderSyntax {
    enum AVCodecID codec;
    bool image;
    unsigned from_any, from_same; /* the kinds that it takes from any codec, and from itself */
    void (*extract)(Riders *riders, Bytes packet, Bytes extradata);
    /* Writes the whole of the new packet. */
    void (*insert)(Buffer *out, Bytes packet, Records records);
} RiderSyntax;

#define RIDERS_OF_T35                                                                              \
    (RIDER_CAPTIONS | RIDER_HDR10_PLUS | RIDER_HDR_VIVID | RIDER_SMPTE_2094_50 |                   \
     RIDER_ACTIVE_FORMAT | RIDER_REGISTERED)
#define RIDERS_OF_IMAGES (RIDER_EXIF | RIDER_XMP | RIDER_IPTC | RIDER_IMAGE_LABELS | RIDER_TRAILER)

extern const RiderSyntax riders_h264, riders_hevc, riders_av1, riders_mpeg2;
extern const RiderSyntax riders_jpeg, riders_png, riders_tiff, riders_webp, riders_dpx, riders_exr;

/* Exif is laid out like a TIFF file. Gives the place of a tag's value in its first directory. */
bool tiff_find_tag(Bytes tiff, int tag, Bytes *value);
bool tiff_is_big_endian(Bytes tiff);
int tiff_orientation(Bytes tiff);

#endif
