#include "src/media/demux/image_reader.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "src/media/common/file_io.h"

static const AVRational frame_rate = {25, 1};

void image_reader_open(ImageReader *reader, AVFormatContext *demuxer, const MediaImages *sequence,
                       Fingerprints *prints)
{
    AVStream *video = demuxer->streams[0];
    *reader = (ImageReader){
        .first = demuxer->pb,
        .sequence = sequence,
        .prints = sequence ? prints : NULL,
        .duration = av_rescale_q(1, av_inv_q(frame_rate), video->time_base),
    };
    video->avg_frame_rate = video->r_frame_rate = frame_rate;
    video->nb_frames = sequence ? (int64_t)sequence->count : 1;
    video->start_time = 0;
    video->duration = video->nb_frames * reader->duration;
}

static int read_whole(AVIOContext *io, AVPacket *packet)
{
    const int64_t size = avio_size(io);
    if (size <= 0 || size > INT_MAX - AV_INPUT_BUFFER_PADDING_SIZE || avio_seek(io, 0, SEEK_SET))
        return AVERROR_INVALIDDATA;
    const int ret = av_get_packet(io, packet, (int)size);
    return ret == AVERROR_EOF ? AVERROR_INVALIDDATA : ret;
}

static int read_numbered(const MediaImages *sequence, int64_t number, AVPacket *packet)
{
    const MediaFile file = {.fd = sequence->open(sequence->opaque, number)};
    int ret = AVERROR(errno);
    if (file.fd >= 0) {
        AVIOContext *io = file_io_reader(&file);
        ret = io ? read_whole(io, packet) : AVERROR(ENOMEM);
        file_io_free(&io);
        close(file.fd);
    }
    if (ret < 0)
        av_log(NULL, AV_LOG_ERROR, "image %" PRId64 ": %s\n", number, av_err2str(ret));
    return ret;
}

int image_reader_read(ImageReader *reader, AVPacket *packet)
{
    const MediaImages *sequence = reader->sequence;
    const size_t index = reader->images_read;
    if (index && (!sequence || index == sequence->count))
        return AVERROR_EOF;

    int ret = index ? read_numbered(sequence, sequence->numbers[index], packet)
                    : read_whole(reader->first, packet);
    if (ret < 0 ||
        (reader->prints && (ret = fingerprints_take(reader->prints, (int64_t)index, 1)) < 0))
        return ret;
    packet->pts = packet->dts = (int64_t)reader->images_read++ * reader->duration;
    packet->duration = reader->duration;
    packet->flags |= AV_PKT_FLAG_KEY;
    return 0;
}
