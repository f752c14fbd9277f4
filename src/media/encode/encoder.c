#include "src/media/encode/encoder.h"

#include <stdio.h>
#include <string.h>

#include <libavutil/avstring.h>
#include <libavutil/pixdesc.h>

#include "base/clock.h"
#include "src/media/common/compat.h"
#include "src/media/common/container.h"
#include "src/media/decode/decode.h"
#include "src/media/demux/labels.h"
#include "src/media/encode/codec_options.h"
#include "src/media/encode/encoder_side_data.h"
#include "src/media/encode/theora.h"
#include "src/media/pixels/formats.h"
#include "src/media/pixels/hardware.h"
#include "src/media/pixels/palette.h"
#include "src/media/plan/fate.h"

enum {
    MAX_ENCODER_THREADS = 16, /* x265 refuses more, and the others gain little */
    MAX_RATE_TERM = 65535,    /* MPEG-4 has 16 bits for it */
};

/* Containers have two names for each order, so keep the one that the source uses. */
static enum AVFieldOrder field_order(const Input *input, const PictureFormat *picture)
{
    const enum AVFieldOrder declared = input->video->codecpar->field_order;
    const bool alias =
        picture->fields != AV_FIELD_PROGRESSIVE && pixels_field_order(declared) == picture->fields;
    return alias ? declared : picture->fields;
}

/* Where the container has the true times, the bitstream's rate need only be near. */
static AVRational nominal_rate(const OutputPlan *plan, const Candidate *candidate)
{
    AVRational rate = plan->input->frame_rate;
    if (container_counts_frames(plan->container))
        return rate;
    const AVRational *allowed = compat_frame_rates(candidate->encoder);
    if (allowed)
        return allowed[av_find_nearest_q_idx(rate, allowed)];
    av_reduce(&rate.num, &rate.den, rate.num, rate.den, MAX_RATE_TERM);
    return rate.num ? rate : (AVRational){1, MAX_RATE_TERM};
}

static void describe_video(const Encoder *encoder, const Candidate *candidate)
{
    const OutputPlan *plan = encoder->plan;
    AVCodecContext *context = encoder->context;
    const AVFrame *frame = plan->input->first_frame;
    const PictureFormat *picture = &candidate->picture;
    context->width = picture->width;
    context->height = picture->height;
    context->pix_fmt = candidate->label;
    context->colorspace = picture->matrix;
    context->color_range = picture->range;
    context->color_primaries = frame->color_primaries;
    context->color_trc = frame->color_trc;
    if (pixels_model(picture->format) == PIXELS_YUV)
        context->chroma_sample_location = frame->chroma_location;
    context->sample_aspect_ratio = encoder->shape.aspect;
    context->field_order = field_order(plan->input, picture);
    context->framerate = nominal_rate(plan, candidate);
    context->time_base = av_inv_q(context->framerate);

    if (picture->fields != AV_FIELD_PROGRESSIVE && candidate->recipe->codes_fields)
        context->flags |= AV_CODEC_FLAG_INTERLACED_DCT | AV_CODEC_FLAG_INTERLACED_ME;
    if (plan->container->flags & AVFMT_GLOBALHEADER || plan->for_parts)
        context->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;

    /* QuickTime has names of its own for uncompressed layouts; the encoder's are those of AVI. */
    const AVCodecParameters *source = plan->input->video->codecpar;
    if (context->codec_id == AV_CODEC_ID_RAWVIDEO && source->codec_id == AV_CODEC_ID_RAWVIDEO &&
        context->pix_fmt == source->format && container_is_mp4_family(plan->container) &&
        av_match_name("mov", plan->input->demuxer->iformat->name))
        context->codec_tag = source->codec_tag;
}

