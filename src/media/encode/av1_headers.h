/*
 * Reads just enough of AV1's headers to find where each ends, which is the place of its film grain.
 * The names are those of the specification. What no encoder writes by default is AVERROR(ENOSYS).
 */
#ifndef SRC_MEDIA_ENCODE_AV1_HEADERS_H
#define SRC_MEDIA_ENCODE_AV1_HEADERS_H

#include "src/media/common/bytes.h"

enum {
    AV1_REFERENCES = 8,
    AV1_SEGMENTS = 8,
};

typedef struct Av1Sequence {
    bool reduced_still_picture_header;
    int width_bits, height_bits, width, height;
    int frame_id_bits, delta_frame_id_bits, order_hint_bits; /* 0 where there is none */
    int superblock_bits;
    bool warped_motion, ref_frame_mvs, superres, cdef, restoration;
    int screen_content_tools, integer_mv; /* 2 if each frame chooses */
    bool mono, is_420, separate_uv_delta_q;
    bool film_grain;
    int grain_bit; /* where that flag is */
} Av1Sequence;

/* What a frame leaves for those that refer to it. */
typedef struct Av1Reference {
    bool is_key;
    int order_hint, upscaled_width, height;
    int quantizer_offsets[AV1_SEGMENTS];
} Av1Reference;

/* Starts zeroed. */
typedef struct Av1Stream {
    Av1Sequence sequence;
    Av1Reference references[AV1_REFERENCES];
} Av1Stream;

typedef struct Av1Frame {
    int order_hint;
    bool shown, inter;
    bool takes_grain; /* it is a new frame, and is shown now or later */
    int bits;         /* of its header, without the grain */
} Av1Frame;

int av1_read_sequence(Av1Stream *stream, Bytes payload);
int av1_read_frame(Av1Stream *stream, Av1Frame *frame, Bytes payload);

#endif
