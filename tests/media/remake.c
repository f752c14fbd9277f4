#include "tests/media/remake.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include <libavformat/avformat.h>

#include "src/media/common/file_io.h"

enum {
    TRACKS = 2,
    MOST_GROWTH = 16,
    MOST_ADDED = 16 << 10,
};

#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0 : ((void)fprintf(stderr, "failed: %s\n", #condition), abort()))

static MediaFile new_file(Bytes contents)
{
    const MediaFile file = {"test", memfd_create("test", 0)};
    REQUIRE(write(file.fd, contents.data, contents.size) == (ssize_t)contents.size);
    return file;
}

static void add_track(AVFormatContext *muxer, enum AVCodecID codec)
{
    AVStream *stream = avformat_new_stream(muxer, NULL);
    REQUIRE(stream);
    stream->id = stream->index + 1;
    stream->codecpar->codec_id = codec;
    stream->codecpar->codec_type = avcodec_get_type(codec);
    stream->codecpar->width = stream->codecpar->height = 64;
    stream->codecpar->sample_rate = 48000;
    stream->codecpar->ch_layout = (AVChannelLayout)AV_CHANNEL_LAYOUT_MONO;
}

static void write_with_libav(const Copier *copier, int64_t room, AVIOContext *io)
{
    AVFormatContext *muxer;
    AVPacket *packet = av_packet_alloc();
    REQUIRE(packet && avformat_alloc_output_context2(&muxer, NULL, copier->demuxer, NULL) >= 0);
    muxer->pb = io;
    muxer->flags |= AVFMT_FLAG_BITEXACT;
    add_track(muxer, AV_CODEC_ID_MPEG4);
    add_track(muxer, AV_CODEC_ID_MP3);
    muxer->metadata_header_padding = (int)room;
    for (int64_t i = 0; copier == &copier_mp4 && i < room; i++)
        avio_w8(io, 0);
    REQUIRE(avformat_write_header(muxer, NULL) >= 0);
    for (int i = 0; i < TRACKS; i++) {
        REQUIRE(av_new_packet(packet, sizeof(REMAKE_SAMPLE)) >= 0);
        memcpy(packet->data, REMAKE_SAMPLE, sizeof(REMAKE_SAMPLE));
        packet->stream_index = i;
        packet->pts = packet->dts = 0;
        packet->duration = 1000;
        packet->flags = AV_PKT_FLAG_KEY;
        REQUIRE(av_interleaved_write_frame(muxer, packet) >= 0);
    }
    REQUIRE(av_write_trailer(muxer) >= 0);
    avformat_free_context(muxer);
    av_packet_free(&packet);
}

static void make_file(const Copier *copier, const Original *original, const Remake *remake,
                      Buffer *out)
{
    const MediaFile file = new_file(BYTES(""));
    AVIOContext *io = file_io_writer(&file);
    FileView made = {0};
    REQUIRE(io);
    write_with_libav(copier, original ? copier->room(original) : 0, io);
    REQUIRE(file_view_open(&made, &file, true) >= 0);
    const int64_t size = original ? copier->rewrite(original, remake, &made, io) : made.size;
    avio_flush(io);
    REQUIRE(size > 0 && file_view_open(&made, &file, true) >= 0);
    REQUIRE(file_view_read(&made, 0, size, out) >= 0);
    file_view_close(&made);
    file_io_free(&io);
    close(file.fd);
}

void remake_plain_file(const Copier *copier, Buffer *out)
{
    make_file(copier, NULL, NULL, out);
}

static void ask_everything(const Original *original, const Remake *remake)
{
    Buffer names;
    buffer_open(&names);
    REQUIRE(original->copier->list_left(original, NULL, &names) >= 0);
    REQUIRE(original->copier->list_left(original, remake, &names) >= 0);
    buffer_close(&names);
    original->copier->needs_chapters(original, remake);
    for (int i = 0; i < TRACKS; i++) {
        const Crop crop = original->copier->describe(original, remake->tracks[i].key, 64, 64).crop;
        REQUIRE(FFMIN(crop.left, crop.right) >= 0 && crop.left + crop.right < 64);
        REQUIRE(FFMIN(crop.top, crop.bottom) >= 0 && crop.top + crop.bottom < 64);
    }
}

