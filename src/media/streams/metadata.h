/* Carries over tags, timecode, chapters and programs. */
#ifndef SRC_MEDIA_STREAMS_METADATA_H
#define SRC_MEDIA_STREAMS_METADATA_H

#include "src/media/streams/layout.h"

/* Copies tags and flags. `recoded` leaves out the tags that describe the old bitstream. */
int metadata_label_stream(const Layout *layout, AVStream *stream, const AVStream *source,
                          bool recoded);

/* Copies what belongs to the file as a whole, once its streams are there. */
int metadata_copy(const Layout *layout);

/* In microseconds. */
void metadata_shift_chapters(AVFormatContext *muxer, int64_t shift);

/* Lists the tags and flags that are nowhere in `found`, which may be NULL. */
void metadata_list_missing(Buffer *list, const AVDictionary *tags, int flags, const Input *found);

/* Whether an MP4 or QuickTime muxer must write free-form keys in place of its usual tags. */
bool metadata_needs_keys(const AVFormatContext *muxer);

#endif
