#include "src/media/common/container.h"

#include <stdio.h>
#include <string.h>

#include <libavutil/avstring.h>

#include "src/media/common/file_io.h"
#include "src/media/common/file_view.h"

/* These muxers cannot be asked, and some write any codec in a form that nothing can read. */
static const struct {
    const char *containers, *codecs;
} known_codecs[] = {
    {"mpegts", "h264,hevc,mpeg2video,mpeg4,aac,aac_latm,ac3,eac3,mp2,mp3,dts,truehd,opus,"
               "mpeg1video,s302m,dvb_subtitle,dvb_teletext,klv,timed_id3,bin_data"},
    {"mpeg,vob,svcd,dvd", "mpeg1video,mpeg2video,mp2,mp3,ac3,dts,pcm_dvd,dvd_subtitle"},
    {"mxf", "mpeg2video,h264,dnxhd,prores,dvvideo,pcm_s16le,pcm_s24le"},
    {"ogg,ogv", "theora,vorbis,opus,flac,speex"},
    {"wtv", "mpeg2video,h264,mpeg4,ac3,eac3,mp2,mp3,dvb_subtitle,dvb_teletext,mjpeg"},
    {"swf,avm2", "flv1,mjpeg"}, /* the end of any sound is never written */
    {"rm", "rv10,rv20"},        /* any sound gets wrong times */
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
    /* Cameras and programs have names of their own for well-known containers. */
    static const struct {
        const char *extensions, *container;
    } aliases[] = {
        {"mod,vro,ps,m2p,mpv2,evo", "vob"},
        {"tod,trp,tp,m2t,rec", "mpegts"},
        {"lrv,lrf,insv,360,3gpp", "mp4"},
        {"qt", "mov"},
        {"divx,xvid", "avi"},
        {"mk3d", "matroska"},
    };
    for (size_t i = 0; i < FF_ARRAY_ELEMS(aliases); i++)
        if (av_match_name(extension, aliases[i].extensions))
            return av_guess_format(aliases[i].container, NULL, NULL);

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

const char *media_container_of(const MediaFile *file)
{
    FileView view = {0};
    const AVInputFormat *format = NULL;
    AVIOContext *io =
        file_view_open(&view, file, false) >= 0 && view.seekable ? file_view_reader(&view) : NULL;
    if (io && av_probe_input_buffer2(io, &format, "", NULL, 0, 0) < 0)
        format = NULL;
    uint8_t start[12] = {0};
    const bool iso = io && avio_read(io, start, sizeof(start)) > 0 &&
                     !memcmp(start + 4, "ftyp", 4) && memcmp(start + 8, "qt", 2) != 0;
    file_io_free(&io);
    file_view_close(&view);

    char name[32];
    if (!format)
        return NULL;
    av_strlcpy(name, format->name, FFMIN(sizeof(name), strcspn(format->name, ",") + 1));
    return name_if_writable(av_guess_format(iso ? "mp4" : name, NULL, NULL));
}

const char *media_container_named(const char *name)
{
    const AVOutputFormat *container = av_guess_format(name, NULL, NULL);
    return name_if_writable(container ? container : guess_from_extension(name));
}

bool media_container_takes_av1(const char *container)
{
    return container && av_match_name(container, "matroska,webm,mp4,ivf");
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
    return is_one_of(container, "mp4,mov,ipod,ismv,3gp,3g2,f4v,psp");
}

bool container_is_matroska_family(const AVOutputFormat *container)
{
    return is_one_of(container, "matroska,webm");
}

bool container_is_transport_stream(const AVOutputFormat *container)
{
    return is_one_of(container, "mpegts");
}

bool container_is_mpeg_system(const AVOutputFormat *container)
{
    return is_one_of(container, "mpegts,mpeg,vob,vcd,svcd,dvd");
}

bool container_needs_seeking(const AVOutputFormat *container)
{
    return is_one_of(container, "avi,mxf,mxf_d10,mxf_opatom,gxf,avif,rm,swf,wtv,film_cpk");
}

bool container_needs_video_first(const AVOutputFormat *container)
{
    return is_one_of(container, "mxf,mxf_d10,mxf_opatom,gxf");
}

/* ASF's muxer aborts at a packet out of turn, and only libav knows times that it has made up. */
bool container_orders_packets_itself(const AVOutputFormat *container)
{
    return container_needs_video_first(container) || is_one_of(container, "asf,asf_stream");
}

bool container_hides_early_packets(const AVOutputFormat *container)
{
    return container->flags & AVFMT_TS_NEGATIVE && !container_is_matroska_family(container);
}

bool container_counts_frames(const AVOutputFormat *container)
{
    return container_has_fixed_rate(container) || is_one_of(container, "ogg,ogv");
}

bool container_leaves_gaps(const AVOutputFormat *container, enum AVCodecID codec)
{
    return is_one_of(container, codec == AV_CODEC_ID_THEORA ? "avi,ogg,ogv" : "avi");
}

bool container_has_fixed_rate(const AVOutputFormat *container)
{
    if (is_one_of(container, "image2,image2pipe,null"))
        return false;
    return container->flags & AVFMT_NOTIMESTAMPS || container_is_y4m(container) ||
           is_one_of(container, "avi,mxf,mxf_d10,mxf_opatom,dv,gxf,swf,avm2,rm,amv,filmstrip,roq");
}

bool container_locks_sound(const AVOutputFormat *container)
{
    return is_one_of(container, "mxf,mxf_d10,dv,gxf");
}

const AVInputFormat *container_demuxer(const AVOutputFormat *container)
{
    static const struct {
        const char *muxers, *demuxer;
    } others[] = {
        {"ipod,ismv,f4v,psp,avif", "mp4"},
        {"vob,vcd,svcd,dvd", "mpeg"},
        {"mxf_d10,mxf_opatom", "mxf"},
        {"mpeg1video,mpeg2video", "mpegvideo"},
        {"ogv", "ogg"},
        {"asf_stream", "asf"},
        {"avm2", "swf"},
        {"image2,image2pipe,rawvideo", ""},
    };
    for (size_t i = 0; i < FF_ARRAY_ELEMS(others); i++)
        if (is_one_of(container, others[i].muxers))
            return av_find_input_format(others[i].demuxer);
    return av_find_input_format(container->name);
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
    /* Matroska takes AVI's codecs too, though libav does not say so. */
    const struct AVCodecTag *const avi_tags[] = {avformat_get_riff_video_tags(),
                                                 avformat_get_riff_audio_tags(), NULL};
    if (is_one_of(container, "matroska") && av_codec_get_tag(avi_tags, codec))
        return true;
    return codec != AV_CODEC_ID_NONE &&
           avformat_query_codec(container, codec, FF_COMPLIANCE_NORMAL) > 0;
}

bool container_knows_tag(const AVOutputFormat *container, const AVCodecParameters *parameters)
{
    return container->codec_tag && parameters->codec_id != AV_CODEC_ID_NONE &&
           av_codec_get_id(container->codec_tag, parameters->codec_tag) == parameters->codec_id;
}

bool container_holds_stream(const AVOutputFormat *container, const char *file_name,
                            const AVCodecParameters *parameters)
{
    const enum AVCodecID codec = parameters->codec_id;
    if (parameters->codec_type == AVMEDIA_TYPE_ATTACHMENT)
        return container_holds_attachments(container);
    if (container_is_blu_ray(container, file_name) &&
        (codec == AV_CODEC_ID_PCM_BLURAY || codec == AV_CODEC_ID_HDMV_PGS_SUBTITLE))
        return true;
    if (parameters->codec_type != AVMEDIA_TYPE_DATA || container_is_transport_stream(container))
        return container_holds_codec(container, codec);
    /* The muxer can describe no other kind of data track, though it accepts some. */
    if (container_is_mp4_family(container))
        return parameters->codec_tag == MKTAG('g', 'p', 'm', 'd');
    return container_knows_tag(container, parameters);
}

bool container_is_blu_ray(const AVOutputFormat *container, const char *file_name)
{
    return container_is_transport_stream(container) && av_match_ext(file_name, "m2ts,mts,tod");
}

bool container_needs_start_codes(const AVOutputFormat *container)
{
    return is_one_of(container, "avi");
}

bool container_holds_one_stream(const AVOutputFormat *container)
{
    return container->audio_codec == AV_CODEC_ID_NONE;
}

bool container_holds_cover(const AVOutputFormat *container, enum AVCodecID codec)
{
    return is_one_of(container, "mp4,ipod") &&
           (codec == AV_CODEC_ID_MJPEG || codec == AV_CODEC_ID_PNG || codec == AV_CODEC_ID_BMP);
}

bool container_holds_tags(const AVOutputFormat *container)
{
    return container_is_mp4_family(container) ||
           is_one_of(container, "matroska,webm,nut,asf,flv,ogg,ogv");
}

const char *container_label(const AVOutputFormat *container)
{
    if (is_one_of(container, "image2,image2pipe"))
        return "an image";
    return container_is_y4m(container) ? "y4m" : container->name;
}

bool container_holds_attachments(const AVOutputFormat *container)
{
    return is_one_of(container, "matroska");
}
