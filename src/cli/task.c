#include "src/cli/task.h"

#include <stdlib.h>
#include <sys/stat.h>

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
    if (outcome != OUTCOME_FAILED)
        return output_file_commit(output) ? outcome : OUTCOME_FAILED;
    output_file_discard(output);
    return outcome;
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
    return conclude(&task->table, write_video(task, pattern));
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
