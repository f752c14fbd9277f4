#include "src/cli/batch.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "src/cli/console/message.h"
#include "src/cli/files/folder.h"
#include "src/cli/files/originals.h"
#include "src/cli/files/pattern.h"

static bool is_images(const char *container)
{
    return container && !strcmp(container, MEDIA_CONTAINER_IMAGES);
}

/* Of the part of `base` before a pattern's number, without the mark that sets the number off. */
static int length_before_number(const Pattern *pattern, const char *base)
{
    const int length = pattern->prefix_length - pattern->folder_length;
    return length > 1 && strchr("._- ", base[length - 1]) ? length - 1 : length;
}

/* The input's own name. A change between video and images also adds or removes the number. */
static bool plan_job(FileJob *job, const Options *options, const char *input)
{
    const char *slash = strrchr(input, '/');
    const char *base = slash ? slash + 1 : input;
    const char *dot = strrchr(base, '.');
    int stem_length = dot && dot != base ? (int)(dot - base) : (int)strlen(base);
    const char *joint = "", *extension = base + stem_length;

    Pattern pattern;
    bool numbered = pattern_parse(&pattern, input);
    char buffer[MEDIA_MAX_EXTENSION];
    if (options->format) {
        const bool to_images = is_images(media_container_named(options->format));
        extension = media_extension_for(options->format, buffer);
        joint = extension[0] ? "." : "";
        if (numbered && !to_images) {
            stem_length = length_before_number(&pattern, base);
            if (!stem_length)
                joint = "sequence.";
            numbered = false;
        } else if (!numbered && to_images && !is_images(media_container_for(input))) {
            joint = ".%04d.";
            numbered = true;
        }
    }

    const char *folder = options->output_folder;
    char *output;
    if (asprintf(&output, "%s%s%.*s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/",
                 stem_length, base, joint, extension) < 0)
        return message_fail(input, strerror(ENOMEM));
    *job = (FileJob){input, output, !numbered};
    return true;
}

static int compare_outputs(const void *left, const void *right)
{
    return strcmp(((const FileJob *)left)->output, ((const FileJob *)right)->output);
}

/* Sorts the jobs. */
static bool check_outputs_differ(FileJob *jobs, int count)
{
    qsort(jobs, count, sizeof(*jobs), compare_outputs);
    for (int i = 1; i < count; i++)
        if (!compare_outputs(&jobs[i - 1], &jobs[i])) {
            message_format(MEDIA_ERROR, jobs[i].output,
                           "both %s and %s would get this name; denoise them separately",
                           jobs[i - 1].input, jobs[i].input);
            return false;
        }
    return true;
}

static bool check_not_original(const char *path)
{
    struct stat status;
    if (stat(path, &status) || !originals_include(&status))
        return true;
    return message_fail(path, "this is an input; choose another folder");
}

static bool check_spares_originals(const FileJob *job)
{
    Pattern pattern;
    int64_t *numbers;
    size_t count;
    if (job->literal_output || !pattern_parse(&pattern, job->output) ||
        !pattern_scan(&pattern, &numbers, &count))
        return check_not_original(job->output);

    char path[PATH_MAX];
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = !pattern_expand(&pattern, numbers[i], path) || check_not_original(path);
    free(numbers);
    return ok;
}

static void summarize(const Options *options, const int counts[OUTCOME_COUNT], Outcome worst)
{
    if (options->progress == PROGRESS_JSON) {
        message_begin_event("summary");
        for (Outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
            message_add_count(outcome_name(outcome), counts[outcome]);
        message_end_event();
    } else {
        message_format(worst >= OUTCOME_DAMAGED ? MEDIA_WARNING : MEDIA_NOTICE, NULL,
                       "%d done, %d skipped, %d damaged, %d failed", counts[OUTCOME_DONE],
                       counts[OUTCOME_SKIPPED], counts[OUTCOME_DAMAGED], counts[OUTCOME_FAILED]);
    }
}

/* Without a device, the remaining files fail untried. */
static ExitStatus run_jobs(Worker *worker, const FileJob *jobs, int count)
{
    int counts[OUTCOME_COUNT] = {0};
    Outcome worst = OUTCOME_DONE;
    for (int i = 0; i < count; i++) {
        const Outcome outcome = worker->device_failed ? OUTCOME_FAILED : job_run(worker, &jobs[i]);
        counts[outcome]++;
        worst = outcome > worst ? outcome : worst;
    }
    summarize(worker->options, counts, worst);
    return outcome_status(worst);
}

static ExitStatus plan_and_run(Worker *worker, FileJob *jobs, FileJob *sorted)
{
    const Options *options = worker->options;
    const int count = options->input_count;
    for (int i = 0; i < count; i++)
        if (!plan_job(&jobs[i], options, options->inputs[i]))
            return STATUS_FAILED;
    if (!check_outputs_differ(memcpy(sorted, jobs, count * sizeof(*jobs)), count))
        return STATUS_USAGE;
    for (int i = 0; i < count; i++)
        if (!check_spares_originals(&jobs[i]))
            return STATUS_FAILED;
    return folder_create(options->output_folder) ? run_jobs(worker, jobs, count) : STATUS_FAILED;
}

ExitStatus batch_run(Worker *worker)
{
    const int count = worker->options->input_count;
    FileJob *jobs = calloc(count, 2 * sizeof(*jobs));
    if (!jobs) {
        message_fail("cannot start", strerror(ENOMEM));
        return STATUS_FAILED;
    }
    const ExitStatus status = plan_and_run(worker, jobs, jobs + count);
    for (int i = 0; i < count; i++)
        free((char *)jobs[i].output);
    free(jobs);
    return status;
}
