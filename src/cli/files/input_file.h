/* An input: a file, standard input, or numbered images. */
#ifndef SRC_CLI_FILES_INPUT_FILE_H
#define SRC_CLI_FILES_INPUT_FILE_H

#include "src/cli/files/pattern.h"
#include "src/media/common/media.h"

#define INPUT_HINT_OF_IMAGES "numbered images need a name such as scan/frame.%04d.dpx"

typedef struct InputFile {
    MediaFile file;
    MediaImages images; /* none unless the name is a pattern */
    Pattern pattern;
} InputFile;

/* Prints the cause when it fails, and leaves nothing to close. `input` must not move. */
bool input_file_open(InputFile *input, const char *name);
void input_file_close(InputFile *input);

/* Whether it gives the same frames each time that it is read. */
bool input_file_is_repeatable(const MediaFile *file);

#endif
