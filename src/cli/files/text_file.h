/* Small files of text, which the program writes and people may edit. */
#ifndef SRC_CLI_FILES_TEXT_FILE_H
#define SRC_CLI_FILES_TEXT_FILE_H

#include <stdio.h>

#include "src/cli/files/output_file.h"

/* As UTF-8 without a byte order mark, to be freed. Prints the cause and returns NULL if it fails.
 */
char *text_file_read(const char *name);

typedef struct TextFile {
    OutputFile output;
    FILE *out; /* NULL unless it is open */
} TextFile;

/* Both print the cause when they fail. The file appears only if it is closed with `keep`. */
bool text_file_create(TextFile *file, const char *name, OutputMode mode);
bool text_file_close(TextFile *file, bool keep);

#endif
