#include "src/cli/job.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "src/cli/device.h"
#include "src/cli/input_file.h"
#include "src/cli/message.h"
#include "src/cli/output_file.h"
#include "src/cli/output_sequence.h"
#include "src/cli/progress.h"

const char *job_container(const Options *options, const char *output)
{
    const char *container =
        options->format ? media_container_named(options->format) : media_container_for(output);
    if (container)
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

static Outcome denoise(Worker *worker, MediaJob *media)
{
    if (!worker->device && !device_open(&worker->device, &worker->options->device)) {
        worker->device_failed = true;
        return OUTCOME_FAILED;
    }
    media->device = worker->device;
    const MediaResult result = media_run(media);
    return result == MEDIA_COMPLETE   ? OUTCOME_DONE
           : result == MEDIA_SALVAGED ? OUTCOME_DAMAGED
                                      : OUTCOME_FAILED;
}

static Outcome write_file(Worker *worker, MediaJob media)
{
    OutputFile output;
    if (!output_file_open(&output, media.output.name, worker->options->overwrite))
        return OUTCOME_FAILED;
    media.output = output.file;

    const Outcome outcome = denoise(worker, &media);
    if (outcome != OUTCOME_FAILED)
        return output_file_commit(&output) ? outcome : OUTCOME_FAILED;
    output_file_discard(&output);
    return outcome;
}

static Outcome write_sequence(Worker *worker, MediaJob media, const Pattern *pattern)
{
    OutputSequence output;
    if (!output_sequence_open(&output, pattern, media.images, worker->options->overwrite))
        return OUTCOME_FAILED;
    media.sequence = &output.sequence;

    const Outcome outcome = denoise(worker, &media);
    if (outcome != OUTCOME_FAILED)
        return output_sequence_commit(&output) ? outcome : OUTCOME_FAILED;
    output_sequence_discard(&output);
    return outcome;
}

/* Images appear together, so one stands for all. `pattern` may be NULL. */
static bool output_exists(const char *name, const Pattern *pattern)
{
    struct stat status;
    if (!pattern)
        return !output_file_is_stream(name) && !stat(name, &status) && S_ISREG(status.st_mode);
    int64_t *numbers;
    size_t count;
    const bool exists = pattern_scan(pattern, &numbers, &count) && count;
    free(numbers);
    return exists;
}

static Outcome run(Worker *worker, const Job *job, Progress *progress)
{
    const Options *options = worker->options;
    const char *container = job_container(options, job->output);
    if (!container)
        return OUTCOME_FAILED;

    Pattern pattern;
    const bool numbered = !job->literal_output && !strcmp(container, MEDIA_CONTAINER_IMAGES) &&
                          pattern_parse(&pattern, job->output);
    if (options->skip_existing && output_exists(job->output, numbered ? &pattern : NULL)) {
        message_print(MEDIA_NOTICE, job->output, "skipped, since it exists");
        return OUTCOME_SKIPPED;
    }

    InputFile input;
    if (!input_file_open(&input, job->input))
        return OUTCOME_FAILED;
    MediaJob media = {
        .input = input.file,
        .images = input.images.count ? &input.images : NULL,
        .output = {job->output, -1},
        .picture = options->picture,
        .codec = options->codec,
        .container = container,
        .settings = options->settings,
        .threads = options->device.threads,
        .progress = progress_update,
        .progress_opaque = progress,
        .explain = options->explain ? print_explanation : NULL,
    };
    if (options->format && !media.codec.name)
        media.codec.name = media_image_codec_for(options->format);
    const Outcome outcome =
        numbered ? write_sequence(worker, media, &pattern) : write_file(worker, media);
    input_file_close(&input);
    return outcome;
}

Outcome job_run(Worker *worker, const Job *job)
{
    Progress progress;
    progress_start(&progress, worker->options->progress, job->input, job->output);
    const Outcome outcome = run(worker, job, &progress);
    progress_end(&progress, outcome);
    return outcome;
}
