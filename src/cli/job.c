#include "src/cli/job.h"

#include <fcntl.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/processors.h"
#include "src/cli/console/message.h"
#include "src/cli/files/input_file.h"
#include "src/cli/task.h"

/* An extension that is only known as the input's stands for the input's container, as any does in a
 * batch. */
static const char *container_like(const char *input, const char *output, bool in_batch)
{
    const char *one = strrchr(input, '.'), *other = strrchr(output, '.');
    struct stat status;
    if ((!in_batch && (!one || !other || strchr(one, '/') || strcasecmp(one, other) != 0)) ||
        stat(input, &status) || !S_ISREG(status.st_mode))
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
    if (container ||
        (!options->format && (container = container_like(input, output, options->output_folder))))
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

/* Whether the output is numbered images, which `pattern` then describes. */
static bool find_pattern(Pattern *pattern, const Options *options, const FileJob *job)
{
    if (!job->output || job->literal_output || options->part)
        return false;
    const char *container =
        options->format ? media_container_named(options->format) : media_container_for(job->output);
    return container && !strcmp(container, MEDIA_CONTAINER_IMAGES) &&
           pattern_parse(pattern, job->output);
}

bool job_is_skipped(const Options *options, const FileJob *job)
{
    Pattern pattern;
    return options->skip_existing && job->output &&
           task_output_exists(job->output, find_pattern(&pattern, options, job) ? &pattern : NULL);
}

static bool open_input(Task *task, const char *name)
{
    if (!input_file_open(&task->input, name))
        return false;
    task->media.input = task->input.file;
    task->media.images = task->input.images.count ? &task->input.images : NULL;
    return true;
}

static bool same_time(struct timespec one, struct timespec other)
{
    return one.tv_sec == other.tv_sec && one.tv_nsec == other.tv_nsec;
}

/*
 * The input is decoded, to tell of damage as the first run did. That is spared where a batch has
 * marked the output as whole, by giving it the input's date as its time of access too.
 */
static Outcome skip(Task *task, const FileJob *job)
{
    message_print(MEDIA_NOTICE, job->output, "skipped, since it exists");
    struct stat source, output;
    Pattern pattern;
    const bool is_file = strcmp(job->input, "-") != 0 && !stat(job->input, &source) &&
                         S_ISREG(source.st_mode) && !access(job->input, R_OK);
    if (is_file ? !stat(job->output, &output) && same_time(output.st_mtim, source.st_mtim) &&
                      same_time(output.st_atim, source.st_mtim)
                : !pattern_parse(&pattern, job->input) || !task_output_exists(job->input, &pattern))
        return OUTCOME_SKIPPED;
    if (!open_input(task, job->input))
        return OUTCOME_FAILED;
    const bool damaged = media_is_damaged(&task->media);
    input_file_close(&task->input);
    return damaged ? OUTCOME_DAMAGED : OUTCOME_SKIPPED;
}

static void take_date(Task *task)
{
    struct stat status;
    task->mode.dated = !fstat(task->media.input.fd, &status) && S_ISREG(status.st_mode);
    if (task->mode.dated) {
        task->mode.times[0].tv_nsec = UTIME_NOW;
        task->mode.times[1] = status.st_mtim;
    }
}

static Outcome work_on_input(Task *task, const FileJob *job)
{
    const Options *options = task->worker->options;
    MediaJob *media = &task->media;
    if (job->output && options->action != ACTION_PREVIEW &&
        !(media->container = job_container(options, job->input, job->output)))
        return OUTCOME_FAILED;
    if (options->format && !media->codec.name)
        media->codec.name = media_image_codec_for(options->format);
    if (options->output_folder)
        take_date(task);

    Pattern parsed;
    const Pattern *pattern = find_pattern(&parsed, options, job) ? &parsed : NULL;
    if (pattern && options->picture.rate.frames)
        message_print(MEDIA_WARNING, job->output,
                      "images keep the rate in their headers; give --rate again to make a video");
    return options->action == ACTION_ANALYZE   ? task_analyze(task)
           : options->action == ACTION_PREVIEW ? task_preview(task)
           : options->part                     ? task_make_part(task)
           : options->part_folder              ? task_join(task, pattern)
           : options->resume                   ? task_resume(task, pattern)
                                               : task_write_outputs(task, pattern);
}

static Outcome run(Task *task, const FileJob *job)
{
    if (job_is_skipped(task->worker->options, job))
        return skip(task, job);
    if (!open_input(task, job->input))
        return OUTCOME_FAILED;
    const Outcome outcome = work_on_input(task, job);
    input_file_close(&task->input);
    return outcome;
}

static void start_task(Task *task, Worker *worker, const char *output)
{
    const Options *options = worker->options;
    *task = (Task){.worker = worker, .work = task_denoise, .mode.overwrite = options->overwrite};
    task->media = (MediaJob){
        .output = {output, -1},
        .picture = options->picture,
        .hwaccel = options->hwaccel,
        .codec = options->codec,
        .container_is_a_guess = options->part && !options->format,
        .allow_loss = options->allow_loss,
        .range = options->range,
        .show = options->show,
        .settings = options->settings,
        .profile_is_gray = worker->profile.planes == 1,
        .zones = worker->zones.zones,
        .zone_count = worker->zones.count,
        .threads = options->device.options.threads ? options->device.options.threads
                                                   : processors_rationed(),
        .progress = progress_update,
        .progress_opaque = &task->progress,
        .explain = options->explain ? print_explanation : NULL,
        .costs = &task->progress.costs,
    };
    /* Whoever asks for a table and for AV1 wants the grain in it. */
    task->media.codec.keep_grain |= options->grain_table && options->codec.name &&
                                    media_is_av1(options->codec.name) && !options->codec.lossless &&
                                    options->show == MEDIA_SHOW_RESULT;
    if (worker->profile.planes)
        task->media.settings.profile = &worker->profile.profile;
}

double job_find_noise(Worker *worker, const char *input)
{
    Task task;
    start_task(&task, worker, NULL);
    if (!task_open_devices(&task) || !open_input(&task, input))
        return -1;
    const double noise = media_find_noise(&task.media, &task.media.range.start);
    input_file_close(&task.input);
    return noise;
}

Outcome job_run(Worker *worker, const FileJob *job)
{
    Task task;
    start_task(&task, worker, job->output);
    const avd_settings *settings = &task.media.settings;
    const bool measures = settings->sigma < 0 && !settings->profile && settings->strength > 0;
    progress_start(&task.progress, worker->options->progress, job->input, job->output);
    task.progress.tour = worker->tour;
    task.progress.measured[0] = measures && settings->luma_strength > 0;
    task.progress.measured[1] = task.progress.measured[2] =
        measures && settings->chroma_strength > 0;
    const Outcome outcome = run(&task, job);
    progress_end(&task.progress, outcome);
    if (worker->tour && outcome != OUTCOME_FAILED) {
        worker->tour->bytes_in += task.progress.costs.bytes_in;
        worker->tour->bytes_out += task.progress.costs.bytes_out;
    }
    devices_rotate(&worker->devices);
    return outcome;
}