bool remake_file(const Copier *copier, Bytes bytes, Remake remake, Buffer *out)
{
    const int first_key = copier == &copier_mp4;
    const MadeTrack tracks[TRACKS] = {
        {first_key, TRACK_DENOISED},
        {first_key + 1, remake.same_kind ? TRACK_COPIED : TRACK_STAND_IN},
    };
    remake.tracks = tracks;
    remake.track_count = TRACKS;

    const MediaFile file = new_file(bytes);
    FileView view = {0};
    Original original = {.copier = copier, .view = &view};
    buffer_open(&original.header);
    REQUIRE(file_view_open(&view, &file, true) >= 0 && copier->read(&original) >= 0);
    if (original.copier) {
        ask_everything(&original, &remake);
        make_file(copier, &original, &remake, out);
    }
    buffer_close(&original.header);
    file_view_close(&view);
    close(file.fd);
    return original.copier;
}

static AVPacket *new_packet(Bytes bytes)
{
    AVPacket *packet = av_packet_alloc();
    REQUIRE(packet && av_new_packet(packet, (int)bytes.size) >= 0);
    if (bytes.size)
        memcpy(packet->data, bytes.data, bytes.size);
    return packet;
}

void remake_packet(enum AVCodecID codec, Bytes source, Bytes made, Buffer *out)
{
    /* The source has no padding, so that a sanitizer sees a read of one byte too many. */
    const AVPacket bare = {.data = (uint8_t *)source.data, .size = (int)source.size};
    AVBufferRef *riders = riders_extract(&(AVCodecParameters){.codec_id = codec}, &bare, true);
    AVPacket *packet = new_packet(made);
    REQUIRE(riders);
    REQUIRE(riders_insert(packet, codec, riders_in(riders), riders_held(codec, codec, true)) >= 0);
    buffer_put(out, (Bytes){packet->data, packet->size});
    av_packet_free(&packet);
    av_buffer_unref(&riders);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const enum AVCodecID codecs[] = {
        AV_CODEC_ID_H264, AV_CODEC_ID_HEVC, AV_CODEC_ID_AV1,  AV_CODEC_ID_MPEG2VIDEO,
        AV_CODEC_ID_PNG,  AV_CODEC_ID_TIFF, AV_CODEC_ID_WEBP, AV_CODEC_ID_MJPEG,
        AV_CODEC_ID_DPX,  AV_CODEC_ID_EXR,
    };
    static const Copier *const copiers[] = {&copier_mp4, &copier_matroska};
    const Bytes bytes = {data, size};
    const Remake remake = {
        .same_kind = size & 1,
        .same_dialect = size & 2,
        .same_codec = size & 4,
        .same_colours = size & 4,
        .same_shape = size & 8,
        .cut = size & 16,
        .start = size & 16 ? 40000000 : 0,
        .end = size & 16 ? 900000000 : INT64_MAX,
    };
    Buffer out;
    buffer_open(&out);
    av_log_set_level(AV_LOG_QUIET);
    for (size_t i = 0; i < FF_ARRAY_ELEMS(copiers); i++, av_bprint_clear(&out))
        if (remake_file(copiers[i], bytes, remake, &out))
            REQUIRE(out.len < MOST_GROWTH * size + MOST_ADDED &&
                    bytes_contain(buffer_bytes(&out), BYTES(REMAKE_SAMPLE)));
    for (size_t i = 0; i < FF_ARRAY_ELEMS(codecs); i++, av_bprint_clear(&out)) {
        remake_packet(codecs[i], bytes, bytes, &out);
        REQUIRE(out.len < MOST_GROWTH * size + MOST_ADDED);
    }
    buffer_close(&out);
    return 0;
}
