#include "src/media/rehearsal/inventory.h"

#include <stdio.h>

#include <libavutil/avstring.h>
#include <libavutil/mastering_display_metadata.h>
#include <libavutil/pixdesc.h>
#include <libavutil/stereo3d.h>

#include "src/media/common/compat.h"
#include "src/media/decode/animation.h"
#include "src/media/demux/labels.h"
#include "src/media/encode/encoder_notices.h"
#include "src/media/pixels/formats.h"
#include "src/media/plan/fate.h"
#include "src/media/streams/metadata.h"
#include "src/media/streams/streams.h"

#define ASPECT_TOLERANCE 0.01

/* The inventory is gone through twice: for what is refused, and then for the rest. */
typedef struct Inventory {
    const OutputPlan *plan;
    const Input *input, *found; /* nothing is found in a file that cannot be read */
    const Output *output;
    bool refusing;
    int error;
} Inventory;

static bool is_due(const Inventory *inventory, Fate fate)
{
    return fate_is_refused(inventory->plan, fate) == inventory->refusing;
}

static void drop_because(Inventory *inventory, Fate fate, Remedy remedy, const char *what,
                         const char *cause)
{
    if (is_due(inventory, fate) && fate_tell(inventory->plan, fate, remedy, "%s, %s", what, cause))
        inventory->error = REPORTED;
}

static void drop(Inventory *inventory, Fate fate, const char *what)
{
    const OutputPlan *plan = inventory->plan;
    drop_because(inventory, fate, fate_own_kind(plan), what, fate_blame_container(plan).text);
}

static void drop_list(Inventory *inventory, const char *what, Buffer *list)
{
    char text[320];
    snprintf(text, sizeof(text), "%s (%.240s)", what, list->str);
    if (list->len)
        drop(inventory, FATE_OF_LABEL, text);
    buffer_close(list);
}

static void notice(const Inventory *inventory, bool applies, const char *doing, const char *label)
{
    if (applies && !inventory->refusing)
        report(inventory->plan->job->show ? MEDIA_DEBUG : MEDIA_NOTICE,
               inventory->plan->job->output.name, "%s, since %s would not keep %s", doing,
               container_label(inventory->plan->container), label);
}

static void list_treatments(const Inventory *inventory)
{
    const unsigned applied = inventory->plan->treatments & ~inventory->plan->done;
    const Shape shape = inventory->output->encoder.shape;
    char fitting[64];
    snprintf(fitting, sizeof(fitting), "fitting every frame into %dx%d", shape.width, shape.height);
    notice(inventory, applied & TREAT_TURN, "turning the picture upright", "its rotation or flip");
    notice(inventory, applied & TREAT_CROP, "cropping the picture", "its cropping");
    notice(inventory, applied & TREAT_SQUARE_PIXELS, "enlarging to square pixels", "their aspect");
    notice(inventory, applied & TREAT_FIT_CANVAS, fitting, "the changes of size or aspect");
}

static void list_transparency(Inventory *inventory)
{
    const Input *input = inventory->input;
    const Encoder *encoder = &inventory->output->encoder;
    const AVDictionaryEntry *layer = av_dict_get(input->video->metadata, "alpha_mode", NULL, 0);
    if (layer && layer->value[0] != '0' &&
        !(av_pix_fmt_desc_get(input->first_frame->format)->flags & AV_PIX_FMT_FLAG_ALPHA))
        drop_because(inventory, FATE_OF_CONTENT, (Remedy){""}, "the transparency",
                     "which this FFmpeg cannot decode");
    else if (encoder->drops_alpha && is_due(inventory, FATE_OF_CONTENT) &&
             !formats_is_opaque(input->first_frame) &&
             encoder_tell_of_alpha(encoder, inventory->plan) < 0)
        inventory->error = REPORTED;
}

