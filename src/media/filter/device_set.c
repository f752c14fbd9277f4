#include "src/media/filter/device_set.h"

#include <errno.h>

#include <libavutil/avstring.h>
#include <libavutil/error.h>

int device_set_open(DeviceSet *devices, const MediaJob *job)
{
    for (; devices->count < job->device_count; devices->count++) {
        SharedDevice *member = &devices->members[devices->count];
        member->device = job->devices[devices->count];
        const int error = pthread_mutex_init(&member->lock, NULL);
        if (error)
            return AVERROR(error);
    }
    return 0;
}

void device_set_close(DeviceSet *devices)
{
    while (devices->count)
        pthread_mutex_destroy(&devices->members[--devices->count].lock);
}

void device_set_enter(SharedDevice *member)
{
    pthread_mutex_lock(&member->lock);
}

avd_status device_set_leave(SharedDevice *member, avd_status status)
{
    if (status < 0 && !member->reason[0])
        av_strlcpy(member->reason, avd_device_reason(member->device), sizeof(member->reason));
    pthread_mutex_unlock(&member->lock);
    return status;
}

const char *device_set_reason(DeviceSet *devices)
{
    const char *reason = "";
    for (SharedDevice *member = devices->members; member < devices->members + devices->count;
         member++) {
        device_set_enter(member);
        if (member->reason[0])
            reason = member->reason;
        device_set_leave(member, AVD_OK);
    }
    return reason;
}
