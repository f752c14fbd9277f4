#include "src/media/common/file_view.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/media/common/file_io.h"

enum {
    MAX_HEAD = 256 << 20,
    CHUNK = 64 << 10,
};

int file_view_open(FileView *view, const MediaFile *file, bool whole)
{
    struct stat status;
    file_view_close(view);
    *view = (FileView){.file = *file, .keeps_head = true, .keeps_tail = true};
    buffer_open(&view->head);
    buffer_open(&view->tail);
    if (fstat(file->fd, &status))
        return AVERROR(errno);
    view->seekable = whole || file_io_is_seekable(file->fd, false);
    view->size = view->seekable ? status.st_size : 0;
    return 0;
}

void file_view_close(FileView *view)
{
    buffer_close(&view->head);
    buffer_close(&view->tail);
}

static void keep(FileView *view, Bytes bytes)
{
    Buffer *tail = &view->tail;
    view->size += (int64_t)bytes.size;
    if ((view->keeps_head &= view->size <= MAX_HEAD))
        buffer_put(&view->head, bytes);
    if (!view->keeps_tail)
        return;
    if (buffer_bytes(tail).size > 2 * FILE_VIEW_TAIL) {
        memcpy(tail->str, tail->str + tail->len - FILE_VIEW_TAIL, FILE_VIEW_TAIL);
        tail->len = FILE_VIEW_TAIL;
    }
    buffer_put(tail, bytes);
}

static int read_from_pipe(void *opaque, uint8_t *data, int size)
{
    FileView *view = opaque;
    const int count = file_io_read(&view->file, data, size);
    if (count > 0)
        keep(view, (Bytes){data, count});
    return count;
}

static int read_from_file(void *opaque, uint8_t *data, int size)
{
    FileView *view = opaque;
    const ssize_t count = pread(view->file.fd, data, size, view->position);
    if (count <= 0)
        return count ? AVERROR(errno) : AVERROR_EOF;
    const int ret = view->prints ? fingerprints_take(view->prints, view->position, count) : 0;
    for (int i = 0; view->hidden_box && i < 4; i++) {
        const int64_t at = view->hidden_box + 4 + i - view->position;
        if (at >= 0 && at < count)
            data[at] = "free"[i];
    }
    view->position += count;
    view->size = FFMAX(view->size, view->position); /* a recording may still be growing */
    return ret < 0 ? ret : (int)count;
}

static int64_t seek(void *opaque, int64_t offset, int whence)
{
    FileView *view = opaque;
    if (whence & AVSEEK_SIZE)
        return view->size;
    return (whence & ~AVSEEK_FORCE) == SEEK_SET && offset >= 0 ? view->position = offset
                                                               : AVERROR(EINVAL);
}

AVIOContext *file_view_reader(FileView *view)
{
    return file_io_create(view, view->seekable ? (FileCalls){read_from_file, NULL, seek}
                                               : (FileCalls){read_from_pipe, NULL, NULL});
}

int file_view_read(const FileView *view, int64_t offset, int64_t size, Buffer *out)
{
    if (!view->seekable)
        buffer_put(out, bytes_at(buffer_bytes(&view->head), offset, size));
    while (view->seekable && size > 0 && offset >= 0 && offset < view->size) {
        uint8_t chunk[CHUNK];
        const ssize_t count = pread(view->file.fd, chunk, FFMIN(size, CHUNK), offset);
        if (count <= 0)
            return count ? AVERROR(errno) : AVERROR(EIO);
        buffer_put(out, (Bytes){chunk, count});
        offset += count;
        size -= count;
    }
    return buffer_error(out);
}

int file_view_read_tail(const FileView *view, Buffer *out)
{
    const int64_t size = FFMIN(view->size, FILE_VIEW_TAIL);
    if (view->seekable)
        return file_view_read(view, view->size - size, size, out);
    buffer_put(out, bytes_from(buffer_bytes(&view->tail), view->tail.len - size));
    return buffer_error(out);
}
