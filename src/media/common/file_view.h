/*
 * A file's bytes by their place, beside libav's own reading. Of a pipe, only the start and the
 * end of what has passed through can be had.
 */
#ifndef SRC_MEDIA_COMMON_FILE_VIEW_H
#define SRC_MEDIA_COMMON_FILE_VIEW_H

#include <libavformat/avio.h>

#include "src/media/common/bytes.h"
#include "src/media/common/fingerprints.h"

enum {
    FILE_VIEW_TAIL = 64 << 10,
};

typedef struct FileView {
    MediaFile file;
    bool seekable;
    int64_t size;         /* of a pipe: so far */
    int64_t position;     /* of the reader, which leaves the descriptor's own alone */
    int64_t hidden_box;   /* the place of an MP4 box that the reader shows as free space; or 0 */
    Fingerprints *prints; /* of what the reader reads; may be NULL */
    bool keeps_head, keeps_tail;
    Buffer head, tail;
} FileView;

/* `view` must not move until it is closed. One that is zeroed may be closed too. With `whole`, the
 * file is a regular one that counts from its start, wherever its descriptor stands. */
int file_view_open(FileView *view, const MediaFile *file, bool whole);
void file_view_close(FileView *view);

/* As file_io_reader(). */
AVIOContext *file_view_reader(FileView *view);

/* Adds as many of these bytes to `out` as are there. */
int file_view_read(const FileView *view, int64_t offset, int64_t size, Buffer *out);

/* Adds the last FILE_VIEW_TAIL bytes, or all. */
int file_view_read_tail(const FileView *view, Buffer *out);

#endif