/* What is settled when the video is encoded, whatever file it goes into later. */
static void list_video(Inventory *inventory)
{
    const Input *input = inventory->input;
    const Encoder *encoder = &inventory->output->encoder;
    unsigned kinds = riders_in(input->first_frame->opaque_ref)->kinds & ~encoder->riders &
                     ~(RIDER_DOLBY_VISION | RIDER_ENHANCEMENT);
    kinds |= labels_of_track(input, input->video).second_view ? RIDER_SECOND_VIEW : 0;
    const unsigned refused =
        fate_is_refused(inventory->plan, FATE_OF_CONTENT) ? fate_content_among_riders() : 0;
    kinds &= inventory->refusing ? refused : ~refused;

    if (!inventory->refusing)
        encoder_notices_give(encoder, inventory->plan);
    list_treatments(inventory);
    list_transparency(inventory);
    if (fate_tell_of_riders(inventory->plan, kinds, encoder->context->codec_id) < 0)
        inventory->error = REPORTED;
}

static void list_dolby_vision(Inventory *inventory, bool video, bool file)
{
    const OutputPlan *plan = inventory->plan;
    const Input *input = inventory->input;
    const AVDOVIDecoderConfigurationRecord *record = labels_dolby_record(input);
    const unsigned kinds = riders_in(input->first_frame->opaque_ref)->kinds;
    if (!record && !(kinds & RIDER_DOLBY_VISION))
        return;
    const bool needed = labels_need_dolby(input);
    const Fate fate = needed ? FATE_OF_CONTENT : FATE_OF_LABEL;
    const char *what = needed ? "the Dolby Vision data, without which the colours are wrong"
                              : "the Dolby Vision data";
    Remedy remedy = fate_own_kind(plan);
    if (plan->job->codec.name || plan->job->picture.depth || plan->from_parts)
        remedy = (Remedy){"the source's own codec, depth and kind of file keep it"};

    if (inventory->output->encoder.treatments & TREAT_CARRY_DOLBY) {
        const bool bare = container_holds_one_stream(plan->container);
        if (file && record && !bare && !(inventory->found && labels_dolby_record(inventory->found)))
            drop(inventory, fate, "the record that announces Dolby Vision");
    } else if (video || (plan->from_parts && !needed)) {
        const bool layered = kinds & RIDER_ENHANCEMENT || (record && record->el_present_flag);
        drop_because(inventory, fate, layered ? (Remedy){""} : remedy, what,
                     layered ? "since its enhancement layer cannot follow a denoised picture"
                             : "since it fits only the source's codec and depth");
    }
}

static bool is_bt601(enum AVColorSpace matrix)
{
    return matrix == AVCOL_SPC_BT470BG || matrix == AVCOL_SPC_SMPTE170M;
}

static void list_colours(Inventory *inventory)
{
    static const AVFrame nothing = {.colorspace = AVCOL_SPC_UNSPECIFIED};
    const AVCodecContext *given = inventory->output->encoder.context;
    const AVFrame *found = inventory->found ? inventory->found->first_frame : &nothing;
    const bool yuv = pixels_model(given->pix_fmt) == PIXELS_YUV &&
                     pixels_model(inventory->input->first_frame->format) == PIXELS_YUV;
    const bool has_usual_matrix = is_bt601(given->colorspace) && is_bt601(found->colorspace);
    const struct {
        const char *name, *value;
        bool lost;
    } tags[] = {
        {"matrix", av_color_space_name(given->colorspace),
         yuv && given->colorspace != found->colorspace && !has_usual_matrix &&
             found->colorspace != AVCOL_SPC_RGB},
        {"primaries", av_color_primaries_name(given->color_primaries),
         given->color_primaries != found->color_primaries},
        {"transfer", av_color_transfer_name(given->color_trc),
         given->color_trc != found->color_trc},
        {"range", "full",
         yuv && given->color_range == AVCOL_RANGE_JPEG && found->color_range != AVCOL_RANGE_JPEG},
        {"chroma siting", av_chroma_location_name(given->chroma_sample_location),
         given->chroma_sample_location > AVCHROMA_LOC_LEFT &&
             given->chroma_sample_location != found->chroma_location &&
             pixels_same_subsampling(given->pix_fmt, AV_PIX_FMT_YUV420P)},
    };
    Buffer list;
    buffer_open(&list);
    for (size_t i = 0; i < FF_ARRAY_ELEMS(tags); i++)
        if (tags[i].lost && tags[i].value && !av_match_name(tags[i].value, "unknown,reserved"))
            av_bprintf(&list, "%s%s %s", list.len ? ", " : "", tags[i].name, tags[i].value);
    drop_list(inventory, "the colour tags", &list);
}

