/* The motion of a picture that has only points to show it, such as a night sky. */
#ifndef SRC_DENOISE_STREAM_CAMERA_H
#define SRC_DENOISE_STREAM_CAMERA_H

#include "backends/backend.h"

/* From one plane of luma to the next. It is known only if the points agree on it. */
Camera camera_motion(const Surface *first, const Surface *second, int depth, Pool *pool);

#endif
