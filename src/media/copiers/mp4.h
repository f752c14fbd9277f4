/* What the files of the MP4 copier share. The original's header is the body of its moov box. */
#ifndef SRC_MEDIA_COPIERS_MP4_H
#define SRC_MEDIA_COPIERS_MP4_H

#include "src/media/copiers/tree.h"

#define BOX(type) ((uint32_t)bytes_be(BYTES(type), 0, 4))

/* Those of a video's sample entry that describe its encoding. */
#define MP4_CODING_BOXES                                                                           \
    "avcC hvcC av1C vpcC vvcC apvC esds glbl d263 dvc1 m4ds jp2h strf SMI  ACLR ARES APRG btrt "   \
    "sinf fiel lhvC hvcE avcE mvcC"

enum {
    MP4_VIDEO_FIELDS = 78, /* the bytes before the boxes of a sample entry */
    MP4_AUDIO_FIELDS = 28,
};

static inline bool box_next(Bytes *rest, Node *box)
{
    return tree_next(&tree_of_boxes, rest, box);
}

/* The body of a box by its path, such as "mdia minf". Empty if there is none. */
Bytes box_at(Bytes boxes, const char *path);

/* These two take the body of a trak box. */
int64_t mp4_track_id(Bytes track);
Node mp4_sample_entry(Bytes track);

Bytes mp4_find_track(Bytes movie, int64_t id);
Bytes mp4_find_layers(Bytes movie); /* the whole of a box that describes a second view */
TrackFacts mp4_describe(const Original *original, int key, int width, int height);

/* Whether a box holds offsets, times or a signature that would be false in the remake. */
bool mp4_is_stale(const Node *box, const Remake *remake);

/* As Copier.list_left(), for one box outside the header, and for all inside it. */
void mp4_list_box(const Node *box, const Remake *remake, const char *known, Buffer *names);
void mp4_list_movie(Bytes movie, const Remake *remake, Buffer *names);

/* Writes a moov box, for samples that have moved by `shift` and end at `end`. */
void mp4_merge_movie(Buffer *out, Bytes made, Bytes original, const Remake *remake, int64_t shift,
                     int64_t end);

#endif
