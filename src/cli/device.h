/*
 * The library's devices, with the program's log and cache. Both calls fork, and so come before
 * any thread. Both point descriptor 1 at standard error for good, since drivers print to it.
 * They print the cause when they fail.
 */
#ifndef SRC_CLI_DEVICE_H
#define SRC_CLI_DEVICE_H

#include <stdbool.h>

#include "src/avdenoise.h"

bool device_open(avd_device **device, const avd_device_options *options);
bool device_list(const avd_device_options *options, avd_device_callback *each_device, void *opaque);

#endif
