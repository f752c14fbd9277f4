/* Many inputs, for an output folder or the analysis. */
#ifndef SRC_CLI_BATCH_H
#define SRC_CLI_BATCH_H

#include "src/cli/files/sources.h"
#include "src/cli/job.h"

ExitStatus batch_run(Worker *worker, const Sources *sources);

#endif
