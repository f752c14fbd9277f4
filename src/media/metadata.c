#include "src/media/metadata.h"

#include <string.h>

#include <libavutil/avstring.h>

enum {
    FIRST_PROGRAM_MAP_PID = 0x1000, /* the muxer's choice */
    LOWEST_PID = 0x20,
    HIGHEST_PID = 0x1ffa,
};

/* These tell how the old file or bitstream was made, and how large it was. */
static const char *const stale_in_stream[] = {"encoder",    "alpha_mode",   "BPS",
                                              "NUMBER_OF_", "_STATISTICS_", NULL};
static const char *const stale_in_file[] = {"encoder",
                                            "major_brand",
                                            "minor_version",
                                            "compatible_brands",
                                            "uid",
                                            "generation_uid",
                                            "product_uid",
                                            "product_version_num",
                                            "toolkit_version_num",
                                            "application_platform",
                                            "operational_pattern_ul",
                                            "material_package_umid",
                                            NULL};

/* The tags that have a place of their own in containers that take no others. */
static const struct {
    const char *containers, *tags;
} fixed_tags[] = {
    {"mov", "title,artist,album,date,comment,description,genre,copyright,make,model,location,"
            "location-eng,keywords,creation_time"},
    {"mp4,ipod", "title,artist,album_artist,composer,album,date,comment,genre,copyright,grouping,"
                 "lyrics,description,synopsis,show,episode_id,network,keywords,episode_sort,"
                 "season_number,media_type,hd_video,gapless_playback,compilation,track,disc,tmpo,"
                 "location,location-eng,creation_time"},
    {"avi", "title,artist,album,date,comment,genre,copyright,language,track,encoded_by,software"},
    {"mxf", "creation_time,company_name,product_name,product_version,material_package_name,"
            "modification_date"},
    {"dv", "creation_time"},
    {"mpegts", "title,service_name,service_provider"},
};

static int remove_tags(AVDictionary **tags, const char *const *prefixes)
{
    int ret = 0;
    for (; *prefixes; prefixes++) {
        const AVDictionaryEntry *tag;
        while (ret >= 0 && (tag = av_dict_get(*tags, *prefixes, NULL, AV_DICT_IGNORE_SUFFIX)))
            ret = av_dict_set(tags, tag->key, NULL, 0);
    }
    return ret;
}

int metadata_label_stream(AVStream *stream, const AVStream *source, bool recoded)
{
    stream->disposition = source->disposition;
    stream->avg_frame_rate = source->avg_frame_rate;
    const int ret = av_dict_copy(&stream->metadata, source->metadata, 0);
    return ret < 0 || !recoded ? ret : remove_tags(&stream->metadata, stale_in_stream);
}

static bool has_place(const AVOutputFormat *container, const char *key)
{
    for (size_t i = 0; i < FF_ARRAY_ELEMS(fixed_tags); i++)
        if (av_match_name(container->name, fixed_tags[i].containers) &&
            av_match_name(key, fixed_tags[i].tags))
            return true;
    return av_match_name(key, "timecode,reel_name"); /* these are seen to apart */
}

/* The tag after `previous` that has no place of its own. */
static const AVDictionaryEntry *next_free_form(const AVFormatContext *muxer,
                                               const AVDictionaryEntry *previous)
{
    const AVDictionaryEntry *tag = previous;
    while ((tag = av_dict_get(muxer->metadata, "", tag, AV_DICT_IGNORE_SUFFIX)))
        if (!has_place(muxer->oformat, tag->key))
            break;
    return tag;
}

bool metadata_needs_keys(const AVFormatContext *muxer)
{
    /* The muxer writes cover art only among the usual tags. */
    for (unsigned i = 0; i < muxer->nb_streams; i++)
        if (muxer->streams[i]->disposition & AV_DISPOSITION_ATTACHED_PIC)
            return false;
    return next_free_form(muxer, NULL);
}

static void name_lost_tags(const Layout *layout)
{
    const AVFormatContext *muxer = layout->muxer;
    if (container_is_mp4_family(muxer->oformat) ? metadata_needs_keys(muxer)
                                                : container_holds_tags(muxer->oformat))
        return;

    char keys[160] = "";
    int count = 0;
    for (const AVDictionaryEntry *tag = NULL; (tag = next_free_form(muxer, tag)); count++)
        av_strlcatf(keys, sizeof(keys), "%s%s", count ? ", " : "", tag->key);
    if (count)
        report(MEDIA_WARNING, layout->name,
               "dropping tags that %s cannot hold (%s); .mkv keeps them",
               container_label(muxer->oformat), keys);
}

