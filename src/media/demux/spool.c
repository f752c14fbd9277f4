#include "src/media/demux/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <libavutil/avstring.h>

#include "src/media/common/file_io.h"
#include "src/media/common/report.h"

enum {
    CHUNK_SIZE = 64 << 10,
};

/*
 * Only an MP4 made of fragments, which an mvex box announces, is sure to read from front to back.
 * Even with its index first, another may keep a track, its chapters or its timecode at the end.
 */
bool spool_is_needed(const AVIOContext *io, const AVInputFormat *format)
{
    if (io->seekable)
        return false;
    if (av_match_name("mp4", format->name))
        return !memmem(io->buf_ptr, io->buf_end - io->buf_ptr, "mvex", 4);
    return av_match_name(format->name, "mxf,gif,apng,image2");
}

static int create_nameless(MediaFile *file, const char *folder)
{
    char *path = av_asprintf("%s/avdenoise-XXXXXX", folder);
    if (!path)
        return AVERROR(ENOMEM);
    file->fd = mkostemp(path, O_CLOEXEC);
    const int ret = file->fd < 0 || unlink(path) ? AVERROR(errno) : 0;
    av_free(path);
    return ret;
}

static int copy(const MediaFile *file, AVIOContext *source)
{
    AVIOContext *sink = file_io_writer(file);
    if (!sink)
        return AVERROR(ENOMEM);
    uint8_t chunk[CHUNK_SIZE];
    int size;
    while (!sink->error && (size = avio_read(source, chunk, sizeof(chunk))) > 0)
        avio_write(sink, chunk, size);
    avio_flush(sink);
    int ret = sink->error;
    file_io_free(&sink);
    if (!ret && lseek(file->fd, 0, SEEK_SET))
        ret = AVERROR(errno);
    return ret;
}

int spool_input(MediaFile *spool, AVIOContext *io)
{
    const char *folder = getenv("TMPDIR");
    if (!folder || !folder[0])
        folder = "/tmp";

    int ret;
    if ((ret = create_nameless(spool, folder)) < 0 || (ret = copy(spool, io)) < 0)
        return report_error(spool->name, "cannot keep a copy in %s: %s; set TMPDIR, or name a file",
                            folder, av_err2str(ret));
    return io->error ? report_error(spool->name, "%s", av_err2str(io->error)) : 0;
}
