/* --list-devices, --self-test and --benchmark. They need no libav. */
#ifndef SRC_CLI_DIAGNOSTICS_H
#define SRC_CLI_DIAGNOSTICS_H

#include "src/cli/options/options.h"

/* Runs the options' action, and returns whether all was well. `format` is that of the frames to
 * test or time, or NULL for the usual ones. */
bool diagnostics_run(const Options *options, const avd_format *format);

#endif
