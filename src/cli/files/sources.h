/* The inputs of a run: files as they were named, and the videos in folders. */
#ifndef SRC_CLI_FILES_SOURCES_H
#define SRC_CLI_FILES_SOURCES_H

#include "src/cli/options/options.h"

typedef struct Source {
    char *path;
    const char *name; /* the end of the path, which an output folder mirrors */
    double work;      /* about the pixels of all its frames, or 0 where no bar needs it */
} Source;

typedef struct Sources {
    Source *list; /* in the order given, and by name within a folder */
    int count;
    int passed_over; /* files that are not video */
    int unreadable;  /* folders */
    bool walked;     /* a folder was among the inputs */
} Sources;

/* Adds them to the originals too. `sources` starts zeroed, and needs closing even if this fails.
 * Prints the cause. */
bool sources_find(Sources *sources, const Options *options);
void sources_close(Sources *sources);

#endif
