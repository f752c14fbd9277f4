#include "src/media/mux/images.h"

#include "src/media/common/file_io.h"
#include "src/media/common/report.h"
#include "src/media/streams/header.h"

static int mux_one(AVFormatContext *muxer, const AVStream *model, AVPacket *packet,
                   const char *name)
{
    AVStream *stream = avformat_new_stream(muxer, NULL);
    if (!stream)
        return AVERROR(ENOMEM);
    stream->time_base = model->time_base;
    stream->sample_aspect_ratio = model->sample_aspect_ratio;
    packet->pts = packet->dts = 0;

    int ret;
    if ((ret = avcodec_parameters_copy(stream->codecpar, model->codecpar)) < 0 ||
        (ret = header_write(muxer, stream, name, NULL)) < 0 ||
        (ret = av_write_frame(muxer, packet)) < 0)
        return ret;
    return av_write_trailer(muxer);
}

static int write_file(const MediaFile *file, const AVFormatContext *model, AVPacket *packet)
{
    if (!(packet->flags & AV_PKT_FLAG_KEY))
        return report_error(file->name, "%s pictures do not stand alone; use .png, .tif or .jpg",
                            avcodec_get_name(model->streams[0]->codecpar->codec_id));

    AVFormatContext *muxer = NULL;
    AVIOContext *io = file_io_writer(file);
    int ret =
        io ? avformat_alloc_output_context2(&muxer, model->oformat, NULL, NULL) : AVERROR(ENOMEM);
    if (ret >= 0) {
        muxer->pb = io;
        ret = mux_one(muxer, model->streams[0], packet, file->name);
    }
    ret = file_io_check_write(io, file->name, ret);
    avformat_free_context(muxer);
    file_io_free(&io);
    return ret;
}

int images_write(const MediaSequence *sequence, int64_t number, const AVFormatContext *model,
                 AVPacket *packet)
{
    MediaFile file;
    if (!sequence->open(sequence->opaque, number, &file))
        return REPORTED;
    const int ret = write_file(&file, model, packet);
    return sequence->close(sequence->opaque, &file) ? ret : REPORTED;
}
