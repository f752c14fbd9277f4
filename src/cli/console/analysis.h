/* Prints the noise of each scene, as a table or as JSON. */
#ifndef SRC_CLI_CONSOLE_ANALYSIS_H
#define SRC_CLI_CONSOLE_ANALYSIS_H

#include <stdio.h>

#include "src/media/common/media.h"

typedef struct Analysis {
    FILE *out;
    const char *input;
    bool json;
    int64_t scenes;
} Analysis;

/* A MediaSceneCallback, with an Analysis as `opaque`. */
void analysis_add(void *opaque, const MediaScene *scene);

void analysis_end(const Analysis *analysis, const MediaScene *whole);

#endif
