/* A command line that has files: what it needs before the first job, and which jobs there are. */
#ifndef SRC_CLI_COMMAND_H
#define SRC_CLI_COMMAND_H

#include "src/cli/console/outcome.h"
#include "src/cli/options/options.h"

/* Settles the codec's name and the hardware in `options`. */
ExitStatus command_run(Options *options);

#endif
