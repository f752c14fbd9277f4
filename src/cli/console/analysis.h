/* Prints the noise of each scene, as a table or as JSON. */
#ifndef SRC_CLI_CONSOLE_ANALYSIS_H
#define SRC_CLI_CONSOLE_ANALYSIS_H

#include <stdio.h>

#include "src/media/common/media.h"

typedef struct Analysis {
    FILE *out;
    const char *input;
    bool json;
    bool among_others; /* it then has a heading, or is one line of JSON */
    int64_t scenes;
} Analysis;

void analysis_add(Analysis *analysis, const MediaScene *scene);

/* `whole` is NULL after a failure. */
void analysis_end(const Analysis *analysis, const MediaScene *whole);

#endif
