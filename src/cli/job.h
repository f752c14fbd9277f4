/* Takes one input to its output. */
#ifndef SRC_CLI_JOB_H
#define SRC_CLI_JOB_H

#include "src/cli/console/outcome.h"
#include "src/cli/device.h"
#include "src/cli/files/profile_file.h"
#include "src/cli/files/zone_list.h"
#include "src/cli/progress.h"

/* What the jobs of one run share. The first job that gets far enough opens the devices. */
typedef struct Worker {
    const Options *options;
    Devices devices; /* the caller closes them */
    bool device_failed;
    ZoneList zones;
    ProfileFile profile;
    FILE *results; /* for the analysis */
    Tour *tour;    /* NULL outside a batch */
} Worker;

typedef struct FileJob {
    const char *input, *output; /* to analyse, there is no output */
    bool literal_output;        /* it is no pattern, whatever it looks like */
    double work;                /* as in a Source */
} FileJob;

/* The container that `output` gets. Prints the cause and returns NULL if there is none. */
const char *job_container(const Options *options, const char *input, const char *output);

/* The input must be among the originals. Prints the cause of a failure or of damage. */
Outcome job_run(Worker *worker, const FileJob *job);

/* Whether job_run() would leave it out. */
bool job_is_skipped(const Options *options, const FileJob *job);

/* How noisy the input is, or a negative number if it cannot be read. */
double job_find_noise(Worker *worker, const char *input);

#endif
