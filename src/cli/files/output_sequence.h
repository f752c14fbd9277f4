/*
 * Numbered images that appear together or not at all. Until then they are open files without a
 * name. At the end, or when the system gives no more such files, they move to a hidden folder.
 */
#ifndef SRC_CLI_FILES_OUTPUT_SEQUENCE_H
#define SRC_CLI_FILES_OUTPUT_SEQUENCE_H

#include "src/cli/files/output_file.h"
#include "src/cli/files/pattern.h"

typedef struct OutputSequence {
    MediaSequence sequence;
    Pattern pattern;
    const MediaImages *source; /* whose numbers are kept, gaps included; may be NULL */
    OutputMode mode;
    int64_t first_frame, count;
    char folder[PATH_MAX];
    int folder_fd; /* negative until there is one */
    int *nameless; /* descriptors of all the images, until then */
    int64_t most_nameless;
    char path[PATH_MAX]; /* of the image at hand */
} OutputSequence;

/* These two print the cause when they fail, and leave nothing to discard. */
bool output_sequence_open(OutputSequence *output, const Pattern *pattern, const MediaImages *source,
                          OutputMode mode);
bool output_sequence_commit(OutputSequence *output);

void output_sequence_discard(OutputSequence *output);

#endif
