#include "src/media/streams/header.h"

#include "src/media/common/compat.h"
#include "src/media/common/container.h"
#include "src/media/common/report.h"
#include "src/media/streams/metadata.h"

enum {
    MAX_PEERS_TRIED = 8, /* a muxer that takes so many streams of a kind takes any number */
    MOVIE_TIME_SCALE = 90000,
};

/* A fragment is held in memory until it is whole. */
static const char fragment_options[] = "movflags=+frag_keyframe+delay_moov+default_base_moof "
                                       "min_frag_duration=500000 frag_size=33554432";

static bool has_colour_tags(const AVCodecParameters *video)
{
    return video->color_primaries != AVCOL_PRI_UNSPECIFIED ||
           video->color_trc != AVCOL_TRC_UNSPECIFIED ||
           (video->color_space != AVCOL_SPC_UNSPECIFIED && video->color_space != AVCOL_SPC_RGB);
}

/* Edit lists count in this unit, so it should measure the video's ticks and milliseconds too. */
static int64_t movie_time_scale(const AVStream *video)
{
    const int64_t ticks = video->time_base.den;
    const int64_t common = ticks / av_gcd(ticks, 1000) * 1000;
    if (common <= MOVIE_TIME_SCALE)
        return common;
    return FFMIN(ticks, MOVIE_TIME_SCALE);
}

static int add_mp4_options(AVDictionary **options, const AVFormatContext *muxer,
                           const AVStream *video)
{
    int ret = av_dict_set_int(options, "movie_timescale", movie_time_scale(video), 0);
    if (ret >= 0 && (!muxer->pb->seekable || !strcmp(muxer->oformat->name, "ismv")))
        ret = av_dict_parse_string(options, fragment_options, "=", " ", AV_DICT_APPEND);
    if (ret >= 0 && metadata_needs_keys(muxer))
        ret = av_dict_set(options, "movflags", "+use_metadata_tags", AV_DICT_APPEND);
    if (ret >= 0 && has_colour_tags(video->codecpar)) /* or it takes all three to be written */
        ret = av_dict_set(options, "movflags", "+write_colr", AV_DICT_APPEND);
    return ret;
}

int header_write(AVFormatContext *muxer, const AVStream *video, const char *file_name,
                 const AVDictionary *more)
{
    /* Deep y4m, and FLAC or TrueHD in MP4, are behind this in some versions. */
    muxer->strict_std_compliance = FF_COMPLIANCE_EXPERIMENTAL;

    AVDictionary *options = NULL;
    int ret = av_dict_copy(&options, more, 0);
    if (ret >= 0 && container_is_mp4_family(muxer->oformat))
        ret = add_mp4_options(&options, muxer, video);
    else if (ret >= 0 && container_is_transport_stream(muxer->oformat))
        ret = av_dict_set(&options, "mpegts_copyts", "1", 0);
    if (ret >= 0 && container_is_blu_ray(muxer->oformat, file_name))
        ret = av_dict_set(&options, "mpegts_m2ts_mode", "1", 0);

    report_take_complaint();
    if (ret >= 0)
        ret = avformat_write_header(muxer, &options);
    av_dict_free(&options);
    return ret;
}

/* The new stream's parameters are empty. NULL when memory runs out. */
static AVCodecParameters *add_blank(AVFormatContext *trial, const AVCodecContext *video)
{
    AVStream *stream = avformat_new_stream(trial, NULL);
    if (!stream)
        return NULL;
    stream->time_base = video->time_base;
    stream->avg_frame_rate = video->framerate;
    return stream->codecpar;
}

static int add_likeness(AVFormatContext *trial, const AVCodecContext *video,
                        const AVCodecParameters *parameters)
{
    AVCodecParameters *blank = add_blank(trial, video);
    return blank ? avcodec_parameters_copy(blank, parameters) : AVERROR(ENOMEM);
}

static int try_header(AVFormatContext *trial, const Layout *layout, const AVCodecParameters *added)
{
    const AVCodecContext *video = layout->encoder->context;
    AVCodecParameters *blank = add_blank(trial, video);
    int ret = blank ? encoder_parameters(layout->encoder, blank) : AVERROR(ENOMEM);

    for (unsigned i = 0; ret >= 0 && i < layout->muxer->nb_streams; i++) {
        const AVStream *peer = layout->muxer->streams[i];
        if (peer != layout->routes[layout->input->video->index].stream &&
            peer->codecpar->codec_type == added->codec_type &&
            !(peer->disposition & AV_DISPOSITION_ATTACHED_PIC) &&
            trial->nb_streams <= MAX_PEERS_TRIED)
            ret = add_likeness(trial, video, peer->codecpar);
    }
    if (ret < 0 || (ret = add_likeness(trial, video, added)) < 0)
        return ret;
    return header_write(trial, trial->streams[0], layout->name, NULL);
}

bool header_would_accept(const Layout *layout, const AVCodecParameters *added)
{
    AVFormatContext *trial = NULL;
    AVIOContext *memory = NULL;
    int ret = avformat_alloc_output_context2(&trial, layout->muxer->oformat, NULL, NULL);
    if (ret >= 0 && (ret = avio_open_dyn_buf(&memory)) >= 0) {
        trial->pb = memory;
        ret = try_header(trial, layout, added);
    }
    avformat_free_context(trial);

    uint8_t *written = NULL;
    if (memory)
        avio_close_dyn_buf(memory, &written);
    av_free(written);
    report_take_complaint();
    return ret >= 0;
}
