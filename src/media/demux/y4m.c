#include "src/media/demux/y4m.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <libavutil/avstring.h>
#include <libavutil/imgutils.h>
#include <libavutil/pixdesc.h>

#include "src/media/common/file_io.h"

enum {
    MAX_HEADER = 4096, /* of the stream or of a frame */
};

static const char frame_header[] = "FRAME\n";

static int read_line(AVIOContext *io, char line[MAX_HEADER])
{
    for (int i = 0; i < MAX_HEADER && !avio_feof(io); i++)
        if ((line[i] = (char)avio_r8(io)) == '\n') {
            line[i] = '\0';
            return 0;
        }
    av_log(NULL, AV_LOG_ERROR, "the y4m header has no end\n");
    return AVERROR_INVALIDDATA;
}

/* Mixed or unknown interlacing is as good as unflagged. */
static bool is_useful(const char *field)
{
    if (field[0] == 'I')
        return field[1] && strchr("ptb", field[1]);
    return strchr("WHFA", field[0]) || av_strstart(field, "XCOLORRANGE=", NULL);
}

/* libav would take "mono14" for "mono", and "420p11" for "420". */
static enum AVPixelFormat format_named(const char *space)
{
    if (av_match_name(space, "420jpeg,420mpeg2,420paldv"))
        return AV_PIX_FMT_YUV420P;
    if (av_match_name(space, "444alpha"))
        return AV_PIX_FMT_YUVA444P;
    const char *depth;
    const bool gray = av_stristart(space, "mono", &depth);
    if (!gray && strspn(space, "0124") != 3)
        return AV_PIX_FMT_NONE;
    if (!gray)
        depth = space + 3 + (av_tolower(space[3]) == 'p');
    if (depth[strspn(depth, "0123456789")])
        return AV_PIX_FMT_NONE;

    char name[32];
    const bool deep = depth[0] && strcmp(depth, "8") != 0;
    snprintf(name, sizeof(name), "%s%.3s%s%.4s%s", gray ? "gray" : "yuv", gray ? "" : space,
             gray ? "" : "p", deep ? depth : "", deep ? "le" : "");
    return av_get_pix_fmt(name);
}

/* libav is told a colour space that it knows, and its answer is put right afterwards. */
static int take_colour_space(Y4mReader *reader, const char *space, char *tidy, size_t size)
{
    if ((reader->format = format_named(space)) == AV_PIX_FMT_NONE) {
        av_log(NULL, AV_LOG_ERROR, "the y4m colour space '%.20s' is unknown\n", space);
        return AVERROR_INVALIDDATA;
    }
    const bool sited = av_match_name(space, "420,420jpeg,420mpeg2,420paldv");
    av_strlcatf(tidy, size, " C");
    for (const char *letter = sited ? space : "444"; *letter; letter++)
        av_strlcatf(tidy, size, "%c", av_tolower(*letter));
    return 0;
}

int y4m_read_header(Y4mReader *reader, AVIOContext *io)
{
    char line[MAX_HEADER], tidy[MAX_HEADER + 16] = "YUV4MPEG2", *rest;
    int ret = read_line(io, line);
    if (ret < 0)
        return ret;
    const char *space = NULL;
    for (char *field = av_strtok(line, " \t\r", &rest); field;
         field = av_strtok(NULL, " \t\r", &rest)) {
        if (field[0] == 'C')
            space = field + 1;
        else if (is_useful(field))
            av_strlcatf(tidy, sizeof(tidy), " %s", field);
        else if (!space) /* C's forerunner */
            av_strstart(field, "XYSCSS=", &space);
    }
    reader->format = AV_PIX_FMT_YUV420P;
    if (space && (ret = take_colour_space(reader, space, tidy, sizeof(tidy))) < 0)
        return ret;
    const int size = (int)av_strlcat(tidy, "\n", sizeof(tidy));

    uint8_t *buffer = av_memdup(tidy, size);
    reader->io = io;
    if (buffer && (reader->header = avio_alloc_context(buffer, size, 0, NULL, NULL, NULL, NULL)))
        return 0;
    av_free(buffer);
    return AVERROR(ENOMEM);
}

