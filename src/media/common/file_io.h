/* libav's I/O over a descriptor, so that no file name is ever taken for a protocol. */
#ifndef SRC_MEDIA_COMMON_FILE_IO_H
#define SRC_MEDIA_COMMON_FILE_IO_H

#include <libavformat/avio.h>

#include "src/media/common/compat.h"
#include "src/media/common/media.h"

/* `file` must outlive the result. Both return NULL when memory runs out. */
AVIOContext *file_io_reader(const MediaFile *file);
AVIOContext *file_io_writer(const MediaFile *file);

/* The pieces of those two, for I/O that does more. */
typedef struct FileCalls {
    int (*read)(void *opaque, uint8_t *data, int size);
    int (*write)(void *opaque, CompatWriteByte *data, int size);
    int64_t (*seek)(void *opaque, int64_t offset, int whence);
} FileCalls;

AVIOContext *file_io_create(void *opaque, FileCalls calls);
int file_io_read(const MediaFile *file, uint8_t *data, int size);
int file_io_write(const MediaFile *file, const uint8_t *data, int size);

bool file_io_is_seekable(int fd, bool writing);
bool file_io_is_regular(int fd);

/* Negative unless it is a regular file. */
int64_t file_io_size(int fd);

/* Another descriptor for the same regular file, through which it can be read; or -1 with errno. */
int file_io_open_to_read(int fd);

/* Reports a failure in `ret`, or one that libav met in a buffered write and did not return. */
int file_io_check_write(const AVIOContext *io, const char *name, int ret);

/* Neither flushes nor closes the descriptor. */
void file_io_free(AVIOContext **io);

#endif
