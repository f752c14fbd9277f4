/* Places the job's zones in the frames as they are coded, and tells which apply to each. */
#ifndef SRC_MEDIA_FILTER_ZONES_H
#define SRC_MEDIA_FILTER_ZONES_H

#include "src/media/demux/input.h"

/* The zones of a frame, as the library takes them. */
typedef struct ZoneSet {
    struct ZoneSet *earlier;
    int first; /* 1 if the list starts with the job's own strengths, for want of any in its settings
                */
    int count;
    avd_zone list[];
} ZoneSet;

typedef struct PlacedZone {
    avd_zone zone;
    int64_t from, until; /* numbers or timestamps */
    bool applies, has_applied;
} PlacedZone;

typedef struct FrameZones {
    const MediaJob *job;
    const Input *input;
    PlacedZone *placed; /* as the job's */
    avd_zone base;
    bool keep_pixels; /* some zone has a strength of 0 */
    ZoneSet *sets;    /* the newest first; all last as long as the denoiser */
} FrameZones;

/* For frames of this size, and settings that it may change. `zones` starts zeroed, and needs
 * closing even if opening fails. */
int frame_zones_open(FrameZones *zones, const MediaJob *job, const Input *input, Shape shape,
                     avd_settings *settings);
void frame_zones_close(FrameZones *zones);

/* Sets NULL if the job has no zones. */
int frame_zones_find(FrameZones *zones, const ZoneSet **set, int64_t number, int64_t pts);

/* Warns of those that no frame has been in. */
void frame_zones_tell_of_unused(const FrameZones *zones);

/* Puts the source's samples back where a zone's strength is 0. The frames are of one format. */
int frame_zones_restore(const ZoneSet *set, AVFrame *result, const AVFrame *source);

#endif
