/* One picture of a frame at several settings, each of which is a job of its own. */
#include <stdio.h>

#include "src/media/analysis/sheet.h"
#include "src/media/common/compat.h"
#include "src/media/common/file_io.h"
#include "src/media/decode/decode.h"
#include "src/media/decode/upright.h"
#include "src/media/encode/codec_options.h"
#include "src/media/pipeline.h"

enum {
    SCOUTED_PLACES = 5,
};

typedef struct Sighting {
    bool wants_pictures;
    AVFrame *source, *result; /* upright */
    double noise;
    int64_t start, length; /* of the frame and of the video, in microseconds */
} Sighting;

static int see(void *opaque, const Input *input, Filtered *filtered)
{
    Sighting *sighting = opaque;
    sighting->noise = filtered->info.noise->sigma;
    sighting->start = av_rescale_q(av_sat_sub64(filtered->frame->pts, input->first_frame->pts),
                                   input->video->time_base, AV_TIME_BASE_Q);
    sighting->length =
        av_rescale_q(input_estimate_frames(input), av_inv_q(input->frame_rate), AV_TIME_BASE_Q);
    if (!sighting->wants_pictures)
        return 0;
    FFSWAP(AVFrame *, sighting->source, filtered->source);
    FFSWAP(AVFrame *, sighting->result, filtered->frame);
    const int ret = upright_convert(input, sighting->source);
    return ret < 0 ? ret : upright_convert(input, sighting->result);
}

static MediaResult look(MediaJob job, Sighting *sighting)
{
    job.watcher = &(Watcher){see, sighting, .hasty = !sighting->wants_pictures};
    job.range = (MediaRange){job.range.start, .frames = 1};
    job.container = NULL;
    job.progress = NULL;
    return media_run(&job, &(MediaScene){0});
}

double media_find_noise(const MediaJob *job, int64_t *start)
{
    MediaJob scout = *job;
    scout.settings = (avd_settings)AVD_SETTINGS_INIT;
    scout.settings.algorithm = AVD_ALGORITHM_NONE;
    scout.profile_is_gray = false;
    scout.zone_count = 0;
    scout.range.start = *start = 0;
    HeldError ignored = {0};
    report_hold(&ignored);
    Sighting first = {0};
    double most = look(scout, &first) == MEDIA_FAILED ? -1 : 0;
    /* The first frame only tells the length, since it has no frames before it to help. */
    for (int i = 0; most >= 0 && i < SCOUTED_PLACES; i++) {
        Sighting sighting = {0};
        scout.range.start = first.length / (2 * SCOUTED_PLACES) * (2 * i + 1);
        if (look(scout, &sighting) != MEDIA_FAILED && sighting.noise > most) {
            most = sighting.noise;
            *start = sighting.start;
        }
    }
    report_hold(NULL);
    return most;
}

static int encode(AVCodecContext *context, AVFrame *sheet, AVPacket *packet)
{
    const PictureFormat rgb = pixels_picture_of(sheet);
    const EncoderRecipe *recipe = recipes_find(context->codec);
    context->pix_fmt = avcodec_find_best_pix_fmt_of_list(compat_pixel_formats(context->codec),
                                                         rgb.format, false, NULL);
    PictureFormat picture = pixels_convert(&rgb, pixels_plain_twin(context->pix_fmt));
    if (pixels_model(picture.format) == PIXELS_YUV) {
        picture.matrix = AVCOL_SPC_BT470BG;
        picture.range = recipe->levels == RECIPE_WEBP_LEVELS ? AVCOL_RANGE_MPEG : AVCOL_RANGE_JPEG;
    }
    context->width = sheet->width;
    context->height = sheet->height;
    context->color_range = picture.range;
    context->time_base = (AVRational){1, 1};

    Converter converter = {0};
    int ret = converter_bring_to(&converter, sheet, &picture);
    converter_close(&converter);
    if (ret < 0 ||
        (ret = codec_options_follow_recipe(context, recipe, recipe->lossless != NULL,
                                           &(MediaCodec){.crf = -1})) < 0 ||
        (ret = avcodec_open2(context, NULL, NULL)) < 0)
        return ret;
    sheet->format = context->pix_fmt;
    sheet->quality = context->global_quality;
    if ((ret = avcodec_send_frame(context, sheet)) < 0 ||
        (ret = avcodec_send_frame(context, NULL)) < 0)
        return ret;
    return avcodec_receive_packet(context, packet);
}

