#include "src/media/rehearsal/planner.h"

#include <libavutil/avstring.h>

#include "src/media/decode/survey.h"
#include "src/media/demux/labels.h"
#include "src/media/rehearsal/inventory.h"

#define SHAPE_TOLERANCE 0.03 /* MPEG-2 rounds every aspect to 4:3 or 16:9 */

enum {
    MAX_REHEARSALS = 64,
};

static bool is_turn_kept(const OutputPlan *plan, const Rehearsal *rehearsal)
{
    const Turn wanted = labels_turn(plan->input), found = labels_turn(&rehearsal->found);
    /* Few viewers follow a label in an image that does not come from a camera. */
    if (container_is_images(plan->container) && !rehearsal->output.encoder.copies_image_labels)
        return false;
    return !memcmp(&wanted, &found, sizeof(wanted));
}

/* The labels that change how the picture is shown, and that have not come back. */
static unsigned find_treatments(const OutputPlan *plan, const Rehearsal *rehearsal)
{
    const Input *found = &rehearsal->found;
    const Encoder *encoder = &rehearsal->output.encoder;
    const PictureFormat *picture = &encoder->choice.picture;
    const Crop crop = labels_crop(plan->input), found_crop = labels_crop(found);
    const Shape square = {0};

    unsigned needed = 0;
    if (turn_moves_pixels(labels_turn(plan->input)) && !is_turn_kept(plan, rehearsal))
        needed |= TREAT_TURN;
    if (picture->range == AVCOL_RANGE_JPEG && pixels_model(picture->format) == PIXELS_YUV &&
        found->first_frame->color_range != AVCOL_RANGE_JPEG)
        needed |= TREAT_LIMIT_RANGE;
    if (!shape_same_aspect(encoder->shape, shape_of(found->first_frame), SHAPE_TOLERANCE) &&
        !shape_same_aspect(encoder->shape, square, SHAPE_TOLERANCE) &&
        !encoder->choice.recipe->has_few_sizes)
        needed |= TREAT_SQUARE_PIXELS;
    if (memcmp(&crop, &found_crop, sizeof(crop)) != 0)
        needed |= TREAT_CROP;
    return needed;
}

/* These three return whether the plan has changed, or an error. */
static int revise_picture(OutputPlan *plan, const Rehearsal *rehearsal)
{
    Input *input = plan->input;
    const unsigned before = plan->treatments;
    if (plan->coded)
        return false;
    if (!rehearsal->output.encoder.follows_shapes && !(plan->done & TREAT_FIT_CANVAS)) {
        const int ret = survey_shapes(input, plan->job);
        if (ret < 0)
            return ret;
        plan->treatments |= input->shapes.count > 1 ? TREAT_FIT_CANVAS : 0;
    }
    if (plan->readable && !plan->job->container_is_a_guess)
        plan->treatments |= find_treatments(plan, rehearsal);
    /* A crop counts in the pixels as they were. */
    plan->treatments |= plan->treatments & TREAT_RESHAPING ? TREAT_CROP : 0;
    if (!crop_removes_pixels(labels_crop(input)))
        plan->treatments &= ~TREAT_CROP;
    return plan->treatments != before;
}

static int revise_streams(OutputPlan *plan, const Rehearsal *rehearsal)
{
    const Output *output = &rehearsal->output;
    for (int i = 0; i < output->route_count; i++) {
        const Route *route = &output->routes[i];
        if (route != output->video && route->stream && route->stream->index == rehearsal->culprit) {
            plan->first_forms[i] = route->form + 1;
            return true;
        }
    }
    return false;
}

static int revise_codec(OutputPlan *plan, const Rehearsal *rehearsal)
{
    const AVCodecContext *tried = rehearsal->output.encoder.context;
    if (plan->coded || !rehearsal->output.video || !rehearsal->output.video->stream ||
        plan->unfit_count == MAX_UNFIT_CODECS)
        return false;
    plan->unfit_codecs[plan->unfit_count++] = tried->codec_id;
    memset(plan->first_forms, 0, plan->input->demuxer->nb_streams);
    return true;
}

/* Returns whether another rehearsal is needed, or an error. Keeps the first failure's cause. */
static int rehearse(OutputPlan *plan, HeldError *cause)
{
    Rehearsal rehearsal;
    int ret = rehearsal_run(&rehearsal, plan);
    plan->readable = rehearsal.readable;
    if (ret == REPORTED)
        report(MEDIA_DEBUG, rehearsal.error.file, "in rehearsal: %s", rehearsal.error.line);
    if (ret >= 0) {
        if (!(ret = revise_picture(plan, &rehearsal)))
            ret = inventory_settle(plan, &rehearsal);
    } else if (ret != AVERROR(ENOMEM) && !(ret = revise_streams(plan, &rehearsal))) {
        if (!cause->line[0])
            *cause = rehearsal.error;
        if (!(ret = revise_codec(plan, &rehearsal)))
            ret = report_error(cause->file, "%s", cause->line);
    }
    rehearsal_close(&rehearsal);
    return ret;
}

int plan_make(OutputPlan *plan)
{
    plan->treatments = plan->done;
    if (!(plan->container = av_guess_format(plan->job->container, NULL, NULL)))
        return AVERROR_MUXER_NOT_FOUND;
    if (!(plan->first_forms = av_mallocz(plan->input->demuxer->nb_streams)))
        return AVERROR(ENOMEM);

    HeldError cause = {0};
    int ret = 1;
    for (int i = 0; ret > 0 && i < MAX_REHEARSALS; i++)
        ret = rehearse(plan, &cause);
    return ret > 0 ? report_error(plan->job->output.name,
                                  "these streams do not fit this kind of file; use .mkv")
                   : ret;
}

void plan_close(OutputPlan *plan)
{
    av_freep(&plan->first_forms);
}