/* Demuxers put these on the file, on the video or on a track of their own. */
static const char *find_anywhere(const Input *input, const char *key)
{
    const AVDictionaryEntry *tag = av_dict_get(input->video->metadata, key, NULL, 0);
    if (!tag)
        tag = av_dict_get(input->demuxer->metadata, key, NULL, 0);
    for (unsigned i = 0; !tag && i < input->demuxer->nb_streams; i++)
        tag = av_dict_get(input->demuxer->streams[i]->metadata, key, NULL, 0);
    return tag ? tag->value : NULL;
}

static int copy_tape_label(const Layout *layout, const char *key, const char *what, bool held)
{
    const char *value = find_anywhere(layout->input, key);
    if (!value)
        return 0;
    if (!held) {
        layout_report_dropped(layout, what, "; .mov and .mkv keep it");
        return 0;
    }
    AVStream *video = layout->routes[layout->input->video->index].stream;
    return av_dict_set(container_holds_tags(layout->muxer->oformat) ? &video->metadata
                                                                    : &layout->muxer->metadata,
                       key, value, 0);
}

static int copy_chapters(AVFormatContext *muxer, const AVFormatContext *demuxer)
{
    if (!(muxer->chapters = av_calloc(demuxer->nb_chapters, sizeof(AVChapter *))))
        return AVERROR(ENOMEM);
    for (unsigned i = 0; i < demuxer->nb_chapters; i++) {
        AVChapter *chapter = av_memdup(demuxer->chapters[i], sizeof(*chapter));
        if (!chapter)
            return AVERROR(ENOMEM);
        muxer->chapters[muxer->nb_chapters++] = chapter;
        chapter->metadata = NULL;
        const int ret = av_dict_copy(&chapter->metadata, demuxer->chapters[i]->metadata, 0);
        if (ret < 0)
            return ret;
    }
    return 0;
}

static int copy_program(const Layout *layout, const AVProgram *source)
{
    AVProgram *program = NULL;
    for (unsigned i = 0; i < source->nb_stream_indexes; i++) {
        const AVStream *stream = layout->routes[source->stream_index[i]].stream;
        if (!stream)
            continue;
        if (!program && !(program = av_new_program(layout->muxer, source->id)))
            return AVERROR(ENOMEM);
        av_program_add_stream_index(layout->muxer, source->id, stream->index);
    }
    return program ? av_dict_copy(&program->metadata, source->metadata, 0) : 0;
}

/* Receivers pick streams by these numbers. They stay unless the muxer needs one of them. */
static void copy_packet_ids(const Layout *layout)
{
    const AVFormatContext *demuxer = layout->input->demuxer;
    const int last_map = FIRST_PROGRAM_MAP_PID + (int)layout->muxer->nb_programs;
    for (unsigned i = 0; i < demuxer->nb_streams; i++) {
        const int id = demuxer->streams[i]->id;
        if (!layout->routes[i].stream)
            continue;
        if (id < LOWEST_PID || id > HIGHEST_PID || (id >= FIRST_PROGRAM_MAP_PID && id <= last_map))
            return;
        for (unsigned j = 0; j < i; j++)
            if (demuxer->streams[j]->id == id) /* TrueHD shares one with its AC-3 core */
                return;
    }
    for (unsigned i = 0; i < demuxer->nb_streams; i++)
        if (layout->routes[i].stream)
            layout->routes[i].stream->id = demuxer->streams[i]->id;
}

static int copy_programs(const Layout *layout)
{
    const AVFormatContext *demuxer = layout->input->demuxer;
    int ret = 0;
    for (unsigned i = 0; ret >= 0 && i < demuxer->nb_programs; i++)
        ret = copy_program(layout, demuxer->programs[i]);
    if (!strcmp(demuxer->iformat->name, "mpegts"))
        copy_packet_ids(layout);
    return ret;
}

int metadata_copy(const Layout *layout)
{
    const AVFormatContext *demuxer = layout->input->demuxer;
    AVFormatContext *muxer = layout->muxer;
    const AVOutputFormat *container = muxer->oformat;
    int ret;
    if ((ret = av_dict_copy(&muxer->metadata, demuxer->metadata, 0)) < 0 ||
        (ret = remove_tags(&muxer->metadata, stale_in_file)) < 0 ||
        (ret = copy_tape_label(layout, "timecode", "the timecode",
                               container_holds_timecode(container))) < 0 ||
        (ret = copy_tape_label(layout, "reel_name", "the reel name",
                               container_holds_reel_name(container))) < 0 ||
        (container_is_transport_stream(container) && (ret = copy_programs(layout)) < 0))
        return ret;
    name_lost_tags(layout);

    if (!demuxer->nb_chapters)
        return 0;
    if (container_holds_chapters(container))
        return copy_chapters(muxer, demuxer);
    layout_report_dropped(layout, "the chapters", "; .mkv and .mp4 keep them");
    return 0;
}