static bool has_mastering_data(const Input *input)
{
    const AVContentLightMetadata *light = labels_find(
        input, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL, AV_PKT_DATA_CONTENT_LIGHT_LEVEL, sizeof(*light));
    return (light && light->MaxCLL) || labels_find(input, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA,
                                                   AV_PKT_DATA_MASTERING_DISPLAY_METADATA, 1);
}

static bool has_profile(const Input *input)
{
    return labels_find(input, AV_FRAME_DATA_ICC_PROFILE, AV_PKT_DATA_ICC_PROFILE, 1);
}

static bool has_projection(const Input *input)
{
    return labels_find(input, AV_FRAME_DATA_SPHERICAL, AV_PKT_DATA_SPHERICAL, 1);
}

static bool has_packed_views(const Input *input)
{
    const AVStereo3D *stereo =
        labels_find(input, AV_FRAME_DATA_STEREO3D, AV_PKT_DATA_STEREO3D, sizeof(stereo->type));
    return stereo && stereo->type != AV_STEREO3D_2D && stereo->type <= AV_STEREO3D_COLUMNS;
}

static bool has_turn(const Input *input)
{
    return labels_turn(input).askew || turn_moves_pixels(labels_turn(input));
}

static bool has_crop(const Input *input)
{
    return crop_removes_pixels(labels_crop(input));
}

static bool has_timecode(const Input *input)
{
    return labels_find_tag(input, "timecode");
}

static bool has_reel_name(const Input *input)
{
    return labels_find_tag(input, "reel_name");
}

static bool has_chapters(const Input *input)
{
    return input->demuxer->nb_chapters;
}

static bool has_loop(const Input *input)
{
    const int plays = animation_plays(input);
    return plays != ANIMATION_NONE && plays != 1 && input->video->nb_frames != 1;
}

static void list_labels(Inventory *inventory)
{
    const unsigned applied = inventory->plan->treatments;
    const bool copied = inventory->output->mux.carry.copier;
    const struct {
        const char *name;
        bool (*is_in)(const Input *input);
        bool settled;
    } labels[] = {
        {"the rotation or flip", has_turn, applied & TREAT_TURN},
        {"the cropping", has_crop, applied & TREAT_CROP},
        {"the HDR mastering data", has_mastering_data, false},
        {"the ICC profile", has_profile, false},
        {"the 360-degree projection", has_projection, false},
        {"the layout of the two views", has_packed_views, false},
        {"the timecode", has_timecode, copied},
        {"the reel name", has_reel_name, copied},
        {"the chapters", has_chapters, copied},
        {"the looping", has_loop, !strcmp(inventory->plan->container->name, "webp")},
    };
    const Input *found = inventory->found;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(labels); i++)
        if (!labels[i].settled && labels[i].is_in(inventory->input) &&
            !(found && labels[i].is_in(found)))
            drop(inventory, FATE_OF_LABEL, labels[i].name);

    const Encoder *encoder = &inventory->output->encoder;
    if (!shape_same_aspect(encoder->shape, found ? shape_of(found->first_frame) : (Shape){0},
                           ASPECT_TOLERANCE))
        drop(inventory, FATE_OF_LABEL, "the exact aspect");
    if (encoder->context->field_order > AV_FIELD_PROGRESSIVE &&
        compat_field_order(inventory->input->first_frame) != AV_FIELD_PROGRESSIVE &&
        !(found && compat_field_order(found->first_frame) != AV_FIELD_PROGRESSIVE))
        drop(inventory, FATE_OF_LABEL, "the order of the fields");
}

static void list_tags(Inventory *inventory)
{
    const Input *input = inventory->input, *found = inventory->found;
    const Output *output = inventory->output;
    if (output->mux.carry.copier)
        return;
    Buffer list;
    buffer_open(&list);
    metadata_list_missing(&list, input->demuxer->metadata, 0, found);
    for (int i = 0; i < output->route_count; i++) {
        const AVStream *stream = output->routes[i].stream;
        /* A muxer may leave out a stream that had no packet for the rehearsal. */
        if (stream && (output->mux.tallies[stream->index].packets ||
                       (found && found->demuxer->nb_streams >= output->mux.muxer->nb_streams)))
            metadata_list_missing(&list, stream->metadata, stream->disposition, found);
    }
    drop_list(inventory, "tags", &list);
}

