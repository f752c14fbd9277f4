#include "src/cli/batch.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/clock.h"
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
static bool plan_job(FileJob *job, const Options *options, const Source *source)
{
    const char *input = source->path, *format = options->format;
    *job = (FileJob){.input = input, .work = source->work};
    if (!options->output_folder)
        return true;
    if (!format && options->codec.keep_grain &&
        !media_container_takes_av1(media_container_for(input)))
        format = "mkv";

    const char *slash = strrchr(input, '/');
    const char *base = slash ? slash + 1 : input;
    const char *dot = strrchr(base, '.');
    int stem_length = dot && dot != base ? (int)(dot - base) : (int)strlen(base);
    const char *joint = "", *extension = base + stem_length;

    Pattern pattern;
    bool numbered = pattern_parse(&pattern, input);
    char buffer[MEDIA_MAX_EXTENSION];
    if (format) {
        const bool to_images = is_images(media_container_named(format));
        extension = media_extension_for(format, buffer);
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
                 (int)(base - source->name) + stem_length, source->name, joint, extension) < 0)
        return message_fail(input, strerror(ENOMEM));
    job->output = output;
    job->literal_output = !numbered;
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
            message_format(
                MEDIA_ERROR, jobs[i].output,
                "both %s and %s would get this name; denoise them into different folders",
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

static void summarize(const Worker *worker, const int counts[OUTCOME_COUNT], int passed_over,
                      Outcome worst)
{
    const Tour *tour = worker->tour;
    if (worker->options->progress == PROGRESS_JSON) {
        message_begin_event("summary");
        for (Outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
            message_add_count(outcome_name(outcome), counts[outcome]);
        message_add_count("passed_over", passed_over);
        message_add_count("bytes_in", tour->bytes_in);
        message_add_count("bytes_out", tour->bytes_out);
        message_end_event();
        return;
    }
    if (passed_over)
        message_format(MEDIA_NOTICE, NULL, "passed over %d %s not video; -v names %s", passed_over,
                       passed_over == 1 ? "file that is" : "files that are",
                       passed_over == 1 ? "it" : "them");
    if (counts[OUTCOME_DONE] + counts[OUTCOME_DAMAGED] > 1 && tour->bytes_out)
        message_format(MEDIA_NOTICE, NULL, "in all, %s",
                       progress_describe_sizes(tour->bytes_in, tour->bytes_out).text);
    message_format(worst >= OUTCOME_DAMAGED ? MEDIA_WARNING : MEDIA_NOTICE, NULL,
                   "%d done, %d skipped, %d damaged, %d failed", counts[OUTCOME_DONE],
                   counts[OUTCOME_SKIPPED], counts[OUTCOME_DAMAGED], counts[OUTCOME_FAILED]);
}

/* Without a device, the remaining files fail untried. */
static Outcome run_job(Worker *worker, const FileJob *job)
{
    Tour *tour = worker->tour;
    tour->file++;
    tour->work_of_file = job->work;
    tour->work_after -= job->work;
    if (worker->device_failed || (job->output && !folder_create_for(job->output)))
        return OUTCOME_FAILED;
    const double start = clock_seconds();
    const Outcome outcome = job_run(worker, job);
    if (outcome != OUTCOME_FAILED && job->work > 0) {
        tour->work_done += job->work;
        tour->seconds += clock_seconds() - start;
    }
    return outcome;
}

static ExitStatus run_jobs(Worker *worker, FileJob *jobs, const Sources *sources)
{
    Tour tour = {.files = sources->count};
    for (int i = 0; i < sources->count; i++) {
        if (job_is_skipped(worker->options, &jobs[i]))
            jobs[i].work = 0;
        tour.work_after += jobs[i].work;
    }
    worker->tour = &tour;
    int counts[OUTCOME_COUNT] = {[OUTCOME_FAILED] = sources->unreadable};
    Outcome worst = sources->unreadable ? OUTCOME_FAILED : OUTCOME_DONE;
    for (int i = 0; i < sources->count; i++) {
        const Outcome outcome = run_job(worker, &jobs[i]);
        counts[outcome]++;
        worst = outcome > worst ? outcome : worst;
    }
    summarize(worker, counts, sources->passed_over, worst);
    worker->tour = NULL;
    return outcome_status(worst);
}

static ExitStatus plan_and_run(Worker *worker, const Sources *sources, FileJob *jobs)
{
    const Options *options = worker->options;
    const int count = sources->count;
    for (int i = 0; i < count; i++)
        if (!plan_job(&jobs[i], options, &sources->list[i]))
            return STATUS_FAILED;
    if (!options->output_folder)
        return run_jobs(worker, jobs, sources);
    if (!check_outputs_differ(memcpy(jobs + count, jobs, count * sizeof(*jobs)), count))
        return STATUS_USAGE;
    for (int i = 0; i < count; i++)
        if (!check_spares_originals(&jobs[i]))
            return STATUS_FAILED;
    return folder_create(options->output_folder) ? run_jobs(worker, jobs, sources) : STATUS_FAILED;
}

ExitStatus batch_run(Worker *worker, const Sources *sources)
{
    FileJob *jobs = calloc(sources->count + 1, 2 * sizeof(*jobs));
    if (!jobs) {
        message_fail("cannot start", strerror(ENOMEM));
        return STATUS_FAILED;
    }
    const ExitStatus status = plan_and_run(worker, sources, jobs);
    for (int i = 0; i < sources->count; i++)
        free((char *)jobs[i].output);
    free(jobs);
    return status;
}