/* SVT-AV1 1.4 waits for a last packet as it closes, and so for ever if it has had no frame. */
static void close_codec(Encoder *encoder)
{
    AVCodecContext *context = encoder->context;
    if (context && avcodec_is_open(context) && !encoder->frames_of_run &&
        !strcmp(context->codec->name, "libsvtav1")) {
        AVFrame *blank = pixels_blank_frame(context->pix_fmt, context->width, context->height);
        if (!blank || avcodec_send_frame(context, blank) < 0)
            encoder->context = NULL; /* a leak is better than a hang */
        av_frame_free(&blank);
    }
    avcodec_free_context(&encoder->context);
}

static int start_codec(Encoder *encoder, const Candidate *candidate, const MediaCodec *settings)
{
    const OutputPlan *plan = encoder->plan;
    const AVCodec *codec = candidate->encoder;
    /* The packets for y4m only point to their pixels. */
    if (plan->for_parts && codec->id == AV_CODEC_ID_WRAPPED_AVFRAME &&
        !(codec = avcodec_find_encoder(AV_CODEC_ID_RAWVIDEO)))
        return AVERROR_ENCODER_NOT_FOUND;
    close_codec(encoder);
    AVCodecContext *context = encoder->context = avcodec_alloc_context3(codec);
    if (!context)
        return AVERROR(ENOMEM);
    encoder->frames_of_run = encoder->packets_of_run = 0;
    describe_video(encoder, candidate);
    context->thread_count = FFMIN(plan->job->threads, MAX_ENCODER_THREADS);
    /* Its headers say whether it has threads, and all parts have to share them. */
    if (plan->for_parts && codec->id == AV_CODEC_ID_MPEG4)
        context->thread_count = 1;

    int ret;
    if ((ret = codec_options_follow_recipe(context, candidate->recipe, candidate->lossless,
                                           settings)) < 0 ||
        (ret = recipes_tune(context, plan->input)) < 0 ||
        (ret = encoder_side_data_declare(
             context, plan->input, encoder->first_number + frame_times_count(&encoder->times))) <
            0 ||
        (ret = codec_options_follow_user(context, settings, encoder->name)) < 0 ||
        (ret = hardware_prepare_encoder(context, candidate->recipe->device)) < 0)
        return ret;
    /* At a change of shape, FFmpeg's decoder loses the frame that it holds back without this. */
    if (codec->id == AV_CODEC_ID_MPEG2VIDEO && plan->input->shapes.count > 1 &&
        !context->max_b_frames)
        context->flags |= AV_CODEC_FLAG_LOW_DELAY;
    ret = codec_options_open(context, settings, encoder->name);
    return ret < 0 || !settings->keep_grain
               ? ret
               : av1_grain_start(&encoder->grain, context, encoder->name);
}

/* Returns the index of the first candidate that starts. Only trying tells an encoder's limits. */
static int start_best(Encoder *encoder, const Candidates *candidates)
{
    const OutputPlan *plan = encoder->plan;
    const MediaCodec *settings = &plan->job->codec;
    MediaCodec without_options = *settings;
    without_options.option_count = 0;
    Complaint first = {0};

    for (int i = 0; i < candidates->count; i++) {
        const Candidate *candidate = &candidates->list[i];
        const int ret = start_codec(encoder, candidate, settings);
        if (ret >= 0)
            return i;
        if (ret == REPORTED || ret == AVERROR(ENOMEM))
            return ret;

        Complaint cause = report_take_complaint();
        if (!cause.text[0])
            av_strerror(ret, cause.text, sizeof(cause.text));
        if (settings->option_count && start_codec(encoder, candidate, &without_options) >= 0)
            return report_error(encoder->name, "%s refuses a --codec-option: %s",
                                candidate->encoder->name, cause.text);
        report(MEDIA_DEBUG, encoder->name, "%s does not start with %s: %s",
               candidate->encoder->name, av_get_pix_fmt_name(candidate->label), cause.text);
        if (!i)
            first = cause;
    }
    return report_error(encoder->name, "%s cannot take this %dx%d video (%s); %s",
                        candidates->list[0].encoder->name, encoder->shape.width,
                        encoder->shape.height, first.text, candidates_remedy(plan));
}

