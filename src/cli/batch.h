/* --output-dir: many inputs, one folder, one device. */
#ifndef SRC_CLI_BATCH_H
#define SRC_CLI_BATCH_H

#include "src/cli/job.h"

/* The inputs must be among the originals. Returns the worst status. */
ExitStatus batch_run(Worker *worker);

#endif
