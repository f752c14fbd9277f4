/*
 * A denoiser on any number of devices. Several take turns at stretches of the video, each primed
 * with the frames before it, and so give the bytes that one would.
 */
#ifndef SRC_MEDIA_FILTER_RELAY_H
#define SRC_MEDIA_FILTER_RELAY_H

#include "src/media/common/media.h"

typedef struct Relay Relay;

/* These are as their namesakes in avdenoise.h, and relay_reason() tells more of a failure.
 * `explain` may be NULL. The relay needs destroying even if creating it fails. AVD_AGAIN may stand
 * for AVD_END. */
avd_status relay_create(Relay **created, const MediaJob *job, const avd_format *format,
                        const avd_settings *settings, const avd_hints *first_hints,
                        avd_line_callback *explain);
void relay_destroy(Relay **destroyed);
avd_status relay_send(Relay *relay, const avd_planes *frame, const avd_hints *hints,
                      bool comes_back);
avd_status relay_finish(Relay *relay);
avd_status relay_receive(Relay *relay, const avd_planes *frame, avd_frame_info *info);

/* What its device has said of a failure, or "". `relay` may be NULL. */
const char *relay_reason(const Relay *relay);

/* Later frames than those sent so far are only context, and need not come back. */
void relay_end_here(Relay *relay);

#endif