static Shape choose_shape(Encoder *encoder)
{
    const OutputPlan *plan = encoder->plan;
    const Input *input = plan->input;
    const unsigned all = plan->treatments, due = all & ~plan->done;
    const Reshape whole = {all & TREAT_CROP ? labels_crop(input) : (Crop){0},
                           all & TREAT_TURN ? labels_turn(input) : (Turn){0},
                           .widener.source = {0}};
    if (due & TREAT_CROP)
        encoder->reshape.crop = whole.crop;
    if (due & TREAT_TURN)
        encoder->reshape.turn = whole.turn;

    Shape shape = reshape_shape(&encoder->reshape, plan->shape);
    for (int i = 0; due & TREAT_FIT_CANVAS && i < input->shapes.count; i++)
        shape = reshape_cover(shape, reshape_shape(&whole, input->shapes.list[i]));
    return due & TREAT_SQUARE_PIXELS ? reshape_to_square_pixels(shape) : shape;
}

/* Matroska has one aspect for all, which a source of these two families has too. */
static bool can_follow_shapes(const OutputPlan *plan, enum AVCodecID codec)
{
    const AVOutputFormat *container = plan->container;
    if (container_is_images(container))
        return !plan->for_parts;
    if (plan->job->container_is_a_guess || plan->treatments & TREAT_FIT_CANVAS ||
        !av_match_name(avcodec_get_name(codec),
                       "h264,hevc,mpeg1video,mpeg2video,vp8,vp9,av1,mjpeg"))
        return false;
    if (container_is_matroska_family(container))
        return plan->input->original.copier && !crop_removes_pixels(labels_crop(plan->input));
    return container_is_mpeg_system(container) || container->flags & AVFMT_NOTIMESTAMPS;
}

static void choose_riders(Encoder *encoder)
{
    const OutputPlan *plan = encoder->plan;
    const Input *input = plan->input;
    const PictureFormat *picture = &encoder->choice.picture;
    const Riders *first = riders_in(input->first_frame->opaque_ref);
    const AVDOVIDecoderConfigurationRecord *record = labels_dolby_record(input);
    const enum AVCodecID codec = encoder->context->codec_id;
    const bool images = candidates_are_images(plan->container) ||
                        (!strcmp(plan->container->name, "webp") && !plan->job->images);
    unsigned kinds = riders_held(input->decoder->codec_id, codec, images);
    if (codec == AV_CODEC_ID_VP9 && !container_is_matroska_family(plan->container))
        kinds = 0;
    if (codec == AV_CODEC_ID_H264 && !encoder_side_data_holds_timecode(encoder->context, input))
        kinds &= ~RIDER_TIMECODE;
    /* Dolby Vision's data says how to map these very codes, together with any second layer. */
    if (picture->format != input->first_frame->format || plan->treatments & TREAT_LIMIT_RANGE ||
        first->kinds & RIDER_ENHANCEMENT || (record && record->el_present_flag))
        kinds &= ~RIDER_DOLBY_VISION;

    encoder->riders = kinds;
    encoder->copies_image_labels = kinds & RIDER_EXIF && first->records.len;
    encoder->told_riders =
        first->kinds | (record ? RIDER_DOLBY_VISION | RIDER_ENHANCEMENT : 0) |
        (labels_of_track(input, input->video).second_view ? RIDER_SECOND_VIEW : 0);
    if (kinds & RIDER_DOLBY_VISION && (record || first->kinds & RIDER_DOLBY_VISION))
        encoder->treatments |= TREAT_CARRY_DOLBY;
    if (kinds & first->kinds)
        encoder->treatments |= TREAT_CARRY_RIDERS;
}