int y4m_start(Y4mReader *reader, AVStream *video)
{
    AVCodecParameters *picture = video->codecpar;
    picture->format = reader->format;
    const int size = av_image_get_buffer_size(picture->format, picture->width, picture->height, 1);
    if (size < 0)
        return size;
    const int64_t bytes = reader->io->seekable ? avio_size(reader->io) - avio_tell(reader->io) : 0;
    video->duration = bytes > 0 ? bytes / (size + (int64_t)strlen(frame_header)) : AV_NOPTS_VALUE;
    reader->frame_size = size;
    reader->first_position = avio_tell(reader->io);
    reader->pool = av_buffer_pool_init((size_t)size + AV_INPUT_BUFFER_PADDING_SIZE, NULL);
    return reader->pool ? 0 : AVERROR(ENOMEM);
}

void y4m_close(Y4mReader *reader)
{
    av_buffer_pool_uninit(&reader->pool);
    file_io_free(&reader->header);
}

int y4m_seek(Y4mReader *reader, int64_t frame)
{
    AVIOContext *io = reader->io;
    const int64_t back = avio_tell(io);
    const int64_t position =
        reader->first_position + frame * (reader->frame_size + (int64_t)strlen(frame_header));
    unsigned char header[sizeof(frame_header) - 1];
    const bool found = avio_seek(io, position, SEEK_SET) >= 0 &&
                       avio_read(io, header, sizeof(header)) == sizeof(header) &&
                       !memcmp(header, frame_header, sizeof(header));
    const int64_t ret = avio_seek(io, found ? position : back, SEEK_SET);
    if (found)
        reader->frames_read = frame;
    return ret < 0 ? (int)ret : found;
}

static int skip_frame_header(AVIOContext *io)
{
    static const char magic[] = "FRAME";

    for (size_t i = 0; i < MAX_HEADER; i++) {
        const int byte = avio_r8(io);
        if (io->eof_reached)
            return i ? AVERROR_INVALIDDATA : AVERROR_EOF;
        if (i < strlen(magic) && byte != magic[i])
            break;
        if (byte == '\n')
            return 0;
    }
    return AVERROR_INVALIDDATA;
}

int y4m_read(Y4mReader *reader, AVPacket *packet)
{
    const int ret = skip_frame_header(reader->io);
    if (ret < 0)
        return ret;

    AVBufferRef *buffer = av_buffer_pool_get(reader->pool);
    if (!buffer)
        return AVERROR(ENOMEM);
    if (avio_read(reader->io, buffer->data, reader->frame_size) != reader->frame_size) {
        av_buffer_unref(&buffer);
        av_log(NULL, AV_LOG_ERROR, "the last frame is cut short\n");
        return AVERROR_INVALIDDATA;
    }
    memset(buffer->data + reader->frame_size, 0, AV_INPUT_BUFFER_PADDING_SIZE);

    packet->buf = buffer;
    packet->data = buffer->data;
    packet->size = reader->frame_size;
    packet->pts = packet->dts = reader->frames_read++;
    packet->duration = 1;
    packet->flags = AV_PKT_FLAG_KEY;
    return 0;
}

void y4m_write(AVIOContext *io, const AVPacket *packet)
{
    const AVFrame *frame = (const AVFrame *)packet->data;
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(frame->format);
    avio_write(io, (const uint8_t *)frame_header, (int)strlen(frame_header));
    for (int plane = 0; plane < layout->nb_components; plane++) {
        const int size = av_image_get_linesize(frame->format, frame->width, plane);
        const int rows = AV_CEIL_RSHIFT(frame->height, plane % 3 ? layout->log2_chroma_h : 0);
        for (int y = 0; y < rows; y++)
            avio_write(io, frame->data[plane] + (ptrdiff_t)y * frame->linesize[plane], size);
    }
    avio_flush(io);
}
