/*
 * Takes dust and flicker out of pictures before the window gets them. It keeps the pictures as they
 * came, and finds a quick motion of its own between them.
 */
#ifndef SRC_DENOISE_STREAM_RESTORER_H
#define SRC_DENOISE_STREAM_RESTORER_H

#include "backends/backend.h"
#include "src/denoise/plan/settings.h"
#include "src/denoise/repair/dust.h"

/* What was found in one picture, as in avd_frame_info. */
typedef struct Defects {
    int specks, hot_pixels;
    float flicker;
} Defects;

typedef struct Restorer Restorer;

/* How many pictures before its own a result depends on, and how many after; 0 if the settings need
 * no restorer. */
int restorer_reach(const Settings *settings);

/* The settings outlive it. It is to be closed even after an error. */
Error restorer_open(Restorer **result, Processor *processor, const Settings *settings);
Error restorer_restart(Restorer *restorer);
void restorer_close(Restorer **handle);

/* As in Duster. */
void restorer_watch(Restorer *restorer, SpeckWatcher *watcher, void *opaque);

/* The planes are repaired in place, and have to stay until restorer_finish() has got to them. */
Error restorer_add(Restorer *restorer, const Surface *planes);

/* Finishes the oldest picture, unless that has to wait for more. `complete` says that none come. */
bool restorer_finish(Restorer *restorer, bool complete, Defects *found);

#endif