static int open_best(Encoder *encoder)
{
    const OutputPlan *plan = encoder->plan;
    encoder->shape = encoder->first_shape = choose_shape(encoder);
    PictureFormat picture = plan->picture;
    picture.width = encoder->shape.width;
    picture.height = encoder->shape.height;
    picture.fields = reshape_fields(&encoder->reshape, picture.fields, plan->shape.height);

    Candidates candidates;
    int ret = candidates_find(&candidates, plan, &picture);
    if (ret >= 0 && (ret = start_best(encoder, &candidates)) >= 0)
        encoder->choice = candidates.list[ret];
    av_free(candidates.list);
    if (ret < 0)
        return ret;

    const Candidate *choice = &encoder->choice;
    encoder->lossless_source = candidates.lossless_source;
    encoder->follows_shapes = can_follow_shapes(plan, choice->encoder->id);
    encoder->drops_alpha = pixels_loss(picture.format, choice->picture.format) & PIXELS_LOSE_ALPHA;
    encoder->told_of_alpha = encoder->drops_alpha && !formats_is_opaque(plan->input->first_frame);
    choose_riders(encoder);
    if (plan->job->parts && av_match_name(choice->encoder->name, "gif,apng,libwebp_anim"))
        return report_error(encoder->name, "%s cannot be made in parts; use .mkv",
                            choice->encoder->name);
    return (encoder->packet = av_packet_alloc()) ? 0 : AVERROR(ENOMEM);
}

static int open_for_coded(Encoder *encoder)
{
    const OutputPlan *plan = encoder->plan;
    const AVCodecParameters *coded = plan->coded->parameters;
    if (!candidates_include(plan->container, encoder->name, coded->codec_id))
        return report_error(encoder->name,
                            "this kind of file cannot hold the parts' %s video; use .mkv, or "
                            "make them with its --format",
                            avcodec_get_name(coded->codec_id));

    AVCodecContext *context = encoder->context = avcodec_alloc_context3(NULL);
    const int ret = context ? avcodec_parameters_to_context(context, coded) : AVERROR(ENOMEM);
    if (ret < 0)
        return ret;
    encoder->shape = (Shape){coded->width, coded->height, coded->sample_aspect_ratio};
    context->framerate =
        container_counts_frames(plan->container) ? plan->input->frame_rate : plan->coded->rate;
    context->time_base = av_inv_q(context->framerate);
    return 0;
}

int encoder_open(Encoder *encoder, const OutputPlan *plan)
{
    encoder->plan = plan;
    encoder->name = plan->job->output.name;
    encoder->treatments = plan->treatments;
    encoder->first_number = input_next_number(plan->input);
    const int ret = frame_times_open(&encoder->times);
    return ret < 0 ? ret : plan->coded ? open_for_coded(encoder) : open_best(encoder);
}

int encoder_parameters(const Encoder *encoder, AVCodecParameters *parameters)
{
    const int ret = avcodec_parameters_from_context(parameters, encoder->context);
    if (encoder->context->hw_frames_ctx)
        parameters->format = encoder->choice.label;
    return ret;
}

int encoder_describe(const Encoder *encoder, CodedVideo *coded)
{
    *coded = (CodedVideo){avcodec_parameters_alloc(), encoder->context->framerate,
                          (int)encoder->treatments, NULL};
    return coded->parameters ? encoder_parameters(encoder, coded->parameters) : AVERROR(ENOMEM);
}

static int restart_with(Encoder *encoder, Shape shape)
{
    encoder->shape = shape;
    encoder->choice.picture.width = shape.width;
    encoder->choice.picture.height = shape.height;
    const int ret = start_codec(encoder, &encoder->choice, &encoder->plan->job->codec);
    return ret < 0 ? report_failure(encoder->name, "cannot restart the encoder", ret) : 0;
}

int encoder_restart(Encoder *encoder)
{
    encoder->first_number += frame_times_count(&encoder->times);
    frame_times_close(&encoder->times);
    const int ret = frame_times_open(&encoder->times);
    return ret < 0 ? ret : restart_with(encoder, encoder->first_shape);
}

void encoder_close(Encoder *encoder)
{
    close_codec(encoder);
    av_packet_free(&encoder->packet);
    reshape_close(&encoder->reshape);
    frame_times_close(&encoder->times);
    av1_grain_close(&encoder->grain);
}

