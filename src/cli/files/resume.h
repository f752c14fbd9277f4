/* The folder beside an output in which --resume keeps its work, for one run at a time. */
#ifndef SRC_CLI_FILES_RESUME_H
#define SRC_CLI_FILES_RESUME_H

#include <limits.h>
#include <stdbool.h>

#define RESUME_SUFFIX ".avdenoise-parts"

/* These are stored, as the one byte of the lock file. */
typedef enum ResumeStage {
    RESUME_WORKING = 0,
    RESUME_PUBLISHING = 'P', /* whatever has the outputs' names is this job's */
    RESUME_DONE = 'D',       /* only cleaning up is left */
    RESUME_SALVAGED = 'S',   /* likewise, of a damaged input */
} ResumeStage;

typedef struct Resume {
    char folder[PATH_MAX];
    int folder_fd, lock_fd;
    ResumeStage stage;
} Resume;

static inline bool resume_has_ended(const Resume *resume)
{
    return resume->stage == RESUME_DONE || resume->stage == RESUME_SALVAGED;
}

/* These print the cause when they fail. A failed opening leaves nothing to close. */
bool resume_open(Resume *resume, const char *output);
bool resume_set_stage(Resume *resume, ResumeStage stage);
bool resume_start_afresh(Resume *resume); /* after a job that has ended */

/* Removes the folder if the job has ended, or has no work to keep. */
void resume_close(Resume *resume);

#endif
