/*
 * What the files of the Matroska copier share. The original's header is its elements for the
 * segment's facts, tracks, chapters, attachments and tags, wherever in the file they stood.
 */
#ifndef SRC_MEDIA_COPIERS_MATROSKA_H
#define SRC_MEDIA_COPIERS_MATROSKA_H

#include "src/media/copiers/tree.h"

enum {
    MKV_EBML = 0x1a45dfa3,
    MKV_DOC_TYPE = 0x4282,
    MKV_VOID = 0xec,
    MKV_CRC = 0xbf,
    MKV_SEGMENT = 0x18538067,
    MKV_CLUSTER = 0x1f43b675,
    MKV_CUES = 0x1c53bb6b,
    MKV_ATTACHMENTS = 0x1941a469,

    MKV_SEEK_HEAD = 0x114d9b74,
    MKV_SEEK = 0x4dbb,
    MKV_SEEK_ID = 0x53ab,
    MKV_SEEK_POSITION = 0x53ac,

    MKV_INFO = 0x1549a966,
    MKV_SEGMENT_UID = 0x73a4,
    MKV_TIME_SCALE = 0x2ad7b1,
    MKV_DURATION = 0x4489,
    MKV_MUXING_APP = 0x4d80,
    MKV_WRITING_APP = 0x5741,

    MKV_TRACKS = 0x1654ae6b,
    MKV_TRACK = 0xae,
    MKV_TRACK_NUMBER = 0xd7,
    MKV_TRACK_UID = 0x73c5,
    MKV_TRACK_TYPE = 0x83,
    MKV_TRACK_TIME_SCALE = 0x23314f,
    MKV_LACING = 0x9c,
    MKV_MIN_CACHE = 0x6de7,
    MKV_MAX_CACHE = 0x6df8,
    MKV_OVERLAY = 0x6fab,
    MKV_ENCODINGS = 0x6d80,
    MKV_FRAME_DURATION = 0x23e383,
    MKV_FIELD_DURATION = 0x234e7a,
    MKV_MAX_ADDITION = 0x55ee,
    MKV_ADDITION_MAPPING = 0x41e4,
    MKV_CODEC = 0x86,
    MKV_CODEC_PRIVATE = 0x63a2,
    MKV_CODEC_NAME = 0x258688,
    MKV_CODEC_DELAY = 0x56aa,
    MKV_PRE_ROLL = 0x56bb,
    MKV_AUDIO = 0xe1,

    MKV_VIDEO = 0xe0,
    MKV_WIDTH = 0xb0,
    MKV_HEIGHT = 0xba,
    MKV_INTERLACED = 0x9a,
    MKV_FIELD_ORDER = 0x9d,
    MKV_ALPHA = 0x53c0,
    MKV_RAW_FORMAT = 0x2eb524,
    MKV_COLOUR = 0x55b0,
    MKV_CROP_BOTTOM = 0x54aa,
    MKV_CROP_TOP = 0x54bb,
    MKV_CROP_LEFT = 0x54cc,
    MKV_CROP_RIGHT = 0x54dd,
    MKV_DISPLAY_WIDTH = 0x54b0,
    MKV_DISPLAY_HEIGHT = 0x54ba,
    MKV_DISPLAY_UNIT = 0x54b2,
    MKV_PROJECTION = 0x7670,
    MKV_PROJECTION_TYPE = 0x7671,
    MKV_YAW = 0x7673,
    MKV_ROLL = 0x7675,

    MKV_CHAPTERS = 0x1043a770,
    MKV_EDITION = 0x45b9,
    MKV_CHAPTER = 0xb6,
    MKV_CHAPTER_START = 0x91,
    MKV_CHAPTER_END = 0x92,

    MKV_TAGS = 0x1254c367,
    MKV_TAG = 0x7373,
    MKV_TARGETS = 0x63c0,
    MKV_TARGET_TRACK = 0x63c5,
    MKV_SIMPLE_TAG = 0x67c8,
    MKV_TAG_NAME = 0x45a3,
    MKV_TAG_STRING = 0x4487,
};

#define IS_ONE_OF(id, ...) element_is_among(id, (const uint32_t[]){__VA_ARGS__, 0})

static inline bool element_is_among(uint32_t id, const uint32_t *ids)
{
    while (*ids && *ids != id)
        ids++;
    return *ids;
}

static inline bool element_next(Bytes *rest, Node *element)
{
    return tree_next(&tree_of_elements, rest, element);
}

/* Empty, or 0, if there is none. */
static inline Bytes element_body(Bytes elements, uint32_t id)
{
    return tree_find(&tree_of_elements, elements, id).body;
}

static inline uint64_t element_number(Bytes elements, uint32_t id)
{
    const Bytes body = element_body(elements, id);
    return bytes_be(body, 0, (int)FFMIN(body.size, 8));
}

static inline void element_put_number(Buffer *out, uint32_t id, uint64_t number)
{
    const size_t begun = tree_of_elements.begin(out, id);
    buffer_put_be(out, 8, number);
    tree_of_elements.end(out, begun);
}

/* Whether libav makes a stream of this track. */
bool matroska_is_stream(Bytes track);
Bytes matroska_find_track(Bytes header, int key);

/* Writes one of the header's elements, or nothing if it would be empty. */
void matroska_merge(Buffer *out, uint32_t id, Bytes made, Bytes original, const Remake *remake);

#endif