static int write_sheet(const MediaJob *job, AVFrame *sheet)
{
    enum AVCodecID codec;
    codec_options_named_encoder(job->codec.name, &codec);
    AVCodecContext *context = avcodec_alloc_context3(avcodec_find_encoder(codec));
    AVPacket *packet = av_packet_alloc();
    AVIOContext *io = file_io_writer(&job->output);
    int ret = !sheet || !context || !packet || !io ? AVERROR(ENOMEM)
              : context->codec                     ? encode(context, sheet, packet)
                                                   : AVERROR_ENCODER_NOT_FOUND;
    if (ret >= 0) {
        avio_write(io, packet->data, packet->size);
        avio_flush(io);
        ret = file_io_check_write(io, job->output.name, 0);
    }
    file_io_free(&io);
    av_packet_free(&packet);
    avcodec_free_context(&context);
    av_frame_free(&sheet);
    return ret < 0 ? report_failure(job->output.name, "cannot write the preview", ret) : 0;
}

static MediaResult fill_panel(Panel *panel, const MediaJob *job, const MediaPreview *preview,
                              int index, Sighting *sighting)
{
    static const char *const presets[] = {"veryfast", "fast", "medium", "slow", "veryslow"};
    MediaJob variant = *job;
    if (preview->panels[index].preset >= 0) {
        variant.settings.preset = preview->panels[index].preset;
        snprintf(panel->label, sizeof(panel->label), "-p %s", presets[variant.settings.preset]);
    } else {
        variant.settings.strength = preview->panels[index].strength;
        snprintf(panel->label, sizeof(panel->label), "-s %.4g", variant.settings.strength);
    }
    /* What there is to say of the input has been said by the first. */
    HeldError error = {0};
    report_hold(index ? &error : NULL);
    const MediaResult result = look(variant, sighting);
    report_hold(NULL);
    if (error.line[0])
        report_error(error.file, "%s", error.line);
    FFSWAP(AVFrame *, panel->frame, sighting->result);
    return result;
}

static int conclude(const MediaJob *job, const MediaPreview *preview, const Panel *panels,
                    int64_t start)
{
    const AVFrame *source = panels->frame;
    if (!source)
        return report_error(job->input.name, "there is no frame to show");
    if (preview->x >= source->width || preview->y >= source->height)
        return report_error(job->input.name, "+%d+%d lies outside the picture, which is %dx%d",
                            preview->x, preview->y, source->width, source->height);
    const Area area = preview->x >= 0
                          ? sheet_area_at(source, preview->x, preview->y)
                          : sheet_choose_area(source, panels[1 + preview->count / 2].frame);
    const int ret = write_sheet(job, sheet_draw(panels, 1 + preview->count, area));
    const int milliseconds = (int)(start / 1000 % 60000), minutes = (int)(start / 60000000);
    if (ret >= 0)
        report(MEDIA_NOTICE, job->output.name, "this is %s at %d:%02d:%02d.%03d, around +%d+%d",
               job->input.name, minutes / 60, minutes % 60, milliseconds / 1000,
               milliseconds % 1000, area.left + area.width / 2, area.top + area.height / 2);
    return ret;
}

MediaResult media_preview(const MediaJob *job, const MediaPreview *preview)
{
    Panel panels[1 + MEDIA_MAX_PANELS] = {{.label = "source"}};
    Sighting sighting = {.wants_pictures = true};
    MediaResult result = MEDIA_COMPLETE;
    for (int i = 0; result != MEDIA_FAILED && i < preview->count; i++) {
        result = fill_panel(&panels[1 + i], job, preview, i, &sighting);
        if (!i)
            FFSWAP(AVFrame *, panels->frame, sighting.source);
    }
    if (result != MEDIA_FAILED && conclude(job, preview, panels, sighting.start) < 0)
        result = MEDIA_FAILED;
    for (int i = 0; i <= preview->count; i++)
        av_frame_free(&panels[i].frame);
    av_frame_free(&sighting.source);
    return result;
}
