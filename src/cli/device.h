/*
 * The library's devices, with the program's log and cache. Opening and listing fork, and so come
 * before any thread. They point descriptor 1 at standard error for good, since drivers print to it.
 * They print the cause when they fail.
 */
#ifndef SRC_CLI_DEVICE_H
#define SRC_CLI_DEVICE_H

#include "src/cli/options/options.h"

/* All of one back end. */
typedef struct Devices {
    avd_device *list[MEDIA_MAX_DEVICES];
    int count;
    char names[256];
} Devices;

bool device_open(avd_device **device, const avd_device_options *options);
bool device_list(const DeviceWish *wish, avd_device_callback *each_device, void *opaque);

/* `devices` starts zeroed. Of several, one that cannot be used is skipped with a notice. */
bool devices_open(Devices *devices, const DeviceWish *wish);
void devices_close(Devices *devices);

/* Lets the next one go first, which is all that a very short video uses. */
void devices_rotate(Devices *devices);

#endif
