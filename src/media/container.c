#include "src/media/container.h"

#include <stdio.h>
#include <string.h>

#include <libavutil/avstring.h>

#include "src/media/compat.h"
#include "src/media/media.h"

/* These muxers cannot be asked, and some write any codec in a form that nothing can read. */
static const struct {
    const char *containers, *codecs;
} known_codecs[] = {
    {"mpegts", "h264,hevc,mpeg2video,mpeg4,aac,aac_latm,ac3,eac3,mp2,mp3,dts,truehd,opus,"
               "dvb_subtitle,dvb_teletext"},
    {"mpeg,vob,svcd,dvd", "mpeg2video,mp2,mp3,ac3,dts,pcm_dvd,dvd_subtitle"},
    {"mxf", "mpeg2video,pcm_s16le,pcm_s24le"},
    {"ogg,ogv", "theora,vorbis,opus,flac,speex"},
};

static bool is_one_of(const AVOutputFormat *container, const char *names)
{
    return av_match_name(container->name, names);
}

/* AVFMT_NOFILE marks playlists, devices and the like, which open files or URLs of their own. */
static const char *name_if_writable(const AVOutputFormat *container)
{
    if (!container || container->video_codec == AV_CODEC_ID_NONE)
        return NULL;
    if (container->flags & AVFMT_NOFILE && !container_is_images(container))
        return NULL;
    /* The first are for a network or a chain of muxers, and the rest hold only cover art. */
    if (is_one_of(container, "rtp,rtp_mpegts,rtsp,sap,fifo,tee,mp3,flac,aiff"))
        return NULL;
    return container->name;
}

static const AVOutputFormat *guess_from_extension(const char *extension)
{
    char file_name[32]; /* libav would read a percent sign in the real name as a pattern */
    if (snprintf(file_name, sizeof(file_name), "x.%s", extension) >= (int)sizeof(file_name))
        return NULL;
    return av_guess_format(NULL, file_name, NULL);
}

const char *media_container_for(const char *file_name)
{
    const char *dot = strrchr(file_name, '.');
    return dot ? name_if_writable(guess_from_extension(dot + 1)) : NULL;
}

const char *media_container_named(const char *name)
{
    const AVOutputFormat *container = av_guess_format(name, NULL, NULL);
    return name_if_writable(container ? container : guess_from_extension(name));
}

bool container_is_images(const AVOutputFormat *container)
{
    return is_one_of(container, MEDIA_CONTAINER_IMAGES);
}

bool container_is_y4m(const AVOutputFormat *container)
{
    return is_one_of(container, MEDIA_CONTAINER_Y4M);
}

bool container_is_mp4_family(const AVOutputFormat *container)
{
    return is_one_of(container, "mp4,mov,ipod,ismv,3gp,3g2,f4v");
}

bool container_has_fixed_rate(const AVOutputFormat *container)
{
    return container_is_y4m(container) || is_one_of(container, "avi,mxf");
}

bool container_holds_codec(const AVOutputFormat *container, enum AVCodecID codec)
{
    for (size_t i = 0; i < FF_ARRAY_ELEMS(known_codecs); i++)
        if (is_one_of(container, known_codecs[i].containers))
            return av_match_name(avcodec_get_name(codec), known_codecs[i].codecs);
    /* The QuickTime muxer claims these, and then refuses them. */
    if (is_one_of(container, "mov") &&
        av_match_name(avcodec_get_name(codec), "vp8,vp9,av1,flac,opus,truehd"))
        return false;
    return codec != AV_CODEC_ID_NONE &&
           avformat_query_codec(container, codec, FF_COMPLIANCE_NORMAL) > 0;
}

bool container_knows_tag(const AVOutputFormat *container, const AVCodecParameters *parameters)
{
    return container->codec_tag && parameters->codec_id != AV_CODEC_ID_NONE &&
           av_codec_get_id(container->codec_tag, parameters->codec_tag) == parameters->codec_id;
}

bool container_holds_stream(const AVOutputFormat *container, const AVStream *stream)
{
    const AVCodecParameters *parameters = stream->codecpar;
    if (stream->disposition & AV_DISPOSITION_ATTACHED_PIC)
        return container_holds_attachments(container) || is_one_of(container, "mp4,ipod");
    if (parameters->codec_type == AVMEDIA_TYPE_ATTACHMENT)
        return container_holds_attachments(container);
    if (parameters->codec_type == AVMEDIA_TYPE_DATA)
        return container_knows_tag(container, parameters);
    return container_holds_codec(container, parameters->codec_id);
}

bool container_holds_attachments(const AVOutputFormat *container)
{
    return is_one_of(container, "matroska");
}

bool container_holds_rotation(const AVOutputFormat *container)
{
    return container_is_mp4_family(container) ||
           (COMPAT_MATROSKA_HOLDS_ROTATION && is_one_of(container, "matroska,webm"));
}

bool container_holds_chapters(const AVOutputFormat *container)
{
    return container_is_mp4_family(container) || is_one_of(container, "matroska,webm,nut,asf");
}

bool container_holds_static_hdr(const AVOutputFormat *container)
{
    return is_one_of(container, "mp4,mov,matroska,webm,mxf");
}
