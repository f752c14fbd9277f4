/* The devices of a job, each of which one thread may use at a time. */
#ifndef SRC_MEDIA_FILTER_DEVICE_SET_H
#define SRC_MEDIA_FILTER_DEVICE_SET_H

#include <pthread.h>

#include "src/media/common/media.h"

typedef struct SharedDevice {
    avd_device *device;
    pthread_mutex_t lock;
    char reason[256]; /* of its first failure */
} SharedDevice;

typedef struct DeviceSet {
    SharedDevice members[MEDIA_MAX_DEVICES];
    int count;
} DeviceSet;

/* `devices` starts zeroed, and needs closing even if opening fails. */
int device_set_open(DeviceSet *devices, const MediaJob *job);
void device_set_close(DeviceSet *devices);

/* Every call of the library goes between these. The second passes on that call's status. */
void device_set_enter(SharedDevice *member);
avd_status device_set_leave(SharedDevice *member, avd_status status);
#define DEVICE_CALL(member, call) (device_set_enter(member), device_set_leave(member, call))

/* Of a device that has failed, or "". */
const char *device_set_reason(DeviceSet *devices);

#endif
