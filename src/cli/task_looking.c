#include <math.h>
#include <string.h>

#include "base/common.h"
#include "src/cli/console/analysis.h"
#include "src/cli/console/message.h"
#include "src/cli/console/results.h"
#include "src/cli/files/text_file.h"
#include "src/cli/task.h"

typedef struct Findings {
    Analysis analysis;
    TextFile zones, profile;
} Findings;

static void add_scene(void *opaque, const MediaScene *scene)
{
    Findings *findings = opaque;
    analysis_add(&findings->analysis, scene);
    if (findings->zones.out)
        zone_list_write_scene(findings->zones.out, scene);
}

static bool create_files(Findings *findings, const Task *task)
{
    const Options *options = task->worker->options;
    if ((options->zone_file &&
         !text_file_create(&findings->zones, options->zone_file, task->mode)) ||
        (options->profile_file &&
         !text_file_create(&findings->profile, options->profile_file, task->mode)))
        return false;
    if (findings->zones.out)
        zone_list_start_file(findings->zones.out);
    return !(output_file_clashes(&findings->profile.output, &findings->zones.output) ||
             output_file_clashes(&findings->profile.output, &task->table)) ||
           message_fail(options->profile_file, "two files would get this name");
}

static Outcome analyze(Task *task)
{
    const Worker *worker = task->worker;
    Findings findings = {.analysis = {worker->results, task->progress.input, worker->options->json,
                                      .among_others = worker->tour != NULL}};
    task->media.each_scene = add_scene;
    task->media.scene_opaque = &findings;
    const Outcome outcome = create_files(&findings, task) ? task_denoise(task) : OUTCOME_FAILED;
    task->media.scene_opaque = NULL;

    bool ok = outcome != OUTCOME_FAILED;
    analysis_end(&findings.analysis, ok ? &task->progress.whole : NULL);
    if (ok && findings.profile.out)
        profile_file_write(findings.profile.out, &task->progress.whole);
    ok &= results_flush(worker->results);
    ok &= text_file_close(&findings.zones, ok);
    ok &= text_file_close(&findings.profile, ok);
    return ok ? outcome : OUTCOME_FAILED;
}

Outcome task_analyze(Task *task)
{
    /* A table describes what the filter removes, and so needs the filter. */
    if (!task->worker->options->grain_table) {
        task->media.settings.algorithm = AVD_ALGORITHM_NONE;
        task->media.settings.dust = task->media.settings.deflicker = 1;
    }
    task->work = analyze;
    return task_write_outputs(task, NULL);
}

const char *task_preview_codec(const Options *options)
{
    const char *dot = strrchr(options->output, '.');
    const char *codec = media_image_codec_for(options->format ? options->format
                                              : output_file_is_stream(options->output) ? "png"
                                              : dot                                    ? dot + 1
                                                                                       : "");
    if (!codec)
        message_fail(options->output, "a preview is one image; use a name such as look.png");
    return codec;
}

static Outcome preview(Task *task)
{
    static const double usual_shares[] = {0.5, 1, 1.5};
    const Options *options = task->worker->options;
    MediaJob *media = &task->media;
    MediaPreview preview = options->preview;
    for (int i = 0; !options->preview.count && i < COUNT_OF(usual_shares); i++)
        preview.panels[preview.count++] =
            (MediaPanel){-1, fmin(usual_shares[i] * media->settings.strength, AVD_MAX_STRENGTH)};
    if (!task_open_devices(task))
        return OUTCOME_FAILED;
    if (!options->has_start)
        media_find_noise(media, &media->range.start);
    return task_outcome(task, media_preview(media, &preview));
}

Outcome task_preview(Task *task)
{
    if (!input_file_is_repeatable(&task->media.input)) {
        message_fail(task->media.input.name,
                     "a preview reads its input more than once; give a file");
        return OUTCOME_FAILED;
    }
    task->media.codec.name = task_preview_codec(task->worker->options);
    task->media.costs = NULL;
    task->work = preview;
    return task_write_outputs(task, NULL);
}
