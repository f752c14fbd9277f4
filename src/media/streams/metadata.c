#include "src/media/streams/metadata.h"

#include <string.h>

#include <libavutil/avstring.h>

#include "src/media/demux/labels.h"

enum {
    FIRST_PROGRAM_MAP_PID = 0x1000, /* the muxer's choice */
    BLU_RAY_MAP_PID = 0x100,
    BLU_RAY_CLOCK_PID = 0x1001,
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
                                            "lasttimestamp",
                                            "lastkeyframe",
                                            "datasize",
                                            "hasAudio",
                                            "hasVideo",
                                            "hasKeyframes",
                                            "hasMetadata",
                                            "hasCuePoints",
                                            "canSeekToEnd",
                                            "metadatacreator",
                                            NULL};

/* The tags that have a place of their own. */
static const struct {
    const char *containers, *tags;
} fixed_tags[] = {
    {"mov", "title,artist,album,date,comment,description,genre,copyright,make,model,location,"
            "location-eng,keywords,creation_time"},
    {"mp4,ipod", "title,artist,album_artist,composer,album,date,comment,genre,copyright,grouping,"
                 "lyrics,description,synopsis,show,episode_id,network,keywords,episode_sort,"
                 "season_number,media_type,hd_video,gapless_playback,compilation,track,disc,tmpo,"
                 "location,location-eng,creation_time"},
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

int metadata_label_stream(const Layout *layout, AVStream *stream, const AVStream *source,
                          bool recoded)
{
    stream->disposition = source->disposition;
    stream->avg_frame_rate = source->avg_frame_rate;
    const int ret = av_dict_copy(&stream->metadata, source->metadata, 0);
    return ret < 0 || !(recoded || layout->input->range.cut)
               ? ret
               : remove_tags(&stream->metadata, stale_in_stream);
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

/* Containers rename tags, and move them between the file and its streams. */
static bool is_among(const AVDictionary *tags, const AVDictionaryEntry *wanted)
{
    for (const AVDictionaryEntry *tag = NULL;
         (tag = av_dict_get(tags, "", tag, AV_DICT_IGNORE_SUFFIX));)
        if (!strcmp(tag->value, wanted->value) ||
            (!av_strcasecmp(tag->key, wanted->key) && av_strcasecmp(tag->key, "language") != 0))
            return true;
    return false;
}

static bool is_found(const AVFormatContext *demuxer, const AVDictionaryEntry *tag)
{
    bool found = is_among(demuxer->metadata, tag);
    for (unsigned i = 0; i < demuxer->nb_streams; i++)
        found |= is_among(demuxer->streams[i]->metadata, tag);
    for (unsigned i = 0; i < demuxer->nb_programs; i++)
        found |= is_among(demuxer->programs[i]->metadata, tag);
    return found;
}

static bool is_worth_a_word(const AVDictionaryEntry *tag)
{
    for (const char *const *stale = stale_in_file; *stale; stale++)
        if (av_stristart(tag->key, *stale, NULL))
            return false;
    for (const char *const *stale = stale_in_stream; *stale; stale++)
        if (av_stristart(tag->key, *stale, NULL))
            return false;
    /* Every file of their containers has the first, and the last two have lines of their own. */
    return tag->value[0] && strcmp(tag->value, "und") != 0 &&
           !av_stristart(tag->key, "duration", NULL) &&
           !av_match_name(tag->key, "handler_name,vendor_id,software,file_package_umid,reel_umid,"
                                    "filename,mimetype,timecode,reel_name");
}

void metadata_list_missing(Buffer *list, const AVDictionary *tags, int flags, const Input *found)
{
    for (const AVDictionaryEntry *tag = NULL;
         (tag = av_dict_get(tags, "", tag, AV_DICT_IGNORE_SUFFIX));)
        if (is_worth_a_word(tag) && !(found && is_found(found->demuxer, tag)))
            buffer_list(list, tag->key);

    flags &= ~(AV_DISPOSITION_DEFAULT | AV_DISPOSITION_ATTACHED_PIC | AV_DISPOSITION_STILL_IMAGE);
    for (unsigned i = 0; found && i < found->demuxer->nb_streams; i++)
        flags &= ~found->demuxer->streams[i]->disposition;
    for (; flags && av_disposition_to_string(flags); flags &= flags - 1)
        buffer_list(list, av_disposition_to_string(flags));
}

/* A timecode's own track needs no second one, which the muxer would make from the tag. */
static int copy_tape_label(const Layout *layout, const char *key)
{
    AVFormatContext *muxer = layout->muxer;
    AVStream *video = layout->routes[layout->input->video->index].stream;
    const char *value = labels_find_tag(layout->input, key);
    bool has_track = layout->copier;
    for (unsigned i = 0; i < layout->input->demuxer->nb_streams; i++)
        if (layout->input->demuxer->streams[i]->codecpar->codec_tag == MKTAG('t', 'm', 'c', 'd'))
            has_track &= layout->routes[i].stream != NULL;
    int ret = 0;
    for (unsigned i = 0; ret >= 0 && has_track && i < muxer->nb_streams; i++)
        if ((ret = av_dict_set(&muxer->streams[i]->metadata, key, NULL, 0)) >= 0)
            ret = av_dict_set(&muxer->metadata, key, NULL, 0);
    if (!value || has_track)
        return ret;
    return av_dict_set(container_holds_tags(muxer->oformat) ? &video->metadata : &muxer->metadata,
                       key, value, 0);
}

void metadata_shift_chapters(AVFormatContext *muxer, int64_t shift)
{
    for (unsigned i = 0; i < muxer->nb_chapters; i++) {
        AVChapter *chapter = muxer->chapters[i];
        const int64_t ticks = av_rescale_q(shift, AV_TIME_BASE_Q, chapter->time_base);
        chapter->start = FFMAX(av_sat_add64(chapter->start, ticks), 0);
        chapter->end = FFMAX(av_sat_add64(chapter->end, ticks), chapter->start);
    }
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
        int ret = av_dict_copy(&chapter->metadata, demuxer->chapters[i]->metadata, 0);
        /* Its track of chapters would leave out one without a title. */
        if (ret >= 0 && container_is_mp4_family(muxer->oformat))
            ret = av_dict_set(&chapter->metadata, "title", "", AV_DICT_DONT_OVERWRITE);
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
    const bool blu_ray = container_is_blu_ray(layout->muxer->oformat, layout->name);
    const int last_map = FIRST_PROGRAM_MAP_PID + (int)layout->muxer->nb_programs;
    for (unsigned i = 0; i < demuxer->nb_streams; i++) {
        const int id = demuxer->streams[i]->id;
        if (!layout->routes[i].stream)
            continue;
        if (id < LOWEST_PID || id > HIGHEST_PID ||
            (id >= FIRST_PROGRAM_MAP_PID && id <= last_map) ||
            (blu_ray && (id == BLU_RAY_MAP_PID || id == BLU_RAY_CLOCK_PID)))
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
        (ret = copy_tape_label(layout, "timecode")) < 0 ||
        (ret = copy_tape_label(layout, "reel_name")) < 0 ||
        (container_is_transport_stream(container) && (ret = copy_programs(layout)) < 0))
        return ret;
    return demuxer->nb_chapters && layout->writes_chapters ? copy_chapters(muxer, demuxer) : 0;
}
