/*
 * A copier moves what libav does not know from an MP4 or Matroska file into another of its family.
 * libav still writes the new file. The copier then merges the two headers, box by box or element
 * by element, without reading what it moves.
 *
 * A track that libav cannot describe is written as a stand-in of a kind whose packets pass through
 * untouched, and gets its own description back in that merge.
 */
#ifndef SRC_MEDIA_COPIERS_COPIER_H
#define SRC_MEDIA_COPIERS_COPIER_H

#include <libavcodec/codec_id.h>
#include <libavutil/avutil.h>

#include "src/media/common/file_view.h"
#include "src/media/common/shape.h"

typedef struct Copier Copier;

/* What a copier has read of the input. */
typedef struct Original {
    const Copier *copier; /* NULL for a file of another family */
    const FileView *view;
    Buffer header;
    bool dialect; /* QuickTime and not MP4, or WebM and not Matroska */
    bool fragmented;
    int64_t second_view; /* the place of a box that libav is better off without; or 0 */
    int hidden_tracks;   /* which libav does not even list */
} Original;

/* What not every libav tells of a track. */
typedef struct TrackFacts {
    enum AVMediaType type;
    bool can_stand_in;
    bool second_view;
    bool is_webvtt;
    enum AVCodecID raw_sound;
    Crop crop;
    bool sized_for_display; /* after that cropping */
    double yaw, roll;       /* in degrees */
} TrackFacts;

typedef enum TrackForm {
    TRACK_DENOISED,
    TRACK_COPIED,
    TRACK_CONVERTED,
    TRACK_STAND_IN,
} TrackForm;

/* A track's key is its ID in MP4, and its place among libav's streams in Matroska. */
typedef struct MadeTrack {
    int key;
    TrackForm form;
} MadeTrack;

/* How the new file differs from the original. */
typedef struct Remake {
    const MadeTrack *tracks; /* in the new file's order */
    int track_count;
    bool same_kind, same_dialect, quicktime;
    bool same_codec, same_colours, same_shape, dolby_vision;
    bool cut;             /* it has only a range of the original, or its times have moved */
    int64_t start, end;   /* the original's times at its own 0 and at its end, in nanoseconds */
    const char *timecode; /* of its first frame; may be NULL */
} Remake;

struct Copier {
    const char *demuxer; /* one of its names */
    int (*read)(Original *original);
    TrackFacts (*describe)(const Original *original, int key, int width, int height);

    /* Lists what cannot go into this remake; or, for NULL, into a file of another family. */
    int (*list_left)(const Original *original, const Remake *remake, Buffer *names);

    /* Whether the chapters need libav's writing, and the bytes that libav has to leave free. */
    bool (*needs_chapters)(const Original *original, const Remake *remake);
    int64_t (*room)(const Original *original);

    /* For a pipe: the size of the header that starts these bytes, or 0 if more is needed. Then
     * that header merged, and what has to follow the file's end. */
    size_t (*header_size)(Bytes written);
    int (*merge_header)(const Original *original, const Remake *remake, Bytes made, Buffer *out);
    int (*append)(const Original *original, const Remake *remake, AVIOContext *out);

    /* For a file that libav has finished, which `out` writes to. Returns its size, or an error. */
    int64_t (*rewrite)(const Original *original, const Remake *remake, const FileView *made,
                       AVIOContext *out);
};

extern const Copier copier_mp4, copier_matroska;

/* NULL for a track that the new file lacks. */
static inline const MadeTrack *remake_find_track(const Remake *remake, int64_t key)
{
    for (int i = 0; i < remake->track_count; i++)
        if (remake->tracks[i].key == key)
            return &remake->tracks[i];
    return NULL;
}

#endif
