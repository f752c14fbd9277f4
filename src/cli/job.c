#include "src/cli/job.h"

#include <fcntl.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/processors.h"
#include "src/cli/console/analysis.h"
#include "src/cli/console/message.h"
#include "src/cli/console/results.h"
#include "src/cli/files/input_file.h"
#include "src/cli/task.h"

/* An extension that is only known as the input's stands for the input's container. */
static const char *container_like(const char *input, const char *output)
{
    const char *one = strrchr(input, '.'), *other = strrchr(output, '.');
    struct stat status;
    if (!one || !other || strchr(one, '/') || strcasecmp(one, other) != 0 || stat(input, &status) ||
        !S_ISREG(status.st_mode))
        return NULL;
    const MediaFile file = {input, open(input, O_RDONLY | O_NOCTTY | O_CLOEXEC)};
    if (file.fd < 0)
        return NULL;
    const char *container = media_container_of(&file);
    close(file.fd);
    return container;
}

const char *job_container(const Options *options, const char *input, const char *output)
{
    if (options->part && !options->format)
        return MEDIA_CONTAINER_PARTS;
    const char *container =
        options->format ? media_container_named(options->format) : media_container_for(output);
    if (container || (!options->format && (container = container_like(input, output))))
        return container;
    if (options->format)
        message_format(MEDIA_ERROR, NULL,
                       "--format: '%s' is no container that can be written; try mkv, mp4 or y4m",
                       options->format);
    else if (output_file_is_stream(output))
        return MEDIA_CONTAINER_Y4M;
    else
        message_fail(output, "the extension names no video container that can be written; "
                             "use .mkv, .mp4 or .y4m, or give --format");
    return NULL;
}

static void print_explanation(void *opaque, const char *line)
{
    (void)opaque;
    message_answer(line);
}

static Outcome analyze(Task *task)
{
    Analysis analysis = {results_open(), task->progress.input, task->worker->options->json, 0};
    if (!analysis.out)
        return OUTCOME_FAILED;
    task->media.settings.algorithm = AVD_ALGORITHM_NONE;
    task->media.settings.dust = task->media.settings.deflicker = 1;
    task->media.each_scene = analysis_add;
    task->media.scene_opaque = &analysis;
    const Outcome outcome = task_denoise(task);
    task->media.scene_opaque = NULL;
    if (outcome != OUTCOME_FAILED)
        analysis_end(&analysis, &task->progress.whole);
    return results_close(analysis.out) ? outcome : OUTCOME_FAILED;
}

static Outcome run(Task *task, const FileJob *job)
{
    const Options *options = task->worker->options;
    MediaJob *media = &task->media;
    if (job->output && !(media->container = job_container(options, job->input, job->output)))
        return OUTCOME_FAILED;
    if (options->format && !media->codec.name)
        media->codec.name = media_image_codec_for(options->format);

    Pattern parsed;
    const bool numbered = job->output && !job->literal_output && !options->part &&
                          !strcmp(media->container, MEDIA_CONTAINER_IMAGES) &&
                          pattern_parse(&parsed, job->output);
    const Pattern *pattern = numbered ? &parsed : NULL;
    if (job->output && options->skip_existing && task_output_exists(job->output, pattern)) {
        message_print(MEDIA_NOTICE, job->output, "skipped, since it exists");
        return OUTCOME_SKIPPED;
    }

    InputFile input;
    if (!input_file_open(&input, job->input))
        return OUTCOME_FAILED;
    media->input = input.file;
    media->images = input.images.count ? &input.images : NULL;
    const Outcome outcome = !job->output           ? analyze(task)
                            : options->part        ? task_make_part(task)
                            : options->part_folder ? task_join(task, pattern)
                            : options->resume      ? task_resume(task, pattern)
                                                   : task_write_outputs(task, pattern);
    media->images = NULL;
    input_file_close(&input);
    return outcome;
}

Outcome job_run(Worker *worker, const FileJob *job)
{
    const Options *options = worker->options;
    const avd_settings *settings = &options->settings;
    Task task = {.worker = worker, .work = task_denoise, .mode.overwrite = options->overwrite};
    task.media = (MediaJob){
        .output = {job->output, -1},
        .picture = options->picture,
        .hwaccel = options->hwaccel,
        .codec = options->codec,
        .container_is_a_guess = options->part && !options->format,
        .allow_loss = options->allow_loss,
        .range = options->range,
        .show = options->show,
        .settings = *settings,
        .threads = options->device.options.threads ? options->device.options.threads
                                                   : processors_rationed(),
        .progress = progress_update,
        .progress_opaque = &task.progress,
        .explain = options->explain ? print_explanation : NULL,
    };
    progress_start(&task.progress, options->progress, job->input, job->output);
    task.progress.measured[0] =
        settings->sigma < 0 && settings->strength * settings->luma_strength > 0;
    task.progress.measured[1] = task.progress.measured[2] =
        settings->sigma < 0 && settings->strength * settings->chroma_strength > 0;
    const Outcome outcome = run(&task, job);
    progress_end(&task.progress, outcome);
    devices_rotate(&worker->devices);
    return outcome;
}
