#include "src/media/demux/labels.h"

#include <libavutil/display.h>
#include <libavutil/intreadwrite.h>

#include "src/media/common/compat.h"

int labels_track_key(const Input *input, const AVStream *stream)
{
    return input->original.copier == &copier_mp4 ? stream->id : stream->index;
}

TrackFacts labels_of_track(const Input *input, const AVStream *stream)
{
    const Original *original = &input->original;
    const AVCodecParameters *track = stream->codecpar;
    const bool is_file = track->codec_type == AVMEDIA_TYPE_ATTACHMENT ||
                         (stream->disposition & AV_DISPOSITION_ATTACHED_PIC &&
                          !(stream->disposition & AV_DISPOSITION_TIMED_THUMBNAILS));
    TrackFacts facts = {.type = AVMEDIA_TYPE_DATA};
    if (original->copier && !is_file)
        facts = original->copier->describe(original, labels_track_key(input, stream), track->width,
                                           track->height);
    if (track->codec_type != AVMEDIA_TYPE_DATA && track->codec_type != AVMEDIA_TYPE_UNKNOWN)
        facts.type = track->codec_type;
    return facts;
}

/* Before 7.1, libav spreads the size for display over the picture that is not yet cropped. */
static void correct_aspect(AVStream *video, Crop crop)
{
    const int width = video->codecpar->width, height = video->codecpar->height;
    video->sample_aspect_ratio =
        av_mul_q(video->sample_aspect_ratio,
                 av_mul_q((AVRational){width, width - crop.left - crop.right},
                          (AVRational){height - crop.top - crop.bottom, height}));
}

int labels_complete(Input *input)
{
    for (unsigned i = 0; i < input->demuxer->nb_streams; i++) {
        AVCodecParameters *track = input->demuxer->streams[i]->codecpar;
        if (track->codec_id == AV_CODEC_ID_NONE && input->original.copier)
            track->codec_id = labels_of_track(input, input->demuxer->streams[i]).raw_sound;
        /* libav would unpack these captions into a form that no muxer packs again. */
        if (track->codec_id == AV_CODEC_ID_EIA_608 && input->original.copier)
            track->codec_id = AV_CODEC_ID_NONE;
    }
    AVStream *video = input->video;
    const TrackFacts facts = labels_of_track(input, video);
    if (!COMPAT_READS_CROPPING && facts.sized_for_display && video->sample_aspect_ratio.num)
        correct_aspect(video, facts.crop);

    const bool mirrored = fabs(facts.yaw) == 180;
    if ((!facts.roll && !mirrored) || compat_find_side_data(video, AV_PKT_DATA_DISPLAYMATRIX))
        return 0;
    int32_t matrix[9];
    av_display_rotation_set(matrix, mirrored ? facts.roll : -facts.roll);
    av_display_matrix_flip(matrix, mirrored, 0);
    return compat_set_side_data(video, AV_PKT_DATA_DISPLAYMATRIX, (const uint8_t *)matrix,
                                sizeof(matrix));
}

const void *labels_find(const Input *input, enum AVFrameSideDataType in_frame,
                        enum AVPacketSideDataType in_stream, size_t size)
{
    const AVFrameSideData *found = av_frame_get_side_data(input->first_frame, in_frame);
    if (found && found->size >= size)
        return found->data;
    const AVPacketSideData *data = compat_find_side_data(input->video, in_stream);
    return data && data->size >= size ? data->data : NULL;
}

Turn labels_turn(const Input *input)
{
    const int32_t *matrix = labels_find(input, AV_FRAME_DATA_DISPLAYMATRIX,
                                        AV_PKT_DATA_DISPLAYMATRIX, sizeof(int32_t[9]));
    if (!matrix)
        return (Turn){0};
    const double straight = fabs((double)matrix[0]), across = fabs((double)matrix[1]);
    if (FFMIN(straight, across) > FFMAX(straight, across) / 100)
        return (Turn){.askew = true};
    const bool swaps = across > straight;
    return (Turn){swaps, matrix[swaps ? 3 : 0] < 0, matrix[swaps ? 1 : 4] < 0, false};
}

Crop labels_crop(const Input *input)
{
    return labels_of_track(input, input->video).crop;
}

const char *labels_find_tag(const Input *input, const char *key)
{
    const AVDictionaryEntry *tag = av_dict_get(input->video->metadata, key, NULL, 0);
    if (!tag)
        tag = av_dict_get(input->demuxer->metadata, key, NULL, 0);
    for (unsigned i = 0; !tag && i < input->demuxer->nb_streams; i++)
        tag = av_dict_get(input->demuxer->streams[i]->metadata, key, NULL, 0);
    return tag ? tag->value : NULL;
}

const AVDOVIDecoderConfigurationRecord *labels_dolby_record(const Input *input)
{
    return labels_find(input, COMPAT_NO_FRAME_DATA, AV_PKT_DATA_DOVI_CONF,
                       sizeof(AVDOVIDecoderConfigurationRecord));
}

bool labels_need_dolby(const Input *input)
{
    const AVDOVIDecoderConfigurationRecord *record = labels_dolby_record(input);
    if (record) /* the oldest records have no such field, and their profile implies it */
        return !record->dv_bl_signal_compatibility_id && !record->el_present_flag &&
               record->dv_profile != 8 && record->dv_profile != 9;
    const AVDOVIMetadata *frame =
        labels_find(input, AV_FRAME_DATA_DOVI_METADATA, COMPAT_NO_PKT_DATA, sizeof(size_t));
    return frame && !av_dovi_get_header(frame)->vdr_rpu_profile;
}
