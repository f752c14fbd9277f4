#include "src/cli/task.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/cli/console/message.h"
#include "src/cli/files/output_sequence.h"

bool task_open_devices(Task *task)
{
    Worker *worker = task->worker;
    Devices *devices = &worker->devices;
    worker->device_failed = !devices->count && !devices_open(devices, &worker->options->device);
    task->media.devices = devices->list;
    task->media.device_count = devices->count;
    return !worker->device_failed;
}

Outcome task_outcome(Task *task, MediaResult result)
{
    static const Outcome outcomes[] = {
        [MEDIA_COMPLETE] = OUTCOME_DONE,
        [MEDIA_SALVAGED] = OUTCOME_DAMAGED,
        [MEDIA_FAILED] = OUTCOME_FAILED,
        [MEDIA_SKIPPED] = OUTCOME_SKIPPED,
    };
    if (task->progress.whole.frames)
        task->progress.devices = &task->worker->devices;
    return outcomes[result];
}

Outcome task_denoise(Task *task)
{
    if (!task_open_devices(task))
        return OUTCOME_FAILED;
    return task_outcome(task, media_run(&task->media, &task->progress.whole));
}

static Outcome conclude(OutputFile *output, Outcome outcome)
{
    if (outcome == OUTCOME_DONE) /* the mark that --skip-existing looks for */
        output->mode.times[0] = output->mode.times[1];
    if (outcome != OUTCOME_FAILED)
        return output_file_commit(output) ? outcome : OUTCOME_FAILED;
    output_file_discard(output);
    return outcome;
}

/* The video goes nowhere, and the run that follows tells what there is to tell. */
static Outcome rehearse_for_table(Task *task)
{
    const Options *options = task->worker->options;
    Task quiet = *task;
    quiet.progress.style = options->progress == PROGRESS_BAR ? PROGRESS_BAR : PROGRESS_NONE;
    quiet.media.progress_opaque = &quiet.progress;
    quiet.media.costs = NULL;
    quiet.media.explain = NULL;
    if ((quiet.media.output.fd = open("/dev/null", O_WRONLY | O_CLOEXEC)) < 0) {
        message_fail("/dev/null", strerror(errno));
        return OUTCOME_FAILED;
    }
    message_print(MEDIA_NOTICE, task->table.file.name,
                  "making this first, so that it is there before the pipe's reader starts");
    message_set_verbosity(MEDIA_ERROR);
    const Outcome outcome = quiet.work(&quiet);
    message_set_verbosity(options->verbosity);
    close(quiet.media.output.fd);
    return outcome;
}

/* An encoder reads its table before the first frame, and goes on without one that is missing. */
static Outcome write_table_first(Task *task)
{
    Outcome outcome = OUTCOME_FAILED;
    if (input_file_is_repeatable(&task->media.input))
        outcome = rehearse_for_table(task);
    else
        message_fail(task->table.file.name,
                     "between two pipes, this would come too late for the encoder; use "
                     "--keep-grain, or make INPUT or OUTPUT a file");
    task->media.grain.table = NULL;
    return conclude(&task->table, outcome);
}

static Outcome write_file(Task *task)
{
    OutputFile output;
    if (!output_file_open(&output, task->media.output.name, task->mode))
        return OUTCOME_FAILED;
    if (output_file_clashes(&output, &task->table)) {
        message_fail(task->table.file.name, "this is OUTPUT; give the grain table another name");
        return conclude(&output, OUTCOME_FAILED);
    }
    task->media.output = output.file;
    if (task->media.grain.table && output_file_is_pipe(&output) &&
        write_table_first(task) == OUTCOME_FAILED)
        return conclude(&output, OUTCOME_FAILED);
    return conclude(&output, task->work(task));
}

static Outcome write_sequence(Task *task, const Pattern *pattern)
{
    OutputSequence output;
    if (!output_sequence_open(&output, pattern, task->media.images, task->mode))
        return OUTCOME_FAILED;
    task->media.sequence = &output.sequence;

    const Outcome outcome = task->work(task);
    task->media.sequence = NULL;
    if (outcome != OUTCOME_FAILED)
        return output_sequence_commit(&output) ? outcome : OUTCOME_FAILED;
    output_sequence_discard(&output);
    return outcome;
}

static Outcome write_video(Task *task, const Pattern *pattern)
{
    if (!task->media.output.name)
        return task->work(task);
    return pattern ? write_sequence(task, pattern) : write_file(task);
}

Outcome task_write_outputs(Task *task, const Pattern *pattern)
{
    const Options *options = task->worker->options;
    if (!options->grain_table)
        return write_video(task, pattern);
    if (!output_file_open(&task->table, options->grain_table, task->mode))
        return OUTCOME_FAILED;
    task->media.grain = (MediaGrain){&task->table.file, options->grain_segments};
    const Outcome outcome = write_video(task, pattern);
    return task->media.grain.table ? conclude(&task->table, outcome) : outcome;
}

/* Images appear together, so one stands for all. */
bool task_output_exists(const char *name, const Pattern *pattern)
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