void encoder_add_costs(const Encoder *encoder, MediaCosts *costs)
{
    if (!encoder->choice.encoder)
        return;
    costs->encoder_seconds += encoder->seconds;
    costs->encoder = encoder->choice.encoder->name;
    costs->faster =
        codec_options_advise_on_speed(encoder->choice.recipe, &encoder->plan->job->codec);
}

int encoder_tell_of_alpha(const Encoder *encoder, const OutputPlan *plan)
{
    const bool image = container_is_images(plan->container);
    return fate_tell(plan, FATE_OF_CONTENT,
                     image ? (Remedy){".png keeps it"}
                           : (Remedy){".mkv with --codec ffv1 keeps it"},
                     "the transparency, which cannot be put into %s",
                     container_is_y4m(plan->container) ? "y4m" : encoder->choice.encoder->name);
}

/* The inventory has seen only the first frame. */
static int tell_of_late_losses(Encoder *encoder, const AVFrame *frame)
{
    const OutputPlan *plan = encoder->plan;
    const unsigned kinds =
        riders_in(frame->opaque_ref)->kinds & ~encoder->riders & ~encoder->told_riders;
    encoder->told_riders |= kinds;
    if (kinds && fate_tell_of_riders(plan, kinds, encoder->context->codec_id) < 0)
        return REPORTED;
    if (!encoder->drops_alpha || encoder->told_of_alpha || formats_is_opaque(frame))
        return 0;
    encoder->told_of_alpha = true;
    return encoder_tell_of_alpha(encoder, plan);
}

static int follow_shape(Encoder *encoder, Shape shape, const PacketSink *sink)
{
    const bool headed = encoder->plan->container->flags & AVFMT_GLOBALHEADER;
    const Shape wanted =
        encoder->treatments & TREAT_SQUARE_PIXELS ? reshape_to_square_pixels(shape) : shape;
    if (shape_equal(wanted, encoder->shape))
        return 0;
    if (encoder->follows_shapes && (!headed || shape_same_aspect(wanted, encoder->shape, 0.01))) {
        encoder->is_ending = true;
        const int ret = frame_times_count(&encoder->times)
                            ? encoder_encode(encoder, NULL, (TimeSpan){0}, false, sink)
                            : 0;
        encoder->is_ending = false;
        encoder->has_new_headers = true;
        return ret < 0 ? ret : restart_with(encoder, wanted);
    }
    const Shape fitted = reshape_fitted(shape, encoder->shape);
    if (encoder->told_of_shrinking ||
        (fitted.width >= shape.width && fitted.height >= shape.height))
        return 0;
    encoder->told_of_shrinking = true;
    return fate_tell(encoder->plan, FATE_OF_CONTENT, (Remedy){".ts and numbered images keep it"},
                     "the resolution of frames of %dx%d, which have to shrink to %dx%d",
                     shape.width, shape.height, fitted.width, fitted.height);
}

int encoder_prepare(Encoder *encoder, AVFrame *frame, const PacketSink *sink)
{
    int ret;
    if ((ret = tell_of_late_losses(encoder, frame)) < 0 ||
        (ret = reshape_turn(&encoder->reshape, frame)) < 0 ||
        (ret = follow_shape(encoder, shape_of(frame), sink)) < 0 ||
        (ret = reshape_fit(&encoder->reshape, frame, &encoder->choice.picture,
                           encoder->shape.aspect)) < 0 ||
        (encoder->context->pix_fmt == AV_PIX_FMT_PAL8 && (ret = palette_apply(frame)) < 0))
        return report_failure(encoder->name, "cannot encode", ret);
    frame->format = encoder->choice.label;   /* which may be a yuvj twin */
    frame->pict_type = AV_PICTURE_TYPE_NONE; /* or the encoder copies the source's choice */
    frame->quality = encoder->context->global_quality;
    encoder_side_data_remove_stale(frame);
    return 0;
}

