#include "src/media/encode/encoder_notices.h"

#include <stdio.h>

#include <libavutil/pixdesc.h>

#include "src/media/common/container.h"
#include "src/media/encode/codec_options.h"

static void announce_encoder(const OutputPlan *plan, const Candidate *choice, bool lossless_source)
{
    const MediaCodec *settings = &plan->job->codec;
    const enum AVCodecID source = plan->input->decoder->codec_id;
    const bool expected = settings->name || choice->encoder->id == source ||
                          container_is_y4m(plan->container) ||
                          candidates_are_images(plan->container);
    MediaLevel level = expected ? MEDIA_DEBUG : MEDIA_NOTICE;
    const char *remark = choice->lossless ? ", losslessly" : "";

    if (choice->recipe->paletted && source != AV_CODEC_ID_GIF) {
        level = MEDIA_WARNING;
        remark = ", which keeps 255 colours a frame; .mkv keeps them all";
    } else if (lossless_source && !choice->lossless && !settings->keep_grain) {
        const bool asked = settings->name || codec_options_ask_for_loss(settings);
        level = asked ? MEDIA_NOTICE : MEDIA_WARNING;
        remark = choice->recipe->lossless
                     ? ", which is lossy, unlike the source; --lossless avoids that"
                 : settings->name
                     ? ", which is lossy, unlike the source; .mkv with --codec ffv1 avoids that"
                     : ", which is lossy, unlike the source; .mkv with --lossless avoids that";
    } else if (choice->lossless && choice->recipe->max_crf && !expected && !settings->lossless) {
        remark = ", losslessly like the source; --crf makes a smaller file that more players take";
    }
    report(level, plan->job->output.name, "encoding %dx%d %s with %s%s", choice->picture.width,
           choice->picture.height, av_get_pix_fmt_name(choice->picture.format),
           container_is_y4m(plan->container) ? "y4m" : choice->encoder->name, remark);
}

static void announce_conversion(const OutputPlan *plan, const Candidate *choice)
{
    const PictureFormat *from = &plan->picture, *to = &choice->picture;
    const char *file = plan->job->output.name;
    const char *label = container_is_y4m(plan->container) ? "y4m" : choice->encoder->name;
    if (choice->recipe->paletted) /* which announce_encoder() has covered */
        return;

    char purpose[96];
    if (pixels_model(from->format) == PIXELS_RGB && pixels_model(to->format) == PIXELS_YUV)
        snprintf(purpose, sizeof(purpose), "%s (matrix %s)", label,
                 av_color_space_name(to->matrix));
    else
        snprintf(purpose, sizeof(purpose), "%s", label);
    const bool is_float = av_pix_fmt_desc_get(from->format)->flags & AV_PIX_FMT_FLAG_FLOAT;
    /* Alpha has a line of its own, unless it is opaque. */
    pixels_announce_with_remedy(file, from->format, to->format, ~PIXELS_LOSE_ALPHA, purpose,
                                is_float ? "; .exr images avoid that"
                                         : "; .mkv with --codec ffv1 avoids that");

    const bool full = to->range == AVCOL_RANGE_JPEG;
    if (pixels_model(from->format) != PIXELS_RGB && pixels_model(to->format) == PIXELS_YUV &&
        full != (from->range == AVCOL_RANGE_JPEG))
        report(full ? MEDIA_NOTICE : MEDIA_WARNING, file, "converting to %s range for %s%s",
               full ? "full" : "limited",
               plan->treatments & TREAT_LIMIT_RANGE ? container_label(plan->container) : label,
               full ? "" : ", which loses some levels; .mkv with --codec ffv1 avoids that");
}

void encoder_notices_give(const Encoder *encoder, const OutputPlan *plan)
{
    announce_encoder(plan, &encoder->choice, encoder->lossless_source);
    if (plan->job->show == MEDIA_SHOW_RESULT)
        announce_conversion(plan, &encoder->choice);
}
