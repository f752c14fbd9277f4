/* One job on its way: its devices, and outputs that appear only if its work succeeds. */
#ifndef SRC_CLI_TASK_H
#define SRC_CLI_TASK_H

#include "src/cli/files/input_file.h"
#include "src/cli/files/output_file.h"
#include "src/cli/files/pattern.h"
#include "src/cli/files/resume.h"
#include "src/cli/job.h"
#include "src/cli/progress.h"

typedef struct Task {
    Worker *worker;
    InputFile input;
    MediaJob media;
    Progress progress;
    Outcome (*work)(struct Task *task); /* which fills the outputs once they are open */
    OutputMode mode;
    OutputFile table; /* of grain */
    Resume resume;
} Task;

bool task_open_devices(Task *task);
Outcome task_outcome(Task *task, MediaResult result);

/* The work of an ordinary job. */
Outcome task_denoise(Task *task);

/* In all of these, `pattern` is that of the output, or NULL. */
bool task_output_exists(const char *name, const Pattern *pattern);
Outcome task_write_outputs(Task *task, const Pattern *pattern);

/* task_looking.c: --analyze and --preview. */
Outcome task_analyze(Task *task);
Outcome task_preview(Task *task);

/* The codec of a preview's image. Prints the cause and returns NULL if there is none. */
const char *task_preview_codec(const Options *options);

/* task_parts.c: --part, --join and --resume. */
Outcome task_make_part(Task *task);
Outcome task_join(Task *task, const Pattern *pattern);
Outcome task_resume(Task *task, const Pattern *pattern);

#endif