static void list_unknown_to_libav(Inventory *inventory)
{
    const Original *original = &inventory->input->original;
    const Carry *carry = &inventory->output->mux.carry;
    if (!original->copier)
        return;
    Buffer list;
    buffer_open(&list);
    const int ret =
        original->copier->list_left(original, carry->copier ? &carry->remake : NULL, &list);
    inventory->error = ret < 0 ? ret : inventory->error;
    if (carry->copier && list.len) {
        drop_because(inventory, FATE_OF_LABEL, (Remedy){""}, list.str,
                     "whose times, offsets or signature would be false in the new file");
        av_bprint_clear(&list);
    }
    drop_list(inventory, "the container's own data", &list);
    if (original->fragmented && carry->copier && inventory->output->mux.io->seekable &&
        !inventory->refusing)
        report(MEDIA_NOTICE, inventory->plan->job->output.name,
               "writing the fragments as one piece");
    if (original->hidden_tracks)
        drop_because(inventory, FATE_OF_LABEL, (Remedy){""}, "a track of buttons or logos",
                     "which FFmpeg cannot read");
}

static void list_kept_stream(Inventory *inventory, const AVStream *source, const Route *route)
{
    const OutputPlan *plan = inventory->plan;
    const AVCodecParameters *from = source->codecpar, *to = route->stream->codecpar;
    if (inventory->refusing || !route->recoder ||
        (to->codec_id == from->codec_id && to->sample_rate == from->sample_rate &&
         to->ch_layout.nb_channels == from->ch_layout.nb_channels))
        return;
    char rate[32] = "";
    if (to->sample_rate != from->sample_rate)
        snprintf(rate, sizeof(rate), " at %d Hz", to->sample_rate);
    report(MEDIA_NOTICE, plan->job->output.name, "converting %s to %s%s%s",
           streams_describe(inventory->input, source).text, avcodec_get_name(to->codec_id), rate,
           route->recoder->lossy ? ", which is lossy" : "");
    if (from->codec_id == AV_CODEC_ID_ASS)
        recoder_name_lost_styling(route->recoder);
}

static void list_streams(Inventory *inventory)
{
    const OutputPlan *plan = inventory->plan;
    const Input *input = inventory->input;
    const Output *output = inventory->output;
    for (int i = 0; i < output->route_count; i++) {
        const AVStream *source = input->demuxer->streams[i];
        const Route *route = &output->routes[i];
        if (source == input->video || route->travels_as_label)
            continue;
        if (route->stream)
            list_kept_stream(inventory, source, route);
        else if (route->unreadable)
            drop_because(inventory, FATE_OF_LABEL, (Remedy){""},
                         streams_describe(input, source).text, "which is empty or unreadable");
        else
            drop_because(inventory, streams_fate(plan, source), streams_remedy(plan, source),
                         streams_describe(input, source).text, fate_blame_container(plan).text);
    }
    notice(inventory,
           container_needs_video_first(plan->container) && input->video->index &&
               output->routes[0].stream,
           "putting the video first", "another order");
}

static void go_through(Inventory *inventory)
{
    const OutputPlan *plan = inventory->plan;
    /* --resume joins its parts by itself, so the file's losses are refused before the work too. */
    const bool video = !plan->from_parts;
    const bool file = !plan->for_parts || (inventory->refusing && !plan->job->parts->count);
    if (video)
        list_video(inventory);
    else
        list_treatments(inventory);
    list_dolby_vision(inventory, video, file);
    if (!file)
        return;
    list_streams(inventory);
    list_colours(inventory);
    list_labels(inventory);
    list_tags(inventory);
    list_unknown_to_libav(inventory);
}

int inventory_settle(const OutputPlan *plan, const Rehearsal *rehearsal)
{
    Inventory inventory = {plan, plan->input, rehearsal->readable ? &rehearsal->found : NULL,
                           &rehearsal->output, .refusing = true};
    go_through(&inventory);
    inventory.refusing = false;
    if (!inventory.error)
        go_through(&inventory);
    return inventory.error;
}