static int announce_new_headers(Encoder *encoder, AVPacket *packet)
{
    const AVCodecContext *context = encoder->context;
    const bool due = encoder->has_new_headers && context->extradata_size;
    encoder->has_new_headers = false;
    if (!due || av_packet_get_side_data(packet, AV_PKT_DATA_NEW_EXTRADATA, NULL))
        return 0;
    uint8_t *data =
        av_packet_new_side_data(packet, AV_PKT_DATA_NEW_EXTRADATA, context->extradata_size);
    if (!data)
        return AVERROR(ENOMEM);
    memcpy(data, context->extradata, context->extradata_size);
    return 0;
}

/* MPEG-2 has to say so before its size or aspect changes. */
static int end_sequence(Encoder *encoder, AVPacket *packet)
{
    if (++encoder->packets_of_run != encoder->frames_of_run || !encoder->is_ending ||
        !av_match_name(encoder->context->codec->name, "mpeg1video,mpeg2video"))
        return 0;
    const int ret = av_grow_packet(packet, 4);
    if (ret >= 0)
        AV_WB32(packet->data + packet->size - 4, 0x1b7);
    return ret;
}

static int complete_packet(Encoder *encoder, AVPacket *packet)
{
    const enum AVCodecID codec = encoder->context->codec_id;
    const FrameNote note = frame_times_note(&encoder->times, packet);
    /* A repeat must not say its captions again, or stop the clock. */
    const unsigned kinds = encoder->riders & ~(note.repeat ? RIDER_CAPTIONS | RIDER_TIMECODE : 0);
    int ret;
    if ((encoder->grain.models &&
         (ret = av1_grain_insert(&encoder->grain, packet, encoder->name)) < 0) ||
        (codec == AV_CODEC_ID_GIF && (ret = palette_clear_after(packet)) < 0) ||
        (codec == AV_CODEC_ID_THEORA && !packet->size &&
         (ret = theora_fill_empty_packet(encoder->context, packet)) < 0) ||
        (ret = riders_insert(packet, codec, riders_in(note.riders), kinds)) < 0 ||
        (ret = end_sequence(encoder, packet)) < 0 ||
        (ret = announce_new_headers(encoder, packet)) < 0)
        return ret;
    return frame_times_restore(&encoder->times, packet);
}

static int send_frame(Encoder *encoder, const AVFrame *frame)
{
    const double start = clock_seconds();
    int ret = frame && encoder->grain.models ? av1_grain_add_frame(&encoder->grain, frame->pts) : 0;
    if (ret >= 0)
        ret = hardware_send_frame(encoder->context, frame);
    encoder->seconds += clock_seconds() - start;
    return ret;
}

static int receive_packet(Encoder *encoder)
{
    const double start = clock_seconds();
    const int ret = avcodec_receive_packet(encoder->context, encoder->packet);
    encoder->seconds += clock_seconds() - start;
    return ret;
}

int encoder_encode(Encoder *encoder, AVFrame *frame, TimeSpan span, bool repeat,
                   const PacketSink *sink)
{
    AVPacket *packet = encoder->packet;
    if (frame) {
        encoder->frames_of_run++;
        *compat_frame_duration(frame) = 1;
        frame->pts = frame_times_add(&encoder->times, (FrameNote){span, frame->opaque_ref, repeat});
    }
    if (!encoder->frames_of_run) /* see close_codec() */
        return 0;
    int ret = frame && frame->pts < 0 ? (int)frame->pts : send_frame(encoder, frame);
    while (ret >= 0 && (ret = receive_packet(encoder)) >= 0) {
        /* x265 sets its delay only when the third frame comes. */
        if (!frame && encoder->frames_of_run <= 2 && encoder->context->codec_id == AV_CODEC_ID_HEVC)
            packet->dts = packet->pts - encoder->context->has_b_frames;
        if ((ret = complete_packet(encoder, packet)) >= 0)
            ret = sink->write(sink->opaque, packet);
        av_packet_unref(packet);
    }
    if (ret == AVERROR(EAGAIN) || ret == AVERROR_EOF)
        return 0;
    return report_failure(encoder->name, "cannot encode", ret);
}
