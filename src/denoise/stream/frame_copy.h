/* Copies of frames, which are reused, and whose height is rounded up to split into like fields. */
#ifndef SRC_DENOISE_STREAM_FRAME_COPY_H
#define SRC_DENOISE_STREAM_FRAME_COPY_H

#include "base/region.h"
#include "src/denoise/plan/settings.h"
#include "src/denoise/stream/combing.h"

typedef struct FrameCopy {
    struct FrameCopy *next; /* in a list */
    avd_planes planes;
    Region region; /* which, unlike the heap, gives its memory back at once */

    /* Of a frame on its way in. */
    avd_hints hints;
    bool wanted; /* it is more than context */
    /* Of a result. */
    avd_frame_info info;
    bool has[FIELDS];
} FrameCopy;

/* Makes sure that the list of spares has one, and returns its first, or NULL. */
FrameCopy *copies_spare(FrameCopy **spares, const Settings *settings);

/* From the head of one list to the head of another. */
void copies_move(FrameCopy **to, FrameCopy **from);
void copies_free(FrameCopy **list);

int field_height(const Settings *settings, int plane);
avd_planes field_of(const FrameCopy *copy, int field);
void copy_field(const FrameCopy *to, const FrameCopy *from, int field, const Settings *settings);

/* Rows past the frame's end repeat the last of their field. */
void copy_in(const FrameCopy *to, const avd_planes *from, const Settings *settings);
void copy_out(const avd_planes *to, const FrameCopy *from, const Settings *settings);

#endif
