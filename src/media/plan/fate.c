#include "src/media/plan/fate.h"

#include <stdarg.h>
#include <stdio.h>

#include "src/media/common/container.h"

static bool is_preview(const OutputPlan *plan)
{
    return plan->job->show != MEDIA_SHOW_RESULT;
}

bool fate_is_refused(const OutputPlan *plan, Fate fate)
{
    return fate == FATE_OF_CONTENT && !plan->job->allow_loss && !plan->rehearsing &&
           !is_preview(plan);
}

int fate_tell(const OutputPlan *plan, Fate fate, Remedy remedy, const char *format, ...)
{
    char what[384];
    va_list args;
    va_start(args, format);
    vsnprintf(what, sizeof(what), format, args);
    va_end(args);

    const char *name = plan->job->output.name;
    if (fate_is_refused(plan, fate))
        return report_error(name, "this would lose %s; %s%s--allow-loss lets it go", what,
                            remedy.text, remedy.text[0] ? ", or " : "");
    report(is_preview(plan) ? MEDIA_DEBUG : MEDIA_WARNING, name, "dropping %s; %s", what,
           remedy.text[0] ? remedy.text : "keep the original if you need it");
    return 0;
}

unsigned fate_content_among_riders(void)
{
    return RIDER_SECOND_VIEW | RIDER_SECOND_PAGE;
}

int fate_tell_of_riders(const OutputPlan *plan, unsigned kinds, enum AVCodecID codec)
{
    const enum AVCodecID source = plan->input->decoder->codec_id;
    Remedy remedy = fate_own_kind(plan);
    if (plan->job->codec.keep_grain)
        remedy.text[0] = '\0';
    else if (plan->job->codec.name && codec != source)
        snprintf(remedy.text, sizeof(remedy.text), "--codec %s keeps it", avcodec_get_name(source));

    int ret = 0;
    for (unsigned kind = 1; kind < RIDER_END; kind <<= 1) {
        const Fate fate = kind & fate_content_among_riders() ? FATE_OF_CONTENT : FATE_OF_LABEL;
        if (kinds & kind && kind >= RIDER_SIGNATURE)
            ret |= fate_tell(plan, fate, (Remedy){""}, "%s, which cannot follow a denoised picture",
                             riders_name(kind));
        else if (kinds & kind)
            fate_tell(plan, fate, remedy, "%s, which cannot be put into %s", riders_name(kind),
                      container_is_y4m(plan->container) ? "y4m" : avcodec_get_name(codec));
    }
    return ret;
}

static const char *own_extension(const Input *input)
{
    const Original *original = &input->original;
    if (original->copier == &copier_mp4)
        return original->dialect ? "mov" : "mp4";
    if (original->copier)
        return "mkv";
    const char *dot = strrchr(input->name, '.');
    if (dot && media_container_for(input->name))
        return dot + 1;
    return strcmp(input->demuxer->iformat->name, "mpegts") ? NULL : "ts";
}

Remedy fate_own_kind(const OutputPlan *plan)
{
    Remedy remedy = {""};
    const char *extension = own_extension(plan->input);
    const char *container = extension ? media_container_named(extension) : NULL;
    if (container && (strcmp(container, plan->container->name) != 0 ||
                      (container_is_images(plan->container) &&
                       !av_match_ext(plan->job->output.name, extension))))
        snprintf(remedy.text, sizeof(remedy.text), ".%.16s keeps it", extension);
    return remedy;
}

Remedy fate_blame_container(const OutputPlan *plan)
{
    Remedy cause;
    snprintf(cause.text, sizeof(cause.text),
             container_holds_one_stream(plan->container) ? "which %s cannot hold"
                                                         : "which FFmpeg cannot put into %s",
             container_label(plan->container));
    return cause;
}
