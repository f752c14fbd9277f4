/* What an input says of how its picture is shown, wherever in the file it says so. */
#ifndef SRC_MEDIA_DEMUX_LABELS_H
#define SRC_MEDIA_DEMUX_LABELS_H

#include <libavutil/dovi_meta.h>

#include "src/media/demux/input.h"

/* Of any stream. The type is libav's, where the copier knows none. */
TrackFacts labels_of_track(const Input *input, const AVStream *stream);
int labels_track_key(const Input *input, const AVStream *stream);

/* Tells the demuxer's streams what only a later libav would have. */
int labels_complete(Input *input);

/* The bitstream's word outranks the container's. NULL if neither has this much. */
const void *labels_find(const Input *input, enum AVFrameSideDataType in_frame,
                        enum AVPacketSideDataType in_stream, size_t size);

Turn labels_turn(const Input *input);
Crop labels_crop(const Input *input);

/* A tag that demuxers put on the file, on the video or on a track of its own; or NULL. */
const char *labels_find_tag(const Input *input, const char *key);

/* NULL if there is none. */
const AVDOVIDecoderConfigurationRecord *labels_dolby_record(const Input *input);

/* Whether the picture has the wrong colours in a player without Dolby Vision. */
bool labels_need_dolby(const Input *input);

#endif
