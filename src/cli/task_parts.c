#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "src/cli/console/message.h"
#include "src/cli/files/part_folder.h"
#include "src/cli/options/option_table.h"
#include "src/cli/task.h"

/* NULL when memory runs out. */
static char *describe_settings(const Task *task)
{
    const Worker *worker = task->worker;
    Options resolved = *worker->options;
    resolved.format = task->media.container;
    resolved.codec.name = task->media.codec.name;
    char zones[32] = "", profile[48] = "";
    if (worker->zones.count)
        snprintf(zones, sizeof(zones), " --zone=%016" PRIx64,
                 zone_list_fingerprint(&worker->zones));
    if (worker->profile.planes)
        snprintf(profile, sizeof(profile), " --noise-profile=%016" PRIx64,
                 worker->profile.fingerprint);
    char *typed = option_table_describe(&resolved), *settings;
    if (!typed || asprintf(&settings, "%s%s%s", typed, zones, profile) < 0)
        settings = NULL;
    free(typed);
    return settings;
}

/* Runs `work` with parts of the job's settings in this folder. */
static Outcome with_parts(Task *task, const char *name, const Pattern *pattern,
                          Outcome (*work)(Task *task, const Pattern *pattern))
{
    char *settings = describe_settings(task);
    if (!settings) {
        message_fail("cannot start", strerror(ENOMEM));
        return OUTCOME_FAILED;
    }
    PartFolder folder;
    part_folder_init(&folder, name, task->worker->options->part_count);
    folder.parts.settings = settings;
    task->media.parts = &folder.parts;
    const Outcome outcome = work(task, pattern);
    task->media.parts = NULL;
    part_folder_close(&folder);
    free(settings);
    return outcome;
}

static Outcome make_part(Task *task, const Pattern *pattern)
{
    const Options *options = task->worker->options;
    const char *folder = task->media.output.name;
    (void)pattern;
    if (!task_open_devices(task))
        return OUTCOME_FAILED;
    if (media_container_for(folder))
        message_print(MEDIA_NOTICE, folder, "this is a folder of parts; --join makes a video");
    return task_outcome(task, media_make_part(&task->media, options->part, options->overwrite,
                                              &task->progress.whole));
}

Outcome task_make_part(Task *task)
{
    return with_parts(task, task->media.output.name, NULL, make_part);
}

static Outcome join(Task *task)
{
    return task_outcome(task, media_join(&task->media));
}

Outcome task_join(Task *task, const Pattern *pattern)
{
    PartFolder folder;
    if (!part_folder_find(&folder, task->worker->options->part_folder))
        return OUTCOME_FAILED;
    task->media.parts = &folder.parts;
    task->work = join;
    const Outcome outcome = task_write_outputs(task, pattern);
    task->media.parts = NULL;
    const int64_t frames = task->progress.frames;
    if (outcome == OUTCOME_DONE)
        message_format(MEDIA_NOTICE, task->progress.output, "joined %" PRId64 " %s", frames,
                       frames == 1 ? "frame" : "frames");
    return outcome;
}

static Outcome complete_and_join(Task *task)
{
    if (!task_open_devices(task))
        return OUTCOME_FAILED;
    MediaJob parts = task->media;
    parts.grain.table = NULL;
    if (task_outcome(task, media_make_missing_parts(&parts, &task->progress.whole)) ==
        OUTCOME_FAILED)
        return OUTCOME_FAILED;
    if (task->progress.frames)
        task->media.progress = NULL;
    const Outcome outcome = join(task);
    return outcome == OUTCOME_FAILED || resume_set_stage(&task->resume, RESUME_PUBLISHING)
               ? outcome
               : OUTCOME_FAILED;
}

/* A part is read only as it is joined. If that fails and one is damaged, all are verified first. */
static Outcome write_from_parts(Task *task, const Pattern *pattern)
{
    const MediaParts *verified = task->media.parts;
    MediaParts skimmed = *verified;
    skimmed.skimmed = true;
    task->media.parts = &skimmed;
    const MediaJob job = task->media;
    const Outcome outcome = task_write_outputs(task, pattern);
    task->media = job;
    task->media.parts = verified;
    return outcome == OUTCOME_FAILED && media_has_damaged_part(&task->media)
               ? task_write_outputs(task, pattern)
               : outcome;
}

static Outcome go_on(Task *task, const Pattern *pattern)
{
    Resume *resume = &task->resume;
    const ResumeStage found = resume->stage;
    task->work = complete_and_join;
    task->mode.overwrite |= found == RESUME_PUBLISHING;
    task->mode.durable = true;
    const Outcome outcome = write_from_parts(task, pattern);
    const ResumeStage reached = outcome == OUTCOME_FAILED ? found
                                : outcome == OUTCOME_DONE ? RESUME_DONE
                                                          : RESUME_SALVAGED;
    if (reached != resume->stage) /* should this fail, the parts only stay */
        resume_set_stage(resume, reached);
    return outcome;
}

/* Only a run that was killed while it cleaned up leaves a folder whose job has ended. */
static Outcome take_over(Task *task, const Pattern *pattern)
{
    Resume *resume = &task->resume;
    if (!resume_has_ended(resume))
        return go_on(task, pattern);
    if (task_output_exists(task->media.output.name, pattern) && media_has_first_part(&task->media))
        return resume->stage == RESUME_DONE ? OUTCOME_DONE : OUTCOME_DAMAGED;
    return resume_start_afresh(resume) ? go_on(task, pattern) : OUTCOME_FAILED;
}

Outcome task_resume(Task *task, const Pattern *pattern)
{
    if (!resume_open(&task->resume, task->media.output.name))
        return OUTCOME_FAILED;
    const Outcome outcome = with_parts(task, task->resume.folder, pattern, take_over);
    resume_close(&task->resume);
    return outcome;
}
