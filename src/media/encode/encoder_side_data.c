#include "src/media/encode/encoder_side_data.h"

#include <math.h>
#include <string.h>

#include <libavutil/avstring.h>
#include <libavutil/mastering_display_metadata.h>
#include <libavutil/timecode.h>

#include "src/media/common/compat.h"
#include "src/media/demux/labels.h"
#include "src/media/encode/codec_options.h"
#include "src/media/pixels/pixels.h"

/* How an encoder's own list of options spells things. */
typedef struct Dialect {
    const char *encoder_prefix, *list;
    const char *display, *light_level, *siting;
    bool in_sei_units; /* rather than in fractions and cd/m² */
} Dialect;

static const Dialect dialects[] = {
    {"libx264", "x264-params", "mastering-display", "cll", "chromaloc", true},
    {"libx265", "x265-params", "master-display", "max-cll", "chromaloc", true},
    {"libsvtav1", "svtav1-params", "mastering-display", "content-light", NULL, false},
};

static int declare_display(AVCodecContext *context, const Dialect *dialect, const Input *input)
{
    enum {
        RED,
        GREEN,
        BLUE,
        COORDINATES = 8
    };
    const AVMasteringDisplayMetadata *display =
        labels_find(input, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA,
                    AV_PKT_DATA_MASTERING_DISPLAY_METADATA, sizeof(*display));
    if (!display || !display->has_primaries || !display->has_luminance)
        return 0;

    const AVRational(*primaries)[2] = display->display_primaries;
    const AVRational values[] = {
        primaries[GREEN][0],     primaries[GREEN][1],     primaries[BLUE][0],
        primaries[BLUE][1],      primaries[RED][0],       primaries[RED][1],
        display->white_point[0], display->white_point[1], display->max_luminance,
        display->min_luminance,
    };
    double v[FF_ARRAY_ELEMS(values)];
    for (size_t i = 0; i < FF_ARRAY_ELEMS(values); i++) {
        v[i] = av_q2d(values[i]);
        if (dialect->in_sei_units)
            v[i] = round(v[i] * (i < COORDINATES ? 50000 : 10000));
    }
    return codec_options_add(context, dialect->list,
                             "%s=G(%.9g,%.9g)B(%.9g,%.9g)R(%.9g,%.9g)WP(%.9g,%.9g)L(%.10g,%.10g)",
                             dialect->display, v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7], v[8],
                             v[9]);
}

static int declare_light_level(AVCodecContext *context, const Dialect *dialect, const Input *input)
{
    const AVContentLightMetadata *light = labels_find(
        input, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL, AV_PKT_DATA_CONTENT_LIGHT_LEVEL, sizeof(*light));
    if (!light)
        return 0;
    return codec_options_add(context, dialect->list, "%s=%u,%u", dialect->light_level,
                             light->MaxCLL, light->MaxFALL);
}

static int declare_siting(AVCodecContext *context, const Dialect *dialect)
{
    if (!dialect->siting || context->chroma_sample_location == AVCHROMA_LOC_UNSPECIFIED ||
        !pixels_same_subsampling(context->pix_fmt, AV_PIX_FMT_YUV420P))
        return 0;
    return codec_options_add(context, dialect->list, "%s=%d", dialect->siting,
                             context->chroma_sample_location - AVCHROMA_LOC_LEFT);
}

bool encoder_side_data_holds_timecode(const AVCodecContext *context, const Input *input)
{
    return av_strstart(context->codec->name, "libx264", NULL) &&
           riders_in(input->first_frame->opaque_ref)->kinds & RIDER_TIMECODE &&
           input->decoder->codec_id != AV_CODEC_ID_AV1;
}

/* MPEG-2 has one in each group of pictures, which the encoder counts on from the first. */
static int declare_group_timecode(AVCodecContext *context, const Input *input, int64_t number)
{
    const AVDictionaryEntry *tag = av_dict_get(input->first_frame->metadata, "timecode", NULL, 0);
    AVTimecode timecode;
    char text[AV_TIMECODE_STR_SIZE];
    if (!tag || strcmp(context->codec->name, "mpeg2video") != 0 ||
        av_timecode_init_from_string(&timecode, context->framerate, tag->value, NULL) < 0)
        return 0;
    timecode.flags |= AV_TIMECODE_FLAG_24HOURSMAX;
    return codec_options_add(context, "gop_timecode", "%s",
                             av_timecode_make_string(&timecode, text, (int)number));
}

int encoder_side_data_declare(AVCodecContext *context, const Input *input, int64_t number)
{
    int ret = encoder_side_data_holds_timecode(context, input)
                  ? codec_options_add(context, "x264-params", "pic-struct=1")
                  : declare_group_timecode(context, input, number);
    for (size_t i = 0; ret >= 0 && i < FF_ARRAY_ELEMS(dialects); i++) {
        const Dialect *dialect = &dialects[i];
        if (strstr(context->codec->name, dialect->encoder_prefix) &&
            (ret = declare_display(context, dialect, input)) >= 0 &&
            (ret = declare_light_level(context, dialect, input)) >= 0)
            ret = declare_siting(context, dialect);
    }
    return ret;
}

void encoder_side_data_remove_stale(AVFrame *frame)
{
    static const enum AVFrameSideDataType stale[] = {
        AV_FRAME_DATA_SEI_UNREGISTERED, AV_FRAME_DATA_FILM_GRAIN_PARAMS,
        AV_FRAME_DATA_MOTION_VECTORS,   AV_FRAME_DATA_VIDEO_ENC_PARAMS,
        AV_FRAME_DATA_DOVI_RPU_BUFFER,  AV_FRAME_DATA_DOVI_METADATA,
        AV_FRAME_DATA_DYNAMIC_HDR_PLUS, COMPAT_FRAME_DATA_SMPTE_2094_50,
        COMPAT_FRAME_DATA_EXIF,         AV_FRAME_DATA_DYNAMIC_HDR_VIVID,
        AV_FRAME_DATA_A53_CC,           AV_FRAME_DATA_S12M_TIMECODE,
        AV_FRAME_DATA_DISPLAYMATRIX,
    };
    for (size_t i = 0; i < FF_ARRAY_ELEMS(stale); i++)
        av_frame_remove_side_data(frame, stale[i]);
}
